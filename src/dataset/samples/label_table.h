/* Labels from a table of names and classes. Whole numbers are labels as they stand. Other classes are
 * numbered in sorted order, over the whole table, so that splits which share it agree. */
#ifndef DATASET_SAMPLES_LABEL_TABLE_H
#define DATASET_SAMPLES_LABEL_TABLE_H

#include "dataset/samples/label_columns.h"

/* Starts as zeros. */
struct label_table {
    struct table table;
    struct label_columns columns;
    struct buffer rows;    /* a size_t for each row that names a file */
    struct buffer classes; /* sorted texts; none if the classes are numbers */
    struct buffer one_hot; /* a size_t for each column of a class, if it has those */
    struct matches matches;
};

/* `class_title` may be NULL. Call label_table_free() either way. */
bool label_table_parse(struct bytes file, const struct sample_names *samples, const char *class_title,
                       struct label_table *labels, samepix_error *error);
void label_table_free(struct label_table *labels);

/* Fails if the table does not give this sample one class. */
bool label_table_get(const struct label_table *labels, size_t sample, int64_t *label, samepix_error *error);
/* NULL if the classes are numbers. */
const char *label_table_class(const struct label_table *labels, int64_t label);

#endif
