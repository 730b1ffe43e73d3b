/* Jobs with random pixels for a device, and their comparison with the CPU. */
#ifndef TESTS_DEVICE_JOBS_H
#define TESTS_DEVICE_JOBS_H

#include "engine/plan/device.h"
#include "entry.h"
#include "random_plan.h"

static inline void *allocate(size_t bytes) {
    void *memory = malloc(bytes);
    if (!memory)
        abort();
    return memory;
}

static inline struct resize_job random_job(struct random *random, const samepix_plan *plan) {
    const samepix_shape shape = plan->chain.source;
    const size_t stride = row_bytes(shape) + (one_in(random, 3) ? (size_t)random_from(random, 1, 9) : 0);
    uint8_t *input = allocate((size_t)(shape.height - 1) * stride + row_bytes(shape));
    for (int32_t y = 0; y < shape.height; y++)
        random_samples(random, shape.type, input + (size_t)y * stride, row_samples(shape));
    const size_t bytes = image_bytes(plan->chain.output);
    return (struct resize_job){plan, input, stride, memset(allocate(bytes), 0x5a, bytes)};
}

static inline bool equals_scalar(const struct resize_job *job) {
    const size_t bytes = image_bytes(job->plan->chain.output);
    uint8_t *expected = allocate(bytes);
    const bool same = !samepix_resize(job->plan, job->input, job->input_stride, expected,
                                      plan_output_stride(job->plan), NULL) &&
                      !memcmp(expected, job->output, bytes);
    free(expected);
    return same;
}

static inline void free_job(const struct resize_job *job) {
    free((void *)job->input);
    free(job->output);
}

/* Exits if there is none. */
static inline struct device *open_first_gpu(size_t memory_budget) {
    samepix_error error;
    struct device *device = cuda_device_open(0, memory_budget, &error);
    if (device)
        return device;
    fprintf(stderr, "%s\n", error.message);
    exit(1);
}

#endif
