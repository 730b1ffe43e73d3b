/* samepix identify as a function. */
#ifndef DIAGNOSE_IDENTIFY_CALL_H
#define DIAGNOSE_IDENTIFY_CALL_H

#include "base/io/json.h"
#include "samepix_pipeline.h"

/* As compare_json(), for two inputs: the original, then the resized one. */
bool identify_json(const samepix_option *options, size_t option_count, const samepix_input *inputs,
                   size_t input_count, json_t **report, samepix_error *error);

#endif
