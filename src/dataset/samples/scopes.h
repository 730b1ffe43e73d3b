/* Finding the samples that a file of many images is about, from where it lies. */
#ifndef DATASET_SAMPLES_SCOPES_H
#define DATASET_SAMPLES_SCOPES_H

#include "dataset/inputs/dataset.h"
#include "dataset/samples/matching.h"

/* Some of a dataset's items. */
struct scope {
    const struct dataset *dataset;
    const uint32_t *items; /* NULL for all */
    size_t count;
    size_t root; /* the bytes that start all their paths, and need be no part of their names */
};

static inline size_t scope_item(const struct scope *scope, size_t place) {
    return scope->items ? scope->items[place] : place;
}

/* The samples' names, by their numbers, for match_names(). Not valid after a shuffle. */
struct sample_names names_of_samples(const struct dataset *dataset);
/* Fills `matches` anew, for each place in the scope. */
bool scope_match(const struct scope *scope, const struct entry_names *entries, struct matches *matches,
                 samepix_error *error);
/* An item that fits several entries, or shares one with others; else -1. */
int64_t scope_find_doubtful(const struct scope *scope, const struct matches *matches);

/* Fill the first two fields, and leave the rest zeros. */
struct scope_finder {
    const struct dataset *dataset;
    /* For files that may be many, and about anything. A scope then has only the samples whose names could
     * match, and none that are all of another split than the file is named after. */
    bool is_strict;
    struct buffer by_path, named, of_split; /* items */
    struct buffer hashes;                   /* of each item's name */
    size_t tried;                           /* the sum of the samples that were looked at */
};

/* Looks below the folder of the file at `path`, and then below each one above that, until an entry matches.
 * The scope is valid until the next call. */
bool scope_find(struct scope_finder *finder, const char *path, const struct entry_names *entries,
                struct scope *scope, struct matches *matches, samepix_error *error);
void scope_finder_free(struct scope_finder *finder);

#endif
