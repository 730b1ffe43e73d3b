/* The second half of pipeline_drive(). */
#ifndef PIPELINE_COMPUTE_H
#define PIPELINE_COMPUTE_H

#include "pipeline/pipeline.h"

/* Decodes and resizes a result that has been described. */
bool pipeline_compute(struct pipeline *pipeline, struct decoder *decoder, struct result *result,
                      samepix_error *error);

#endif
