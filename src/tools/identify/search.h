/* Finds the options that make a target from an original. */
#ifndef TOOLS_IDENTIFY_SEARCH_H
#define TOOLS_IDENTIFY_SEARCH_H

#include "tools/identify/matches.h"

/* Adds to `matches`, unless those are exact already. */
bool search_matches(struct trials *trials, struct matches *matches, samepix_error *error);

#endif
