#include "dataset/resume/journal.h"

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "base/io/output_file.h"
#include "base/os.h"
#include "dataset/common/files.h"

#include "dataset/common/file_reading.h"
#include "recipe/releases_stored.h"

enum { STATE_VERSION = 1, WINDOW_BYTES = 1 << 14, MAX_LINE_BYTES = 1 << 26, COPY_BYTES = 1 << 16 };

static const char *name_for(const struct journal *journal) {
    return *journal->path ? journal->path : "a scratch file in $TMPDIR";
}

bool journal_open(struct journal *journal, const char *path, bool reads_back, samepix_error *error) {
    *journal = NO_JOURNAL;
    journal->path = path;
    if (!*path)
        return true;
    /* NFS locks only a file that is open for writing. */
    const int flags = reads_back ? O_RDWR : file_size(path) < 0 ? O_WRONLY : O_RDONLY;
    if ((journal->descriptor = create_locked_file(path, flags, error)) < 0)
        return false;
    journal->size = file_size(path);
    return true;
}

void journal_close(struct journal *journal) {
    if (journal->descriptor >= 0)
        close(journal->descriptor);
    if (journal->mirror >= 0)
        close(journal->mirror);
    buffer_free(&journal->unwritten);
    buffer_free(&journal->window);
    json_decref(journal->more);
    *journal = NO_JOURNAL;
}

static bool find_in_window(const struct journal *journal, int64_t offset, struct bytes *line) {
    const struct buffer *window = &journal->window;
    const size_t start = (size_t)(offset - journal->window_start);
    const uint8_t *end =
        start < window->size ? memchr(window->data + start, '\0', window->size - start) : NULL;
    *line = end ? (struct bytes){window->data + start, (size_t)(end + 1 - window->data) - start}
                : (struct bytes){0};
    return end;
}

/* Leaves the line with a NUL for its break, or leaves nothing if it was never finished. */
static bool read_line(struct journal *journal, int64_t offset, struct bytes *line, samepix_error *error) {
    struct buffer *window = &journal->window;
    for (size_t size = WINDOW_BYTES; !find_in_window(journal, offset, line) && size <= MAX_LINE_BYTES;
         size *= 8) {
        window->size = 0;
        journal->window_start = offset;
        if (!read_range(journal->mirror >= 0 ? journal->mirror : journal->descriptor, offset,
                        (size_t)CLAMP(journal->size - offset, 1, (int64_t)size), window, error))
            return fail_in(error, name_for(journal));
        for (uint8_t *at = window->data, *end = at + window->size;
             (at = memchr(at, '\n', (size_t)(end - at)));)
            *at++ = '\0';
    }
    return true;
}

static const char *value_text(const json_t *settings, const char *name) {
    const char *text = json_string_value(json_object_get(settings, name));
    return text ? text : "the default";
}

/* Fails with the first option that differs. */
static bool compare_settings(json_t *before, json_t *now, samepix_error *error) {
    for (int side = 0; side < 2; side++) {
        const char *name;
        json_t *value;
        json_object_foreach (side ? before : now, name, value)
            if (strcmp(name, "steps") != 0 && strcmp(name, LISTING_SETTING) != 0 &&
                !json_equal(value, json_object_get(side ? now : before, name)))
                return fail(
                    error, SAMEPIX_BAD_REQUEST,
                    "the settings have changed: --%.40s was %.60s and is now %.60s; restore it, or start "
                    "again with --overwrite",
                    name, value_text(before, name), value_text(now, name));
    }
    json_t *steps = json_object_get(before, "steps");
    return !steps || json_equal(steps, json_object_get(now, "steps")) ||
           fail(error, SAMEPIX_BAD_REQUEST,
                "the settings have changed: the model's configuration asks for other steps; restore it, or "
                "start again with --overwrite");
}

static bool check_header(const char *line, const char *path, json_t *settings, samepix_error *error) {
    json_t *header = json_loads(line, 0, NULL), *before = json_object_get(header, "settings");
    const bool matches =
        json_integer_value(json_object_get(header, "version")) == STATE_VERSION && json_is_object(before)
            ? stored_settings_name_releases(before, error) && compare_settings(before, settings, error)
            : fail(error, SAMEPIX_BAD_INPUT,
                   "the resume state is damaged, or from a later samepix; start again with --overwrite");
    json_decref(header);
    return matches || fail_in(error, path);
}

bool journal_index(struct journal *journal, json_t *settings, struct hash_map *lines, samepix_error *error) {
    struct bytes line;
    for (int64_t offset = 0; offset < journal->size; offset += (int64_t)line.size) {
        if (!read_line(journal, offset, &line, error))
            return false;
        if (!line.size)
            break;
        const char *text = (const char *)line.data;
        uint64_t stamp;
        if (offset ? outcome_parse_stamp(&text, &stamp) && !hash_map_set(lines, stamp, offset, error)
                   : !check_header(text, journal->path, settings, error))
            return false;
    }
    return true;
}

static bool has_other_listing(const char *line, const json_t *settings) {
    json_t *header = json_loads(line, 0, NULL);
    const json_t *listing = json_object_get(json_object_get(header, "settings"), LISTING_SETTING);
    const bool differs = listing && !json_equal(listing, json_object_get(settings, LISTING_SETTING));
    json_decref(header);
    return differs;
}

enum agreement journal_compare_other(const char *path, json_t *settings, samepix_error *error) {
    struct journal other = {path, open(path, O_RDONLY | O_CLOEXEC), file_size(path), -1};
    struct bytes line;
    enum agreement agreement = JOURNAL_AGREES;
    if (other.descriptor >= 0 && read_line(&other, 0, &line, error) && line.size)
        agreement = !check_header((const char *)line.data, path, settings, error) ? JOURNAL_OTHER_SETTINGS
                    : has_other_listing((const char *)line.data, settings)        ? JOURNAL_OTHER_LISTING
                                                                                  : JOURNAL_AGREES;
    journal_close(&other);
    return agreement;
}

static bool flush(struct journal *journal, samepix_error *error) {
    const struct bytes lines = bytes_of_buffer(&journal->unwritten);
    journal->unwritten.size = 0;
    if (!write_all(journal->descriptor, lines.data, lines.size, error))
        return fail_in(error, name_for(journal));
    journal->size += (int64_t)lines.size;
    return journal->mirror < 0 || write_all(journal->mirror, lines.data, lines.size, error) ||
           fail_in(error, "a scratch file in $TMPDIR");
}

bool journal_start(struct journal *next, const char *path, bool reads_back, json_t *settings,
                   samepix_error *error) {
    *next = NO_JOURNAL;
    next->path = path;
    next->descriptor =
        *path ? create_locked_empty_file(path_of("%s.new", path).text, reads_back ? O_RDWR : O_WRONLY, error)
              : create_scratch_file(error);
    return next->descriptor >= 0 &&
           (!*path || reads_back || (next->mirror = create_scratch_file(error)) >= 0) &&
           json_append_line(&next->unwritten,
                            json_pack("{s:i,s:O}", "version", STATE_VERSION, "settings", settings), error);
}

static bool fail_damaged(const struct journal *journal, samepix_error *error) {
    return fail(error, SAMEPIX_BAD_INPUT, "%.300s: the resume state is damaged; start again with --overwrite",
                name_for(journal));
}

bool journal_copy(struct journal *next, struct journal *from, int64_t *line, samepix_error *error) {
    struct buffer *unwritten = &next->unwritten;
    struct bytes text;
    if (!read_line(from, *line, &text, error) || !(text.size || fail_damaged(from, error)))
        return false;
    *line = next->size + (int64_t)unwritten->size;
    if (!buffer_append(unwritten, text.data, text.size, error))
        return false;
    unwritten->data[unwritten->size - 1] = '\n';
    return unwritten->size < COPY_BYTES || flush(next, error);
}

bool journal_replace(struct journal *journal, struct journal *next, samepix_error *error) {
    if (!flush(next, error))
        return false;
    if (*next->path && rename(path_of("%s.new", next->path).text, next->path))
        return fail_file(error, next->path, "cannot write");
    journal_close(journal);
    *journal = *next;
    *next = NO_JOURNAL;
    return true;
}

void journal_abandon(struct journal *next) {
    if (next->descriptor >= 0 && *next->path)
        unlink(path_of("%s.new", next->path).text);
    journal_close(next);
}

bool journal_append(struct journal *journal, const struct outcome *outcome, int64_t *line,
                    samepix_error *error) {
    *line = journal->size;
    return journal->descriptor < 0 ||
           (outcome_append(&journal->unwritten, outcome, error) && flush(journal, error));
}

bool journal_read(struct journal *journal, int64_t line, enum outcome_detail detail, struct outcome *outcome,
                  samepix_error *error) {
    struct bytes text;
    if (!read_line(journal, line, &text, error))
        return false;
    if (!text.size || !outcome_parse((const char *)text.data, detail, outcome))
        return fail_damaged(journal, error);
    json_decref(journal->more);
    journal->more = outcome->more;
    return true;
}

void journal_seal(const struct journal *journal) {
    if (*journal->path && !futimens(journal->descriptor, NULL))
        os_await_file_clock();
}
