/* A .safetensors file of several named tensors. */
#ifndef CODECS_TENSOR_SAFETENSORS_MANY_H
#define CODECS_TENSOR_SAFETENSORS_MANY_H

#include "base/buffer.h"
#include "base/tensor.h"

struct named_tensor {
    const char *name; /* needs no escaping */
    struct tensor tensor;
};

/* Sorts them into the order in which their data must follow, and appends the header. Both are as the
 * safetensors library makes them: the widest types come first, so that every tensor is aligned. */
bool safetensors_write_named_header(struct named_tensor *tensors, int count, struct buffer *output,
                                    samepix_error *error);

#endif
