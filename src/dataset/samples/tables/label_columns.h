/* Finding the names and the classes in a table of labels, however it was saved. */
#ifndef DATASET_SAMPLES_LABEL_COLUMNS_H
#define DATASET_SAMPLES_LABEL_COLUMNS_H

#include "dataset/common/hash_map.h"
#include "dataset/samples/matching.h"
#include "dataset/samples/tables/table.h"

struct label_columns {
    size_t name, class;
    struct buffer one_hot; /* a size_t for each column of 0 and 1, where those stand for the classes */
    size_t first_row;      /* after any titles and header */
    bool names_have_extensions;
    size_t width; /* of the header, or else of the first row that names a sample */
    uint8_t delimiter;
};

/* The delimiter and the column of names are those that name the most samples. `class_title` may be NULL. Call
 * table_free() either way. */
bool label_columns_find(struct bytes file, const struct sample_names *samples, const char *class_title,
                        struct table *table, struct label_columns *columns, samepix_error *error);
/* The title of the column that holds the row's 1. Empty unless there is just one. */
const char *one_hot_class(const struct table *table, const struct label_columns *columns, size_t row);

/* The samples' names in their loosest form. Starts as zeros. */
struct name_index {
    struct hash_map samples; /* each with the number of the last column that named it */
    int64_t columns_tried;
};

bool name_index_fill(struct name_index *index, const struct sample_names *samples, samepix_error *error);
bool name_index_has(const struct name_index *index, const char *cell);
/* Without the number of a caption, as in a.jpg#0. */
size_t name_length(const char *cell);
bool is_name_title(struct bytes title);

/* The same for a table that nobody has named, which may have any columns. `class` is not set, and `width` is
 * 0 if no column names a sample. It may be set after a failure. */
bool label_columns_guess(struct bytes file, struct name_index *index, struct table *table,
                         struct label_columns *columns, samepix_error *error);

#endif
