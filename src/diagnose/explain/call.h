#ifndef DIAGNOSE_EXPLAIN_CALL_H
#define DIAGNOSE_EXPLAIN_CALL_H

#include "base/io/json.h"
#include "samepix_pipeline.h"

/* There is one input, a path or bytes, or none. A message about it starts with "input 0: ". */
bool explain_json(const samepix_option *options, size_t option_count, const samepix_input *inputs,
                  size_t input_count, json_t **report, samepix_error *error);

#endif
