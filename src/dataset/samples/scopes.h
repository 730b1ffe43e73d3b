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

/* Fill the first field, and leave the rest zeros. */
struct scope_finder {
    const struct dataset *dataset;
    struct buffer by_path, of_split; /* items */
    size_t tried;                    /* the sum of the scopes' sizes */
};

/* Looks below the folder of the file at `path`, and then below each one above that, until an entry matches.
 * With `keeps_to_split`, a file that is named after a split is never about another. The scope is valid until
 * the next call. */
bool scope_find(struct scope_finder *finder, const char *path, const struct entry_names *entries,
                bool keeps_to_split, struct scope *scope, struct matches *matches, samepix_error *error);
void scope_finder_free(struct scope_finder *finder);

#endif
