/* What explain says of a model, beside its steps. */
#ifndef DIAGNOSE_EXPLAIN_MODEL_H
#define DIAGNOSE_EXPLAIN_MODEL_H

#include "base/io/json.h"
#include "diagnose/explain/explanation.h"
#include "recipe/options.h"

void model_add_title(const struct model *model, struct text *text);
/* One of the outputs, in words. */
void model_add_output(const struct explanation *explanation, int index, struct text *text);
/* Its class, back end, settings and outputs. NULL for lack of memory. */
json_t *model_json(const struct model *model, const struct explanation *explanation);
/* A program that runs the real processor with the same settings. */
bool model_python(const struct options *options, struct text *program, samepix_error *error);

#endif
