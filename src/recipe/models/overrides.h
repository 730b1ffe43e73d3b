/* The options that stand beside --model. */
#ifndef RECIPE_MODELS_OVERRIDES_H
#define RECIPE_MODELS_OVERRIDES_H

#include "base/io/json.h"
#include "recipe/options.h"

/* Moves into `settings` the options that are settings of the model, gives the others the model's defaults,
 * and refuses those that have no meaning for it. */
bool apply_options(struct options *options, json_t *settings, samepix_error *error);

#endif
