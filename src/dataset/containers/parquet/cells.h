/* Arrow's cells as JSON, and back. Blobs, and values such as decimals, are strings of hexadecimal digits. */
#ifndef DATASET_CONTAINERS_PARQUET_CELLS_H
#define DATASET_CONTAINERS_PARQUET_CELLS_H

#include "base/io/arrow.h"
#include "base/io/json_scan.h"

bool cell_to_json(struct arrow_cell cell, struct buffer *json, samepix_error *error);
/* With its comma or bracket, and its colon. */
bool key_to_json(const char *before, const char *name, struct buffer *json, samepix_error *error);

/* A column that grows. It is freed by releasing either its schema or its array, and not both. */
struct column {
    struct ArrowSchema schema;
    struct ArrowArray array;
    struct arrow_type type;
    struct buffer validity, values, data;
    const void *buffers[3];
    struct column **children;
};

/* Its texts are those of `like`. A dictionary becomes its values. Returns NULL for a failure. */
struct column *column_create(const struct ArrowSchema *like, samepix_error *error);
void column_free(struct column *column);
/* These add a cell. The third adds a list or a struct, whose children have had their cells added. */
bool column_add_null(struct column *column, samepix_error *error);
bool column_add_bytes(struct column *column, struct bytes bytes, samepix_error *error);
bool column_end_cell(struct column *column, samepix_error *error);
/* The JSON's syntax has been checked. An integer is rounded. */
bool column_add_json(struct column *column, struct bytes json, samepix_error *error);
/* Makes `array` ready. */
void column_finish(struct column *column);

#endif
