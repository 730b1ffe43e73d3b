/* The CUDA device. */
#include "engine/plan/device.h"

#include <stdio.h>
#include <stdlib.h>

#include "jobs.h"
#include "self_test.h"
#include "staging.h"

struct cuda_device {
    struct device device;
    struct gpu gpu;
    struct gpu_queue queue;
    struct staging staging;
};

const struct gpu *gpu_of(const struct device *device) {
    return &((const struct cuda_device *)device)->gpu;
}

static bool run_jobs(struct device *device, const struct resize_job *jobs, size_t count,
                     samepix_error *error) {
    return gpu_jobs_run(&((struct cuda_device *)device)->queue, jobs, count, error);
}

/* Has the rows that the plan needs written one below the other, each as a whole source row. Sets the job's
 * input. */
static bool gather_rows(struct resize_job *job, const struct row_source *source, uint8_t *memory,
                        samepix_error *error) {
    const struct chain *chain = &job->plan->chain;
    const struct ring *wanted = &job->plan->rings[0];
    size_t lead = 0; /* where the window starts in a row, which is the decoder's choice */
    for (int32_t index = 0; index < wanted->count; index++) {
        uint8_t *room = memory + (size_t)wanted->rows[index] * job->input_stride;
        const uint8_t *row =
            source->read(source->context, chain->window.y + wanted->rows[index], room, error);
        if (!row)
            return false;
        lead = index ? lead : (size_t)(row - room);
        if (row != room + lead)
            memmove(room + lead, row, (size_t)chain->window.width * pixel_bytes(chain->source));
    }
    job->input = memory + lead;
    return true;
}

static bool run_rows(struct device *device, const samepix_plan *plan, const struct row_source *source,
                     uint8_t *output, samepix_error *error) {
    struct cuda_device *cuda = (struct cuda_device *)device;
    struct resize_job job = {plan, NULL, row_bytes(plan->chain.source), output};
    if (!gpu_enter(&cuda->gpu, error))
        return false;
    struct staging_block *block =
        staging_take(&cuda->staging, (size_t)plan->chain.window.height * job.input_stride + ROW_SLACK, error);
    const bool done = block && gather_rows(&job, source, block->memory, error) &&
                      gpu_jobs_run_window(&cuda->queue, &job, block->is_pinned, error);
    if (block)
        staging_return(&cuda->staging, block);
    gpu_leave(&cuda->gpu);
    return done;
}

static bool wants_whole_image(const struct device *device, const struct chain *chain) {
    return true;
}

static void close_device(struct device *device) {
    struct cuda_device *cuda = (struct cuda_device *)device;
    samepix_error ignored;
    /* A child of fork() can only let go of what is its parent's. */
    if (gpu_enter(&cuda->gpu, &ignored)) {
        gpu_queue_free(&cuda->queue);
        staging_free(&cuda->staging);
        gpu_leave(&cuda->gpu);
    }
    gpu_close(&cuda->gpu);
    free(cuda);
}

struct device *cuda_device_open(int index, size_t memory_budget, samepix_error *error) {
    static const struct device_functions functions = {run_jobs, wants_whole_image, close_device, run_rows};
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
    staging_init(&cuda->staging, &cuda->gpu);
    if (self_test(&cuda->queue, error))
        return &cuda->device;
    close_device(&cuda->device);
    return NULL;
}
