/* Many inputs into the rows of one result. */
#ifndef PIPELINE_API_BATCH_H
#define PIPELINE_API_BATCH_H

#include "pipeline/api/result.h"

/* `made` has an item for each input. */
bool run_rows(samepix_pipeline *pipeline, const samepix_input *inputs, const samepix_call *call,
              samepix_result *made, samepix_error *error);

#endif
