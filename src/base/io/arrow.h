/* Arrow's C data interface, which needs no library. It fixes the names and the layout of the first three. */
#ifndef BASE_IO_ARROW_H
#define BASE_IO_ARROW_H

#include "base/bytes.h"

enum { ARROW_NULLABLE = 2 };

struct ArrowSchema {
    const char *format, *name, *metadata;
    int64_t flags, child_count;
    struct ArrowSchema **children, *dictionary;
    void (*release)(struct ArrowSchema *);
    void *private_data;
};

struct ArrowArray {
    int64_t length, null_count, offset, buffer_count, child_count;
    const void **buffers;
    struct ArrowArray **children, *dictionary;
    void (*release)(struct ArrowArray *);
    void *private_data;
};

struct ArrowArrayStream {
    int (*get_schema)(struct ArrowArrayStream *, struct ArrowSchema *);
    int (*get_next)(struct ArrowArrayStream *, struct ArrowArray *);
    const char *(*get_last_error)(struct ArrowArrayStream *);
    void (*release)(struct ArrowArrayStream *);
    void *private_data;
};

/* Dates and times count as integers, and a map as a list of structs. */
struct arrow_type {
    enum arrow_kind {
        ARROW_UNKNOWN,
        ARROW_NULLS,
        ARROW_BOOLEAN,
        ARROW_SIGNED,
        ARROW_UNSIGNED,
        ARROW_REAL,
        ARROW_OPAQUE, /* of a fixed size, as a decimal is */
        ARROW_TEXT,
        ARROW_BLOB,
        ARROW_LIST,
        ARROW_FIXED_LIST,
        ARROW_STRUCT,
    } kind;
    int64_t width; /* of a value or an offset, in bytes; or of a fixed list, in items */
};

enum { ARROW_VIEW_BYTES = 16 };

struct arrow_type arrow_type_of(const char *format);

struct arrow_cell {
    const struct ArrowSchema *schema;
    const struct ArrowArray *array;
    struct arrow_type type; /* ARROW_NULLS if this cell is null */
    int64_t place;          /* in the array's buffers */
};

/* It looks a dictionary's value up. */
struct arrow_cell arrow_cell_at(const struct ArrowSchema *schema, const struct ArrowArray *array,
                                int64_t row);
struct arrow_cell arrow_member(struct arrow_cell cell, int64_t member);
/* Of text, a blob, or anything of a fixed size. */
struct bytes arrow_bytes(struct arrow_cell cell);
int64_t arrow_integer(struct arrow_cell cell);
/* The rows that a list has in its child. */
void arrow_items(struct arrow_cell cell, int64_t *first, int64_t *end);

#endif
