/* The settings that decide a recipe's bytes, as resume state stores them. */
#ifndef RECIPE_SETTINGS_H
#define RECIPE_SETTINGS_H

#include "base/io/json.h"
#include "recipe/options.h"

/* Adds the text of each option that is not at its default, under its name. */
bool options_describe(const struct options *options, json_t *settings, samepix_error *error);

/* The steps that the options became, in a form that later releases keep. It tells apart what they do not,
 * such as two versions of a model's configuration. NULL for lack of memory. */
json_t *recipe_describe(const struct recipe *recipe);

#endif
