/* The options that stand beside --model. */
#ifndef RECIPE_MODELS_OVERRIDES_H
#define RECIPE_MODELS_OVERRIDES_H

#include "base/io/json.h"
#include "recipe/options.h"

/* Moves into `settings` the options that are settings of the model, gives the others the model's defaults,
 * and refuses those that have no meaning for it. */
bool apply_options(struct options *options, json_t *settings, samepix_error *error);
/* The mode that the library in use has for a number of `resample`; DEFAULT if it has none. */
samepix_mode mode_of_filter(const struct options *options, double filter);

#endif
