/* Finds the options that make a target from an original. */
#ifndef DIAGNOSE_IDENTIFY_SEARCH_H
#define DIAGNOSE_IDENTIFY_SEARCH_H

#include "diagnose/identify/matches.h"

/* Adds to `matches`, unless those are exact already. */
bool search_matches(struct trials *trials, struct matches *matches, samepix_error *error);

#endif
