#include "dataset/samples/tables/rows.h"

#include "base/io/json_scan.h"
#include "dataset/annotations/lines.h"

bool rows_begin(struct rows *rows, const char *name, samepix_error *error) {
    const size_t length = name_length(name), number = rows_count(rows);
    const struct row row = {rows->text.size, rows->text.size + length + 1, -1};
    const uint64_t hash = hash_bytes(name, length, 0);
    const int64_t last = hash_map_get(&rows->lasts, hash);
    if (last >= 0)
        ((struct row *)rows->at.data)[last].next = (int64_t)number;
    return buffer_append(&rows->at, &row, sizeof row, error) &&
           (last >= 0 || buffer_append(&rows->firsts, &number, sizeof number, error)) &&
           hash_map_set(&rows->lasts, hash, (int64_t)number, error) &&
           buffer_append(&rows->text, name, length, error) && buffer_append(&rows->text, "\0{", 2, error);
}

bool rows_put(struct rows *rows, struct bytes key, struct bytes value, samepix_error *error) {
    struct buffer *text = &rows->text;
    return buffer_append(text, ",", text->data[text->size - 1] != '{', error) &&
           buffer_append(text, key.data, key.size, error) && buffer_append(text, ":", 1, error) &&
           buffer_append(text, value.data, value.size, error);
}

bool rows_end(struct rows *rows, samepix_error *error) {
    return buffer_append(&rows->text, "}", sizeof "}", error);
}

static bool read_form(struct rows *rows, struct bytes file, struct name_index *index, samepix_error *error) {
    struct scanner scanner = scanner_of(file);
    const uint8_t first = scan_peek(&scanner);
    if (first == '{' || first == '[')
        return rows_read_json(rows, file, index, error);
    const bool done = rows_read_text(rows, file, index, error);
    if (!rows_count(rows) && (contains(file, "\n{") || contains(file, "\n[")))
        error_set(&rows->fault, SAMEPIX_BAD_INPUT, "byte 1: this is not valid JSON; mend it");
    return done;
}

/* Names in ASCII show in UTF-16 too, so that only a table about the samples is refused for that. */
static bool read_wide(struct rows *rows, struct bytes file, struct name_index *index, samepix_error *error) {
    struct buffer narrow = {0};
    bool done = buffer_reserve(&narrow, file.size, error);
    for (size_t at = 0; done && at < file.size; at++)
        if (file.data[at] && file.data[at] < 0x80)
            narrow.data[narrow.size++] = file.data[at];
    done = done && read_form(rows, bytes_of_buffer(&narrow), index, error);
    error_set(&rows->fault, SAMEPIX_BAD_INPUT, "it holds NUL bytes; save UTF-16 text as UTF-8");
    buffer_free(&narrow);
    return done;
}

bool rows_read(struct rows *rows, struct bytes file, struct name_index *index, samepix_error *error) {
    file = without_byte_order_mark(file);
    const bool done =
        !file.size || (memchr(file.data, '\0', file.size) ? read_wide : read_form)(rows, file, index, error);
    hash_map_free(&rows->lasts);
    return done;
}

void rows_free(struct rows *rows) {
    buffer_free(&rows->text);
    buffer_free(&rows->at);
    buffer_free(&rows->firsts);
    buffer_free(&rows->classes);
}
