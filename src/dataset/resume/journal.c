#include "dataset/resume/journal.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "base/io/output_file.h"
#include "base/os.h"
#include "dataset/common/file_reading.h"
#include "dataset/common/partial_file.h"
#include "recipe/releases_stored.h"

enum { STATE_VERSION = 2, WINDOW_BYTES = 1 << 14, MAX_LINE_BYTES = 1 << 26, COPY_BYTES = 1 << 16 };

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

struct journal journal_peek(const char *path) {
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    return (struct journal){path, descriptor, descriptor < 0 ? 0 : MAX(file_size(path), 0), -1};
}

void journal_close(struct journal *journal) {
    syncer_free(journal->syncer);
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

/* Releases 1.0 and 1.1 left companions behind unless asked, so either choice goes on from their work. */
static bool is_compared(const char *name, const json_t *before) {
    return strcmp(name, "steps") != 0 && strcmp(name, LISTING_SETTING) != 0 &&
           (strcmp(name, "companions") != 0 || !json_object_get(before, OLD_DEFAULTS_SETTING));
}

const char *settings_difference(json_t *before, json_t *now) {
    for (int side = 0; side < 2; side++) {
        const char *name;
        json_t *value;
        json_object_foreach (side ? before : now, name, value)
            if (is_compared(name, before) && !json_equal(value, json_object_get(side ? now : before, name)))
                return name;
    }
    json_t *steps = json_object_get(before, "steps");
    return !steps || json_equal(steps, json_object_get(now, "steps")) ? NULL : "steps";
}

bool settings_agree(json_t *before, json_t *now, samepix_error *error) {
    const char *name = settings_difference(before, now);
    if (name && !strcmp(name, "steps"))
        return fail(
            error, SAMEPIX_BAD_REQUEST,
            "the settings have changed: the model's configuration asks for other steps; restore it, or "
            "start again with --overwrite");
    return !name ||
           fail(error, SAMEPIX_BAD_REQUEST,
                "the settings have changed: --%.40s was %.60s and is now %.60s; restore it, or start "
                "again with --overwrite",
                name, value_text(before, name), value_text(now, name));
}

static bool migrate_from_version_1(json_t *settings, samepix_error *error) {
    return stored_settings_name_releases(settings, error) &&
           (json_set_text(settings, OLD_DEFAULTS_SETTING, "1.1") || fail_memory(error));
}

bool journal_header(struct journal *journal, json_t **header, samepix_error *error) {
    struct bytes line = {0};
    *header = NULL;
    if (journal->size && !read_line(journal, 0, &line, error))
        return false;
    if (!line.size)
        return true;
    json_t *parsed = json_loads((const char *)line.data, 0, NULL),
           *settings = json_object_get(parsed, "settings");
    const json_int_t version = json_integer_value(json_object_get(parsed, "version"));
    const bool done = version >= 1 && version <= STATE_VERSION && json_is_object(settings)
                          ? version > 1 || migrate_from_version_1(settings, error)
                          : fail(error, SAMEPIX_BAD_INPUT,
                                 "%.300s: the resume state is damaged, or from a later samepix; start again "
                                 "with --overwrite",
                                 journal->path);
    *header = done ? json_incref(parsed) : NULL;
    json_decref(parsed);
    return done;
}

json_t *journal_read_header(const char *path) {
    struct journal journal = journal_peek(path);
    samepix_error unread;
    json_t *header;
    journal_header(&journal, &header, &unread);
    journal_close(&journal);
    return header;
}

bool journal_each_line(struct journal *journal,
                       bool (*visit)(void *context, const char *line, int64_t offset, samepix_error *error),
                       void *context, samepix_error *error) {
    struct bytes line = {.size = 1};
    for (int64_t offset = 0; offset < journal->size && line.size; offset += (int64_t)line.size)
        if (!read_line(journal, offset, &line, error) ||
            (offset && line.size && !visit(context, (const char *)line.data, offset, error)))
            return false;
    return true;
}

static bool index_line(void *lines, const char *line, int64_t offset, samepix_error *error) {
    uint64_t stamp;
    return !outcome_parse_stamp(&line, &stamp) || hash_map_set(lines, stamp, offset, error);
}

bool journal_index(struct journal *journal, struct hash_map *lines, samepix_error *error) {
    return journal_each_line(journal, index_line, lines, error);
}

struct file_visit {
    owned_file_visitor *visit;
    void *context;
};

static bool visit_files(void *context, const char *line, int64_t offset, samepix_error *error) {
    const struct file_visit *visit = context;
    return line_each_file(line, visit->visit, visit->context, error);
}

bool journal_each_file_at(const char *path, owned_file_visitor *visit, void *context, samepix_error *error) {
    struct journal journal = journal_peek(path);
    const bool done = journal_each_line(&journal, visit_files, &(struct file_visit){visit, context}, error);
    journal_close(&journal);
    return done;
}

static bool write_lines(void *context, struct bytes lines, samepix_error *error) {
    const struct journal *journal = context;
    if (!write_all(journal->descriptor, lines.data, lines.size, error))
        return fail_in(error, name_for(journal));
    return journal->mirror < 0 || write_all(journal->mirror, lines.data, lines.size, error) ||
           fail_in(error, "a scratch file in $TMPDIR");
}

static bool flush(struct journal *journal, samepix_error *error) {
    const struct bytes lines = bytes_of_buffer(&journal->unwritten);
    journal->unwritten.size = 0;
    return write_lines(journal, lines, error);
}

/* Counts what has been added since `unwritten` had that size. */
static bool take_lines(struct journal *journal, size_t size, samepix_error *error) {
    journal->size += (int64_t)(journal->unwritten.size - size);
    return journal->unwritten.size < COPY_BYTES || flush(journal, error);
}

bool journal_start(struct journal *next, const char *path, bool reads_back, json_t *header,
                   samepix_error *error) {
    json_t *line = json_pack("{s:i}", "version", STATE_VERSION);
    *next = NO_JOURNAL;
    next->path = path;
    if (header && json_object_update(line, header)) {
        json_decref(line);
        line = NULL;
    }
    if (!json_append_line(&next->unwritten, line, error))
        return false;
    next->descriptor =
        *path ? create_locked_empty_file(partial_path(path).text, reads_back ? O_RDWR : O_WRONLY, error)
              : create_scratch_file(error);
    return next->descriptor >= 0 &&
           (!*path || reads_back || (next->mirror = create_scratch_file(error)) >= 0) &&
           take_lines(next, 0, error);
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
    *line = next->size;
    if (!buffer_append(unwritten, text.data, text.size, error))
        return false;
    unwritten->data[unwritten->size - 1] = '\n';
    return take_lines(next, unwritten->size - text.size, error);
}

bool journal_add_owned(struct journal *next, const struct owned_file *file, samepix_error *error) {
    const size_t size = next->unwritten.size;
    return owned_file_append(&next->unwritten, file, error) && take_lines(next, size, error);
}

bool journal_replace(struct journal *journal, struct journal *next, samepix_error *error) {
    if (!flush(next, error))
        return false;
    if (*next->path && journal->size && !file_sync(next->descriptor))
        return fail_file(error, next->path, "cannot write");
    if (*next->path && !partial_publish(next->path, error))
        return false;
    journal_close(journal);
    *journal = *next;
    *next = NO_JOURNAL;
    return true;
}

void journal_abandon(struct journal *next) {
    if (next->descriptor >= 0 && *next->path)
        unlink(partial_path(next->path).text);
    journal_close(next);
}

bool journal_begin_syncing(struct journal *journal, const char *const folders[SYNCED_FOLDERS],
                           samepix_error *error) {
    return !*journal->path ||
           (journal->syncer = syncer_create(journal->path, folders, write_lines, journal)) ||
           fail_memory(error);
}

bool journal_append(struct journal *journal, const struct outcome *outcome, const char *name, int64_t *line,
                    samepix_error *error) {
    struct buffer *unwritten = &journal->unwritten;
    const size_t size = unwritten->size;
    *line = journal->size;
    if (journal->descriptor < 0)
        return true;
    if (!outcome_append(unwritten, outcome, name, error))
        return false;
    if (!journal->syncer)
        return take_lines(journal, size, error);
    const struct bytes text = bytes_of_buffer(unwritten);
    unwritten->size = 0;
    journal->size += (int64_t)text.size;
    return syncer_add(journal->syncer, text, error);
}

bool journal_settle(struct journal *journal, enum durability durability, samepix_error *error) {
    return journal->syncer ? syncer_settle(journal->syncer, durability, error) : flush(journal, error);
}

bool journal_read(struct journal *journal, int64_t line, enum outcome_detail detail, struct outcome *outcome,
                  samepix_error *error) {
    struct bytes text;
    if (!read_line(journal, line, &text, error))
        return false;
    /* Jansson calls a failed allocation bad syntax. */
    errno = 0;
    if (!text.size || !outcome_parse((const char *)text.data, detail, outcome))
        return errno == ENOMEM ? fail_memory(error) : fail_damaged(journal, error);
    json_decref(journal->more);
    journal->more = outcome->more;
    return true;
}

bool journal_touch(const struct journal *journal) {
    return *journal->path && !futimens(journal->descriptor, NULL);
}

void journal_seal(const struct journal *journal) {
    if (journal_touch(journal))
        os_await_file_clock();
}
