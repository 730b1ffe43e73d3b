/* samepix compare as a function. */
#ifndef DIAGNOSE_COMPARE_CALL_H
#define DIAGNOSE_COMPARE_CALL_H

#include "base/io/json.h"
#include "samepix_pipeline.h"

/* Takes the command's long options, and no input for a pattern, one, or a pair; each is a path or bytes. The
 * report is the command's JSON and "warnings". A message starts with "input N: " if that input is to blame.
 */
bool compare_json(const samepix_option *options, size_t option_count, const samepix_input *inputs,
                  size_t input_count, json_t **report, samepix_error *error);

#endif
