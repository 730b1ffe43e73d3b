/* The sets of options that compare's --like and --with name. */
#ifndef DIAGNOSE_COMPARE_SETS_H
#define DIAGNOSE_COMPARE_SETS_H

#include "diagnose/compare/comparison.h"
#include "diagnose/option_set.h"

struct compare_sets {
    int count;
    struct option_set at[MAX_CONTENDERS];
    struct option_set left_out; /* names of libraries */
};

/* Fills a struct compare_sets. */
extern const struct option_group compare_set_options;

/* With no sets and no model, takes every library that has the combination in `common`. */
bool compare_sets_resolve(struct compare_sets *sets, const struct options *common, int fewest,
                          struct contender *contenders, samepix_error *error);

#endif
