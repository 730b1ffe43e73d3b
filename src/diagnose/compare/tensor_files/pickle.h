/* Finds the tensors in the pickle of torch.save(). It follows the opcodes, and imports and calls nothing. */
#ifndef DIAGNOSE_COMPARE_TENSOR_FILES_PICKLE_H
#define DIAGNOSE_COMPARE_TENSOR_FILES_PICKLE_H

#include "base/bytes.h"
#include "base/tensor.h"

enum { MAX_PICKLE_BYTES = 4 << 20 };

/* The texts lie in the pickle. Its numbers are not negative, and are otherwise unchecked. */
struct pickled_tensor {
    struct bytes name;    /* its key, if it is in a dict */
    struct bytes storage; /* the member of data/ that has its elements */
    struct tensor tensor; /* without data, and of no type if samepix lacks it */
    int64_t offset, strides[MAX_RANK];
};

/* Appends a struct pickled_tensor for each. */
bool pickle_find_tensors(struct bytes pickle, struct buffer *tensors, samepix_error *error);

#endif
