/* The sets of options that come nearest to a target. */
#ifndef DIAGNOSE_IDENTIFY_MATCHES_H
#define DIAGNOSE_IDENTIFY_MATCHES_H

#include "diagnose/identify/trial.h"
#include "diagnose/option_set.h"

enum { MAX_MATCHES = 64, METHOD_NONE = -1, METHOD_MODEL = -2 };

struct match {
    struct option_set options;
    int method; /* a number for each method and each preset; METHOD_NONE if nothing is resized */
    struct trial trial;
    int group; /* from 0; matches with equal pixels share one, and stand together */
    /* Of an exact match that resizes: a bit for each row of the library's releases that makes the target. */
    samepix_library library;
    uint64_t releases;
};

/* Best first. If there are exact ones, there are no others. */
struct matches {
    int count;
    struct match at[MAX_MATCHES];
};

static inline bool matches_are_exact(const struct matches *matches) {
    return matches->count && !matches->at[0].trial.difference.differing;
}

/* A list keeps its best MAX_MATCHES, and the earlier of two equals. */
void matches_insert(struct matches *matches, const struct match *match);
/* Groups the matches, drops all but the best groups, finds their releases, and adds the options that concern
 * only the files. */
bool matches_finish(struct trials *trials, struct matches *matches, samepix_error *error);

/* The same options for another release of their library. */
struct option_set with_release(const char *options, samepix_library library, samepix_release release);
/* Steps `release` down to the last of the next older range, starting from 0. False when there is none. */
bool next_older_range(samepix_library library, samepix_release *release);

#endif
