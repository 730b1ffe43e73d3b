/* The outputs of a model that depend only on an input's size: masks, positions and small numbers. */
#ifndef PIPELINE_OUTPUTS_FACTS_H
#define PIPELINE_OUTPUTS_FACTS_H

#include "recipe/shapes.h"

/* `tensor` has its memory, and may be larger than output_shape() made it. */
void fill_facts(const struct resolved *resolved, const struct output *output, const struct tensor *tensor);

#endif
