/* Looks for the fewest changes to a recipe that bring its result nearest to a target. */
#ifndef DIAGNOSE_COMPARE_MEND_SEARCH_H
#define DIAGNOSE_COMPARE_MEND_SEARCH_H

#include "diagnose/compare/comparison.h"
#include "diagnose/compare/mend/changes.h"

struct attempt {
    struct changes changes;
    struct likeness fit;
};

/* Fill the first three fields, and leave the rest zeros. */
struct mend_search {
    const struct source *photo;
    struct baseline baseline;
    struct fit_target target;

    bool lacks_memory; /* it sticks, and every run then fails */
    struct contender contender;
    struct pipeline pipeline;
    struct result result;
    struct held_image decodings[2]; /* by DCT */
};

void mend_search_free(struct mend_search *search);

/* Runs the baseline with these options on the photo's file, into `result`. False if they do not suit it. */
bool mend_search_run(struct mend_search *search, const char *options);
struct attempt mend_search_best(struct mend_search *search);
/* Undoes each change whose loss multiplies the error by no more than `allowance`. */
void mend_search_simplify(struct mend_search *search, struct attempt *best, double allowance);
/* Adds "or NAME" for each other library that comes as near. */
void mend_search_alike(struct mend_search *search, const struct attempt *best, struct option_set *names);

#endif
