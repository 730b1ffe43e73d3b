/* The CUDA device. */
#include "engine/plan/device.h"

#include <stdio.h>
#include <stdlib.h>

#include "jobs.h"

struct cuda_device {
    struct device device;
    struct gpu gpu;
    struct gpu_queue queue;
};

const struct gpu *gpu_of(const struct device *device) {
    return &((const struct cuda_device *)device)->gpu;
}

static bool run_jobs(struct device *device, const struct resize_job *jobs, size_t count,
                     samepix_error *error) {
    return gpu_jobs_run(&((struct cuda_device *)device)->queue, jobs, count, error);
}

static bool wants_whole_image(const struct device *device, const struct chain *chain) {
    return true;
}

static void close_device(struct device *device) {
    struct cuda_device *cuda = (struct cuda_device *)device;
    samepix_error ignored;
    (void)gpu_attach(&cuda->gpu, &ignored);
    gpu_queue_free(&cuda->queue);
    gpu_close(&cuda->gpu);
    free(cuda);
}

struct device *cuda_device_open(int index, size_t memory_budget, samepix_error *error) {
    static const struct device_functions functions = {run_jobs, wants_whole_image, close_device};
    struct cuda_device *cuda = calloc(1, sizeof *cuda);
    if (!cuda) {
        (void)fail_memory(error);
        return NULL;
    }
    cuda->device.functions = &functions;
    snprintf(cuda->device.name, sizeof cuda->device.name, "cuda:%d", index);
    if (!gpu_open(&cuda->gpu, index, memory_budget, error)) {
        gpu_close(&cuda->gpu);
        free(cuda);
        return NULL;
    }
    gpu_queue_init(&cuda->queue, &cuda->gpu);
    return &cuda->device;
}
