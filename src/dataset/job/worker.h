/* One thread's work: a sample in, and its bytes for the output out. */
#ifndef DATASET_JOB_WORKER_H
#define DATASET_JOB_WORKER_H

#include "dataset/containers/fields.h"
#include "dataset/job/budget.h"
#include "dataset/job/outcome.h"

enum fate { FATE_DONE, FATE_BAD_SAMPLE, FATE_FATAL };

struct product {
    enum fate fate;
    samepix_error error; /* a fatal one names its file */
    struct outcome outcome;
    struct buffer bytes; /* for a segment. A file of a tree is written already */
};

/* What the workers of a job have in common. */
struct workshop {
    const struct job *job;
    struct recipe picture_recipe; /* for PNG and JPEG, which become RGB in a stack */
    struct device *device;        /* may be NULL */
    /* An image's size shows only once its file is in memory. Shares of one budget, taken in two steps, could
     * leave every thread waiting for another. */
    struct budget files, pixels;
    size_t kept_bytes; /* a worker frees its buffers after an image that needed more */
};

struct worker {
    struct device watcher; /* passes jobs on to the device, and notes its failure */
    bool device_failed;
    struct workshop *workshop;
    struct pipeline pictures, arrays;
    struct timings timings; /* complete after worker_release() */
    struct source source;
    struct fields fields;
    struct buffer input, encoded, cast;
    size_t file_bytes, pixel_bytes; /* its shares of the two budgets */
    bool may_pass_through;          /* the sample comes from a shard, or goes to one */
};

void worker_init(struct worker *worker, struct workshop *workshop);
void worker_convert(struct worker *worker, size_t index, struct product *product);
/* Frees its memory. It can go on working. */
void worker_release(struct worker *worker);

void timings_add(struct timings *sum, const struct timings *more);

#endif
