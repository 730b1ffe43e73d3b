#include "dataset/resume/journal.h"

#include <stdio.h>
#include <unistd.h>

#include "base/io/output_file.h"
#include "base/number.h"
#include "dataset/resume/settings.h"

enum { STATE_VERSION = 1, USUAL_LINE_BYTES = 512, MAX_LINE_BYTES = 1 << 15 };

static const char *name_for(const struct journal *journal) {
    return *journal->path ? journal->path : "a scratch file in $TMPDIR";
}

bool journal_open(struct journal *journal, const char *path, samepix_error *error) {
    *journal = (struct journal){.path = path, .descriptor = -1};
    if (!*path)
        return true;
    if ((journal->descriptor = create_locked_file(path, error)) < 0)
        return false;
    journal->size = file_size(path);
    return true;
}

void journal_close(struct journal *journal) {
    if (journal->descriptor >= 0)
        close(journal->descriptor);
    journal->descriptor = -1;
    buffer_free(&journal->line);
}

/* Leaves the line with a NUL for its break, or leaves nothing if it was never finished. */
static bool read_line(struct journal *journal, int64_t offset, samepix_error *error) {
    struct buffer *line = &journal->line;
    uint8_t *end = NULL;
    for (size_t size = USUAL_LINE_BYTES; !end && size <= MAX_LINE_BYTES; size *= 8) {
        line->size = 0;
        if (!read_range(journal->descriptor, offset, size, line, error))
            return fail_in(error, name_for(journal));
        end = memchr(line->data, '\n', line->size);
    }
    if (end)
        *end = '\0';
    line->size = end ? (size_t)(end - line->data) + 1 : 0;
    return true;
}

static bool check_header(const struct journal *journal, json_t *settings, samepix_error *error) {
    json_t *header = json_loads((const char *)journal->line.data, 0, NULL),
           *before = json_object_get(header, "settings");
    const bool matches =
        json_integer_value(json_object_get(header, "version")) == STATE_VERSION && json_is_object(before)
            ? settings_compare(before, settings, error)
            : fail(error, SAMEPIX_BAD_INPUT,
                   "the resume state is damaged, or from a later samepix; start again with --overwrite");
    json_decref(header);
    return matches || fail_in(error, journal->path);
}

bool journal_index(struct journal *journal, json_t *settings, struct hash_map *entries,
                   samepix_error *error) {
    static const char start[] = "{\"stamp\": ";
    for (int64_t offset = 0, stamp; offset < journal->size; offset += (int64_t)journal->line.size) {
        if (!read_line(journal, offset, error))
            return false;
        if (!journal->line.size)
            break;
        const char *cursor = (const char *)journal->line.data;
        if (!offset && !check_header(journal, settings, error))
            return false;
        if (strncmp(cursor, start, strlen(start)) != 0)
            continue;
        cursor += strlen(start);
        if (scan_integer(&cursor, &stamp) && !hash_map_set(entries, (uint64_t)stamp, offset, error))
            return false;
    }
    return true;
}

static bool write_line(struct journal *journal, samepix_error *error) {
    if (!write_all(journal->descriptor, journal->line.data, journal->line.size, error))
        return fail_in(error, name_for(journal));
    journal->size += (int64_t)journal->line.size;
    return true;
}

bool journal_start(struct journal *next, const char *path, json_t *settings, samepix_error *error) {
    *next = (struct journal){.path = path};
    next->descriptor =
        *path ? create_locked_empty_file(path_of("%s.new", path).text, error) : create_scratch_file(error);
    if (next->descriptor < 0)
        return false;
    return json_append_line(&next->line,
                            json_pack("{s:i,s:O}", "version", STATE_VERSION, "settings", settings), error) &&
           write_line(next, error);
}

bool journal_replace(struct journal *journal, struct journal *next, samepix_error *error) {
    if (*next->path && rename(path_of("%s.new", next->path).text, next->path))
        return fail_file(error, next->path, "cannot write");
    journal_close(journal);
    *journal = *next;
    *next = (struct journal){.descriptor = -1};
    return true;
}

void journal_abandon(struct journal *next) {
    if (next->descriptor >= 0 && *next->path)
        unlink(path_of("%s.new", next->path).text);
    journal_close(next);
}

bool journal_append(struct journal *journal, const struct outcome *outcome, int64_t *entry,
                    samepix_error *error) {
    *entry = journal->size;
    journal->line.size = 0;
    return journal->descriptor < 0 ||
           (outcome_append(&journal->line, outcome, error) && write_line(journal, error));
}

bool journal_read(struct journal *journal, int64_t entry, struct outcome *outcome, samepix_error *error) {
    if (!read_line(journal, entry, error))
        return false;
    return (journal->line.size &&
            outcome_parse((struct bytes){journal->line.data, journal->line.size - 1}, outcome)) ||
           fail(error, SAMEPIX_BAD_INPUT, "%.300s: the resume state is damaged; start again with --overwrite",
                name_for(journal));
}
