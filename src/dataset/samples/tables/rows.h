/* What a file says about the images that it names, whatever its form: an object of JSON for each row. */
#ifndef DATASET_SAMPLES_TABLES_ROWS_H
#define DATASET_SAMPLES_TABLES_ROWS_H

#include "dataset/samples/tables/label_columns.h"

/* The key of a row's only value, where the file gives it none. */
#define UNTITLED "value"

struct row {
    size_t name, object; /* in `text`, each with a NUL. The object lacks the name */
    int64_t next;        /* of the same name; -1 for none */
};

/* Starts as zeros. */
struct rows {
    struct buffer text, at;
    struct buffer firsts;  /* a size_t for each name: its first row */
    struct buffer classes; /* that it has a column or a list for, each with its NUL */
    struct hash_map lasts;
    bool has_titles, has_name_title;
    samepix_error fault; /* has a status if the file names samples, and cannot be read whole */
};

/* Leaves no rows if the file names no sample. Fails only for lack of memory. */
bool rows_read(struct rows *rows, struct bytes file, struct name_index *index, samepix_error *error);
void rows_free(struct rows *rows);

static inline size_t rows_count(const struct rows *rows) {
    return rows->at.size / sizeof(struct row);
}

static inline size_t rows_name_count(const struct rows *rows) {
    return rows->firsts.size / sizeof(size_t);
}

static inline const struct row *row_at(const struct rows *rows, int64_t row) {
    return row < 0 ? NULL : (const struct row *)rows->at.data + row;
}

static inline const struct row *first_row_of(const struct rows *rows, size_t name) {
    return row_at(rows, (int64_t)((const size_t *)rows->firsts.data)[name]);
}

static inline const char *row_name(const struct rows *rows, const struct row *row) {
    return (const char *)rows->text.data + row->name;
}

static inline struct bytes row_object(const struct rows *rows, const struct row *row) {
    return bytes_of_text((const char *)rows->text.data + row->object);
}

/* For the two readers. A row is begun, given its members, and ended. A key has its quotes. */
bool rows_begin(struct rows *rows, const char *name, samepix_error *error);
bool rows_put(struct rows *rows, struct bytes key, struct bytes value, samepix_error *error);
bool rows_end(struct rows *rows, samepix_error *error);
bool rows_read_text(struct rows *rows, struct bytes file, struct name_index *index, samepix_error *error);
/* spaced.c: leaves `tabbed` empty unless the file plainly has columns with spaces between them. */
bool tabs_for_spaces(struct bytes file, struct buffer *tabbed, samepix_error *error);
bool rows_read_json(struct rows *rows, struct bytes file, struct name_index *index, samepix_error *error);

#endif
