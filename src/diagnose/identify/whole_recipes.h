/* The candidates that need no search. Each adds what it finds to `matches`. */
#ifndef DIAGNOSE_IDENTIFY_WHOLE_RECIPES_H
#define DIAGNOSE_IDENTIFY_WHOLE_RECIPES_H

#include "diagnose/identify/guesses.h"
#include "diagnose/identify/matches.h"

bool try_without_resizing(struct trials *trials, const struct guesses *colors, const struct guesses *values,
                          struct matches *matches, samepix_error *error);
/* Their methods are numbered from `first_method`. */
bool try_presets(struct trials *trials, int first_method, struct matches *matches, samepix_error *error);
/* The model of the trials, on each back end. */
bool try_the_model(struct trials *trials, struct matches *matches, samepix_error *error);
/* The model with one slip, such as another filter. Lists only what is exact. */
bool try_ports_of_the_model(struct trials *trials, struct matches *matches, samepix_error *error);

#endif
