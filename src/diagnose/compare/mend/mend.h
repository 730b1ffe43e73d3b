/* Why a file differs from what a recipe makes of a photo, and the options that make it after all. */
#ifndef DIAGNOSE_COMPARE_MEND_MEND_H
#define DIAGNOSE_COMPARE_MEND_MEND_H

#include "diagnose/compare/comparison.h"
#include "diagnose/option_set.h"

enum { MOST_MENDED_PIXELS = 1 << 21 };

/* All zeros if nothing was found. */
struct mend {
    struct option_set options;
    bool reproduces;   /* a run with them gave the file, but for float rounding */
    bool stands_alone; /* they take the place of a recipe file, and do not add to it */
};

/* After comparison_run_pair(), whose causes it replaces if it finds better ones. The first contender was made
 * from `set` and `common`. Of two files, it only adds what their layouts show. */
bool mend_pair(struct comparison *comparison, const char *set, const struct options *common,
               struct mend *mend, samepix_error *error);

#endif
