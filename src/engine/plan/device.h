/* A device runs whole jobs and gives the same bytes for each. */
#ifndef ENGINE_PLAN_DEVICE_H
#define ENGINE_PLAN_DEVICE_H

#include "base/buffer.h"
#include "engine/plan/plan.h"

struct resize_job {
    const samepix_plan *plan;
    const uint8_t *input; /* the whole source, in host memory */
    size_t input_stride;
    uint8_t *output; /* with no gaps between rows */
};

struct device;

struct device_functions {
    /* Returns when all the jobs are done. Any number of threads may call it at once. */
    bool (*run)(struct device *device, const struct resize_job *jobs, size_t count, samepix_error *error);
    /* Whether it pays to decode an image whole for run(). If not, its rows stream through the calling thread.
     */
    bool (*wants_whole_image)(const struct device *device, const struct chain *chain);
    void (*close)(struct device *device);
    /* If not NULL: runs one job whose rows come from source->read, asked for just as plan_run() does, with
     * `room` in memory that the device uploads from. Fails if the source or the device does. */
    bool (*run_rows)(struct device *device, const samepix_plan *plan, const struct row_source *source,
                     uint8_t *output, samepix_error *error);
};

struct device {
    const struct device_functions *functions;
    char name[16]; /* "cpu" or "cuda:N" */
};

/* Splits large jobs across `threads`. */
struct device *cpu_device_open(int threads, samepix_error *error);

static inline void device_close(struct device *device) {
    if (device)
        device->functions->close(device);
}

#endif
