/* Many inputs into the rows of one result. */
#ifndef API_BATCH_H
#define API_BATCH_H

#include "api/result.h"

/* `made` has an item for each input. */
bool run_rows(samepix_pipeline *pipeline, const samepix_input *inputs, const samepix_call *call,
              samepix_result *made, samepix_error *error);

#endif
