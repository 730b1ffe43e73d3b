/* Both halves of a run, for a recipe with a model's outputs. */
#ifndef PIPELINE_OUTPUTS_VIEWS_H
#define PIPELINE_OUTPUTS_VIEWS_H

#include "pipeline/computation.h"

/* Once the pipeline has its plans. */
bool describe_outputs(const struct pipeline *pipeline, const struct image *input, struct result *result,
                      samepix_error *error);
bool compute_outputs(struct computation *work);

#endif
