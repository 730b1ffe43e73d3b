/* What a call hands back. It shares nothing with the pipeline that made it. */
#ifndef PIPELINE_API_RESULT_H
#define PIPELINE_API_RESULT_H

#include "pipeline/pipeline.h"

struct item {
    samepix_item shown;
    samepix_error *error; /* owned */
    struct notices notices;
};

struct samepix_result {
    int tensor_count;
    samepix_output tensors[MAX_BRANCHES];
    void *owned[MAX_BRANCHES];
    size_t warning_count;
    struct buffer warnings; /* each with its NUL */
    size_t item_count;
    struct item items[];
};

samepix_result *result_create(size_t item_count, samepix_error *error);
/* Gives it the tensors of `result`, with an axis of `rows` before each unless that is negative. */
bool result_shape(samepix_result *made, const struct result *result, int64_t rows, samepix_error *error);
/* Finds memory for them: the call's for the first, if it has any. */
bool result_allocate(samepix_result *made, const samepix_call *call, samepix_error *error);
void item_describe(struct item *item, const struct result *result);
/* Copies the recipe's warnings and the items', each once. */
bool result_gather_warnings(samepix_result *made, const struct recipe *recipe, samepix_error *error);

#endif
