/* The CUDA device. */
#include "engine/plan/device.h"

#include <stdio.h>
#include <stdlib.h>

#include "entry.h"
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

static size_t room_for_rows(const struct resize_job *job, int32_t rows) {
    return (size_t)rows * job->input_stride + ROW_SLACK;
}

/* Has the rows that the plan needs written one below the other, each as a whole source row, and makes them
 * the job's input. `rows` grows as they arrive, unless it has room for all, so that a header alone cannot
 * claim much memory. */
static bool gather_rows(struct resize_job *job, const struct row_source *source, struct buffer *rows,
                        samepix_error *error) {
    const struct chain *chain = &job->plan->chain;
    const struct ring *wanted = &job->plan->rings[0];
    const size_t all = room_for_rows(job, chain->window.height);
    size_t lead = 0; /* where the window starts in a row, which is the decoder's choice */
    for (int32_t index = 0; index < wanted->count; index++) {
        const int32_t y = wanted->rows[index];
        const size_t end = room_for_rows(job, y + 1);
        if ((!rows->data || end > rows->capacity) && !buffer_reserve(rows, MIN(4 * end, all), error))
            return false;
        uint8_t *room = rows->data + (size_t)y * job->input_stride;
        const uint8_t *row = source->read(source->context, chain->window.y + y, room, error);
        if (!row)
            return false;
        lead = index ? lead : (size_t)(row - room);
        if (row != room + lead)
            memmove(room + lead, row, (size_t)chain->window.width * pixel_bytes(chain->source));
    }
    /* The last rows go up too, even if nothing reads them. */
    if (all > rows->capacity && !buffer_reserve(rows, all, error))
        return false;
    job->input = rows->data + lead;
    return true;
}

static bool run_rows(struct device *device, const samepix_plan *plan, const struct row_source *source,
                     uint8_t *output, samepix_error *error) {
    struct cuda_device *cuda = (struct cuda_device *)device;
    struct resize_job job = {plan, NULL, row_bytes(plan->chain.source), output};
    struct staging_block *block = NULL;
    if (!gpu_enter(&cuda->gpu, error))
        return false;
    bool done = staging_take(&cuda->staging, room_for_rows(&job, plan->chain.window.height), &block, error);
    struct buffer rows = block ? (struct buffer){block->memory, 0, block->bytes} : (struct buffer){0};
    done = done && gather_rows(&job, source, &rows, error) &&
           gpu_jobs_run_window(&cuda->queue, &job, block, error);
    if (!block)
        buffer_free(&rows);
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
