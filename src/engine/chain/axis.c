#include "engine/chain/axis.h"

#include <stdlib.h>

/* Far above any real table: the widest filter at the longest side needs 2^26. */
#define MAX_WEIGHTS (INT64_C(1) << 28)

size_t axis_weight_bytes(const struct axis *axis) {
    return axis->weight_type ? (size_t)axis->outputs * (size_t)axis->stride * type_size(axis->weight_type)
                             : 0;
}

bool axis_allocate(struct axis *axis, int64_t max_taps, samepix_type weight_type, samepix_error *error) {
    if (max_taps > MAX_WEIGHTS / axis->outputs)
        return fail(error, SAMEPIX_TOO_LARGE, "the filter is too wide: over %d weights", (int)MAX_WEIGHTS);
    axis->stride = (int32_t)ROUND_UP(MAX(max_taps, 1), 4);
    axis->weight_type = weight_type;
    axis->first = calloc((size_t)axis->outputs, sizeof *axis->first);
    axis->count = calloc((size_t)axis->outputs, sizeof *axis->count);
    axis->weights = weight_type ? calloc(axis_weight_bytes(axis), 1) : NULL;
    return (axis->first && axis->count && (axis->weights || !weight_type)) || fail_memory(error);
}

bool axis_copy(struct axis *copy, const struct axis *axis, samepix_error *error) {
    *copy = (struct axis){.inputs = axis->inputs, .outputs = axis->outputs};
    if (!axis_allocate(copy, axis->stride, axis->weight_type, error))
        return false;
    memcpy(copy->first, axis->first, (size_t)axis->outputs * sizeof *axis->first);
    memcpy(copy->count, axis->count, (size_t)axis->outputs * sizeof *axis->count);
    if (copy->weights)
        memcpy(copy->weights, axis->weights, axis_weight_bytes(axis));
    return true;
}

void axis_free(struct axis *axis) {
    free(axis->first);
    free(axis->count);
    free(axis->weights);
    *axis = (struct axis){0};
}

ALWAYS_INLINE void set_weight(const struct axis *axis, int32_t output, int32_t tap, double weight) {
    if (axis->weight_type == SAMEPIX_I32)
        AXIS_WEIGHTS(int32_t, axis, output)[tap] = (int32_t)weight;
    else if (axis->weight_type == SAMEPIX_F32)
        AXIS_WEIGHTS(float, axis, output)[tap] = (float)weight;
    else
        AXIS_WEIGHTS(double, axis, output)[tap] = weight;
}

void axis_set_weight(struct axis *axis, int32_t output, int32_t tap, double weight) {
    set_weight(axis, output, tap, weight);
}

double axis_weight(const struct axis *axis, int32_t output, int32_t tap) {
    if (axis->weight_type == SAMEPIX_I32)
        return AXIS_WEIGHTS(int32_t, axis, output)[tap];
    if (axis->weight_type == SAMEPIX_F32)
        return AXIS_WEIGHTS(float, axis, output)[tap];
    return AXIS_WEIGHTS(double, axis, output)[tap];
}

void axis_set(struct axis *axis, int32_t output, int32_t first, int32_t count, const double *weights) {
    axis->first[output] = first;
    axis->count[output] = count;
    const struct axis copy = *axis;
    for (int32_t tap = 0; tap < count; tap++)
        set_weight(&copy, output, tap, weights[tap]);
}

void axis_pick(struct axis *axis, int32_t output, int64_t input) {
    axis->first[output] = (int32_t)CLAMP(input, 0, axis->inputs - 1);
    axis->count[output] = 1;
}

void axis_set_blocks(struct axis *axis, int32_t start, int32_t end, int32_t size) {
    for (int32_t output = 0; output < axis->outputs; output++) {
        axis->first[output] = start + output * size;
        axis->count[output] = MIN(size, end - axis->first[output]);
        for (int32_t tap = 0; axis->weights && tap < axis->count[output]; tap++)
            axis_set_weight(axis, output, tap, 1);
    }
}

void axis_merge_edges(struct axis *axis) {
    for (int32_t output = 0; output < axis->outputs; output++) {
        int32_t count = axis->count[output], low = axis_tap(axis, output, 0);
        if (axis->first[output] >= 0 && axis->first[output] + count <= axis->inputs)
            continue;
        for (int32_t tap = 1; tap < count; tap++) {
            int32_t target = axis_tap(axis, output, tap) - low;
            double weight = axis_weight(axis, output, tap);
            axis_set_weight(axis, output, tap, 0);
            axis_set_weight(axis, output, target, axis_weight(axis, output, target) + weight);
        }
        axis->count[output] = axis_tap(axis, output, count - 1) - low + 1;
        axis->first[output] = low;
    }
}

ALWAYS_INLINE void trim_zeros(struct axis *axis, int32_t output) {
    int32_t *weights = AXIS_WEIGHTS(int32_t, axis, output), count = axis->count[output], skipped = 0;
    while (count > 1 && !weights[count - 1])
        count--;
    while (skipped < count - 1 && !weights[skipped])
        skipped++;
    if (skipped) {
        memmove(weights, weights + skipped, (size_t)(count - skipped) * sizeof *weights);
        memset(weights + count - skipped, 0, (size_t)skipped * sizeof *weights);
    }
    axis->first[output] += skipped;
    axis->count[output] = count - skipped;
}

void axis_trim_zeros(struct axis *axis) {
    for (int32_t output = 0; output < axis->outputs; output++)
        trim_zeros(axis, output);
}

/* In place, four at a time: each group is read before it is written, and integers take no more room. */
ALWAYS_INLINE void quantise_weights(uint8_t *weights, size_t total, size_t size, double unit) {
    for (size_t start = 0; start < total; start += 4) {
        int32_t fixed[4];
        for (size_t i = 0; i < 4; i++) {
            const uint8_t *weight = weights + (start + i) * size;
            const double real = size == sizeof(float) ? READ_AS(float, weight) : READ_AS(double, weight);
            fixed[i] = (int32_t)(real * unit + copysign(0.5, real));
        }
        memcpy(weights + start * sizeof *fixed, fixed, sizeof fixed);
    }
}

void axis_quantise(struct axis *axis, int shift) {
    const size_t total = (size_t)axis->outputs * (size_t)axis->stride;
    if (axis->weight_type == SAMEPIX_F32)
        quantise_weights(axis->weights, total, sizeof(float), 1 << shift);
    else
        quantise_weights(axis->weights, total, sizeof(double), 1 << shift);
    axis->weight_type = SAMEPIX_I32;
    axis_trim_zeros(axis);
}

void axis_reach(const struct axis *axis, int32_t start, int32_t end, int32_t *low, int32_t *high) {
    int32_t least = axis->inputs, most = 0;
    for (int32_t output = start; output < end; output++) {
        if (!axis->count[output])
            continue;
        least = MIN(least, axis_tap(axis, output, 0));
        most = MAX(most, axis_tap(axis, output, axis->count[output] - 1) + 1);
    }
    *low = MIN(least, most);
    *high = most;
}

void axis_narrow(struct axis *axis, int32_t *start, int32_t *length) {
    int32_t low, high;
    axis_reach(axis, *start, *start + *length, &low, &high);
    /* Padding reads no input, but the stage before it cannot be empty. */
    high = MAX(high, low + 1);
    for (int32_t output = 0; output < *length; output++) {
        axis->first[output] = axis->first[*start + output] - low;
        axis->count[output] = axis->count[*start + output];
    }
    size_t bytes = axis_weight_bytes(axis) / (size_t)axis->outputs;
    if (bytes && *start)
        memmove(axis->weights, (uint8_t *)axis->weights + (size_t)*start * bytes, (size_t)*length * bytes);
    axis->outputs = *length;
    axis->inputs = high - low;
    *start = low;
    *length = high - low;
}

int32_t axis_most_taps(const struct axis *axis) {
    int32_t most = 0;
    for (int32_t output = 0; output < axis->outputs; output++)
        most = MAX(most, axis->count[output]);
    return most;
}
