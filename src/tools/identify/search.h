/* Finds the options that make a target from an original. */
#ifndef TOOLS_IDENTIFY_SEARCH_H
#define TOOLS_IDENTIFY_SEARCH_H

#include "tools/common/option_set.h"
#include "tools/identify/trial.h"

enum { MAX_MATCHES = 64, METHOD_NONE = -1 };

struct match {
    struct option_set options;
    int method; /* a number for each method and each preset, or METHOD_NONE if nothing is resized */
    struct trial trial;
    int group; /* from 0; matches with equal pixels share one, and stand together */
};

/* Best first. If there are exact ones, there are no others. */
struct matches {
    int count;
    struct match at[MAX_MATCHES];
};

static inline bool matches_are_exact(const struct matches *matches) {
    return matches->count && !matches->at[0].trial.difference.differing;
}

bool search_matches(struct trials *trials, struct matches *matches, samepix_error *error);

/* For the search. A list keeps its best MAX_MATCHES, and the earlier of two equals. */
void matches_insert(struct matches *matches, const struct match *match);
/* Groups the matches, drops all but the best groups, and adds the options that concern only the files. */
bool matches_finish(struct trials *trials, struct matches *matches, samepix_error *error);

#endif
