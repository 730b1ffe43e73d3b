/* Tables that name the samples and hold no geometry: captions, classes, splits and the like. A tree copies
 * them. Any other output needs their rows to go with each sample. */
#ifndef DATASET_SAMPLES_ROW_TABLES_H
#define DATASET_SAMPLES_ROW_TABLES_H

#include "dataset/samples/pairing.h"
#include "dataset/samples/tables/meaning.h"

struct row_table {
    struct input *file;
    bool is_catalog; /* its rows travel as annotations already */
    struct rows rows;
    struct meaning meaning;
};

/* A sample that a table names. */
struct row_link {
    uint32_t item, table, name;
};

/* Starts as zeros. */
struct row_tables {
    struct buffer tables, links; /* the second in the order of their items, and then of their tables */
};

static inline struct row_table *row_table_at(const struct row_tables *found, size_t table) {
    return (struct row_table *)found->tables.data + table;
}

static inline size_t row_table_count(const struct row_tables *found) {
    return found->tables.size / sizeof(struct row_table);
}

static inline const struct row_link *row_links(const struct row_tables *found, size_t *count) {
    *count = found->links.size / sizeof(struct row_link);
    return (const struct row_link *)found->links.data;
}

/* Finds them among the dataset's other files, and does the two below. It comes before a shuffle. The message
 * of a failure starts with the file. */
bool row_tables_take(struct pairing *pairing, struct dataset *dataset, samepix_error *error);

/* row_classes.c: gives the samples their labels. */
bool row_tables_label(const struct row_tables *found, struct pairing *pairing, struct dataset *dataset,
                      samepix_error *error);
/* row_companions.c: gives them a caption, and their rows as JSON. */
bool row_tables_add_sides(const struct row_tables *found, struct pairing *pairing, struct dataset *dataset,
                          samepix_error *error);

#endif
