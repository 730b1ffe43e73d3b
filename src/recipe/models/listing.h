/* The classes that --model takes, for samepix libraries. */
#ifndef RECIPE_MODELS_LISTING_H
#define RECIPE_MODELS_LISTING_H

#include "base/io/json.h"
#include "base/io/text.h"

/* For each: its class, backends and model_types. NULL for lack of memory. */
json_t *model_classes_json(void);
void model_classes_text(struct text *text);

#endif
