/* A stack of a model's outputs, whose shapes depend on every input. Its records are joined at the end. */
#ifndef DATASET_JOB_MODEL_STACK_H
#define DATASET_JOB_MODEL_STACK_H

#include "dataset/job/batch.h"
#include "pipeline/outputs/spool.h"

/* NULL if a plain stack of that format holds what the recipe makes. */
const struct container *model_stack_for(const struct recipe *recipe, enum format format);

static inline bool is_model_stack(const struct batch_request *request) {
    return request->kind == OUTPUT_STACK && request->container;
}

/* The shapes in the first `size` bytes of an unfinished one. */
bool model_stack_measure(const struct recipe *recipe, const char *path, int64_t size, struct outputs *shapes,
                         samepix_error *error);

#endif
