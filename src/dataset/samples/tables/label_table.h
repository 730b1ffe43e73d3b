/* Labels from a table of names and classes. Words are numbered over the whole table, so
 * that splits which share it agree. */
#ifndef DATASET_SAMPLES_LABEL_TABLE_H
#define DATASET_SAMPLES_LABEL_TABLE_H

#include "dataset/samples/class_names.h"
#include "dataset/samples/tables/label_columns.h"

/* Starts as zeros. */
struct label_table {
    struct table table;
    struct label_columns columns;
    struct buffer rows; /* a size_t for each row that names a file */
    struct class_names classes;
    struct matches matches;
};

/* `class_title` may be NULL. Call label_table_free() either way. */
bool label_table_parse(struct bytes file, const struct sample_names *samples, const char *class_title,
                       struct label_table *labels, samepix_error *error);
void label_table_free(struct label_table *labels);

/* Fails if the table does not give this sample one class. */
bool label_table_get(const struct label_table *labels, size_t sample, int64_t *label, samepix_error *error);

#endif
