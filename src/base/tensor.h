/* A dense array in C order. */
#ifndef BASE_TENSOR_H
#define BASE_TENSOR_H

#include "base/error.h"

enum { MAX_RANK = 6 };

struct tensor {
    samepix_type type;
    int rank;
    int64_t dims[MAX_RANK];
    void *data;
};

/* False if the size does not fit in 62 bits. */
bool tensor_bytes(const struct tensor *tensor, size_t *bytes);
/* For a tensor whose size is known to fit. */
size_t tensor_count(const struct tensor *tensor);
/* Writes the elements to `output` as `type`. To integers they round half to even, and clamp. */
void tensor_convert(const struct tensor *tensor, samepix_type type, void *output);
/* Writes the elements to `output` in the order of NumPy's transpose(axes). */
void tensor_transpose(const struct tensor *tensor, const int *axes, void *output);

struct shape_text {
    char text[128];
};

/* As NumPy prints it. */
struct shape_text shape_text(const struct tensor *tensor);
bool same_shape(const struct tensor *a, const struct tensor *b);

#endif
