/* What the two passes over the packed records share. */
#ifndef DATASET_CONTAINERS_PARQUET_WRITER_H
#define DATASET_CONTAINERS_PARQUET_WRITER_H

#include <limits.h>

#include "dataset/containers/parquet/cells.h"
#include "dataset/containers/parquet/parquet.h"

/* What the samples hold under one name. */
struct planned {
    char name[NAME_MAX + 1];
    const struct ArrowSchema *like; /* the input's column, or NULL */
    enum field_kind kind;
    bool has_pictures, has_blobs, has_lists, is_label;
    struct ArrowSchema schema;
};

struct writer {
    struct stream *packed;
    const struct joining *joining;
    struct ArrowSchema like, table;
    const char *rest; /* the field with the input's other columns; NULL if there is no such input */
    struct buffer planned, children, metadata;
    int64_t offset, pictures; /* of the next record, and of those that follow the one in hand */
    struct buffer record, features, text;
    samepix_error failure;
};

/* A record ends with the image's path, the image, and any label. */
static inline size_t place_of_path(const struct writer *writer) {
    const struct field *fields = (const struct field *)writer->features.data;
    const size_t count = writer->features.size / sizeof *fields;
    return count - (fields[count - 1].kind == FIELD_INTEGERS ? 3 : 2);
}

static inline size_t planned_count(const struct writer *writer) {
    return writer->planned.size / sizeof(struct planned);
}

static inline struct planned *planned_at(const struct writer *writer, size_t index) {
    return (struct planned *)writer->planned.data + index;
}

static inline bool is_rest(const struct writer *writer, const struct field *field) {
    return writer->rest && bytes_equal(field->name, bytes_of_text(writer->rest));
}

/* packed.c. Leaves no features at the end. */
bool read_record(struct writer *writer, samepix_error *error);

/* schema.c. The first makes `table` from all the records, and goes back to their start. */
bool plan_table(struct writer *writer, samepix_error *error);
/* The count of columns if there is none of that name. */
size_t find_planned(const struct writer *writer, struct bytes name);
struct bytes column_name(const struct field *field);

#endif
