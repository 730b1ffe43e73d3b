/* The cells of a CSV file or a text table. */
#ifndef DATASET_SAMPLES_TABLE_H
#define DATASET_SAMPLES_TABLE_H

#include "base/bytes.h"

/* A row that has something in it. */
struct table_row {
    int64_t line;
    size_t first_cell, cell_count;
    size_t last_line; /* where that starts in a CSV file */
};

/* Starts as zeros. */
struct table {
    struct buffer rows, cell_starts, text;
    bool ignores_quotes;
};

/* A space as the delimiter makes two cells, as both a name and a class may have spaces in them. Any other
 * follows the rules of CSV. Spaces around a cell are no part of it. */
bool table_parse(struct bytes file, uint8_t delimiter, struct table *table, samepix_error *error);
void table_free(struct table *table);

static inline size_t table_row_count(const struct table *table) {
    return table->rows.size / sizeof(struct table_row);
}

static inline const struct table_row *table_row(const struct table *table, size_t row) {
    return (const struct table_row *)table->rows.data + row;
}

/* Empty past the end of the row. */
const char *table_cell(const struct table *table, size_t row, size_t column);

#endif
