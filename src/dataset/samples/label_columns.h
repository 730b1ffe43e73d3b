/* Finding the names and the classes in a table of labels, however it was saved. */
#ifndef DATASET_SAMPLES_LABEL_COLUMNS_H
#define DATASET_SAMPLES_LABEL_COLUMNS_H

#include "dataset/samples/matching.h"
#include "dataset/samples/table.h"

struct label_columns {
    size_t name, class;
    bool is_one_hot;  /* there is no column of classes, but one of 0 and 1 for each */
    size_t first_row; /* after any titles and header */
    bool names_have_extensions;
    size_t width; /* of the header, or else of the first row that names a sample */
    uint8_t delimiter;
};

/* The delimiter and the column of names are those that name the most samples. `class_title` may be NULL. Call
 * table_free() either way. */
bool label_columns_find(struct bytes file, const struct sample_names *samples, const char *class_title,
                        struct table *table, struct label_columns *columns, samepix_error *error);
/* Whether a column is one of those of a one-hot table. */
bool is_one_hot_column(const struct table *table, const struct label_columns *columns, size_t column);
bool is_one(const char *cell);

#endif
