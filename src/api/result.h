/* What a call hands back. It shares nothing with the pipeline that made it. */
#ifndef API_RESULT_H
#define API_RESULT_H

#include "pipeline/pipeline.h"

struct item_report {
    samepix_item shown;
    samepix_error *error; /* owned */
    struct notices notices;
    bool is_misfit; /* it failed for its shape alone */
    bool has_spoilt_labels;
};

struct samepix_result {
    int tensor_count;
    samepix_output tensors[MAX_OUTPUTS];
    struct tensor_memory *owned[MAX_OUTPUTS];
    size_t warning_count;
    struct buffer warnings; /* each with its NUL */
    size_t item_count;
    struct item_report items[];
};

samepix_result *result_create(size_t item_count, samepix_error *error);
/* Finds memory for them: the call's for the first, if it has any. */
bool result_allocate(samepix_result *made, const samepix_call *call, samepix_error *error);
/* Gives it a model's outputs, or with no recipe an image, and points them at that memory. A dry run gets
 * none. */
bool result_take_outputs(samepix_result *made, const struct recipe *recipe, struct outputs *outputs,
                         const samepix_call *call, samepix_error *error);
void item_describe(struct item_report *item, const struct result *result);
/* Copies the recipe's warnings and the items', each once. */
bool result_gather_warnings(samepix_result *made, const struct recipe *recipe, samepix_error *error);

/* The format whose result is plain tensors, and all of them. */
static inline enum format format_for_memory(const struct recipe *recipe) {
    return recipe->output_count ? FORMAT_SAFETENSORS : FORMAT_RAW;
}

#endif
