/* One thread's work: a sample in, and its bytes for the output out. */
#ifndef DATASET_JOB_WORKER_H
#define DATASET_JOB_WORKER_H

#include "dataset/job/budget.h"
#include "dataset/job/whole.h"

/* What the workers of a job have in common. */
struct workshop {
    const struct job *job;
    struct recipe picture_recipe; /* for pictures, which become RGB in a stack */
    struct device *device;        /* may be NULL */
    size_t memory;
    struct budgets budgets;
};

struct worker {
    struct workshop *workshop;
    struct pipeline pictures, arrays;
    struct timings timings; /* complete after worker_release() */
    struct dataset_reader reader;
    struct parts parts;
    struct buffer encoded, cast;
    struct shares shares;

    /* Of the sample in hand. */
    struct framing framing;
    bool may_pass_through; /* it comes from a shard, or goes to one */
    bool is_written;       /* as it was made */
    bool has_untouched_fields;
};

void worker_init(struct worker *worker, struct workshop *workshop);
void worker_convert(struct worker *worker, size_t index, struct product *product);
/* Frees its memory. It can go on working. */
void worker_release(struct worker *worker);

void timings_add(struct timings *sum, const struct timings *more);

#endif
