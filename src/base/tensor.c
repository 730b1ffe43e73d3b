#include "base/tensor.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/sample.h"

bool tensor_bytes(const struct tensor *tensor, size_t *bytes) {
    *bytes = type_size(tensor->type);
    for (int axis = 0; axis < tensor->rank; axis++)
        if (tensor->dims[axis] < 0 || __builtin_mul_overflow(*bytes, (size_t)tensor->dims[axis], bytes))
            return false;
    return *bytes <= SIZE_MAX / 4;
}

size_t tensor_count(const struct tensor *tensor) {
    size_t count = 1;
    for (int axis = 0; axis < tensor->rank; axis++)
        count *= (size_t)tensor->dims[axis];
    return count;
}

struct shape_text shape_text(const struct tensor *tensor) {
    struct shape_text shape = {"("};
    size_t length = 1;
    for (int axis = 0; axis < tensor->rank; axis++)
        length += (size_t)snprintf(shape.text + length, sizeof shape.text - length, "%s%" PRId64,
                                   axis ? ", " : "", tensor->dims[axis]);
    snprintf(shape.text + length, sizeof shape.text - length, tensor->rank == 1 ? ",)" : ")");
    return shape;
}

bool same_shape(const struct tensor *a, const struct tensor *b) {
    return a->rank == b->rank && !memcmp(a->dims, b->dims, (size_t)a->rank * sizeof *a->dims);
}

void tensor_convert(const struct tensor *tensor, samepix_type type, void *output) {
    const size_t count = tensor_count(tensor), from = type_size(tensor->type), to = type_size(type);
    for (size_t index = 0; index < count; index++)
        store_sample(type, (uint8_t *)output + index * to,
                     load_sample(tensor->type, (const uint8_t *)tensor->data + index * from),
                     ROUND_HALF_EVEN);
}

struct walk {
    size_t element;
    int64_t dims[MAX_RANK];
    size_t strides[MAX_RANK];
};

/* The two innermost axes at once, because the last one is often just 3 channels long. */
ALWAYS_INLINE uint8_t *copy_plane(const struct walk *walk, const uint8_t *input, uint8_t *output,
                                  size_t element) {
    const int64_t rows = walk->dims[MAX_RANK - 2], columns = walk->dims[MAX_RANK - 1];
    const size_t row_stride = walk->strides[MAX_RANK - 2], column_stride = walk->strides[MAX_RANK - 1];
    for (int64_t row = 0; row < rows; row++)
        for (int64_t column = 0; column < columns; column++, output += element)
            memcpy(output, input + (size_t)row * row_stride + (size_t)column * column_stride, element);
    return output;
}

static uint8_t *copy_axis(const struct walk *walk, int axis, const uint8_t *input, uint8_t *output) {
    if (axis == MAX_RANK - 2) {
        switch (walk->element) {
        case 1: return copy_plane(walk, input, output, 1);
        case 2: return copy_plane(walk, input, output, 2);
        case 4: return copy_plane(walk, input, output, 4);
        default: return copy_plane(walk, input, output, 8);
        }
    }
    for (int64_t i = 0; i < walk->dims[axis]; i++)
        output = copy_axis(walk, axis + 1, input + (size_t)i * walk->strides[axis], output);
    return output;
}

void tensor_transpose(const struct tensor *tensor, const int *axes, void *output) {
    struct walk walk = {.element = type_size(tensor->type)};
    size_t strides[MAX_RANK], stride = walk.element;
    for (int axis = tensor->rank - 1; axis >= 0; axis--) {
        strides[axis] = stride;
        stride *= (size_t)tensor->dims[axis];
    }
    int missing = MAX_RANK - tensor->rank;
    for (int axis = 0; axis < MAX_RANK; axis++) {
        walk.dims[axis] = axis < missing ? 1 : tensor->dims[axes[axis - missing]];
        walk.strides[axis] = axis < missing ? 0 : strides[axes[axis - missing]];
    }
    copy_axis(&walk, 0, tensor->data, output);
}
