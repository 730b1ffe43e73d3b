/* The one loop over samples. Any thread makes a product of each, within a budget of memory, and the products
 * are taken in order. So nothing depends on the number of threads. */
#ifndef DATASET_RUNNER_RUNNER_H
#define DATASET_RUNNER_RUNNER_H

#include "base/error.h"
#include "dataset/runner/budget.h"

/* One thread's work on one sample. */
struct turn {
    size_t index;
    void *worker, *product; /* each starts as zeros, and is used again and again */
    size_t memory;          /* the runner's */

    struct run *run;
    struct shares shares;
    bool is_caller;
};

struct runner {
    size_t first, end;
    int threads;
    size_t memory; /* 0 for no limit */
    size_t worker_bytes, product_bytes;
    void *context;

    /* These may be NULL. The first says that a sample needs no product. The second is asked between samples,
     * on the calling thread. */
    bool (*is_made)(void *context, size_t index);
    bool (*should_stop)(void *context);
    /* Returns the bytes that the product holds, which limit how far the threads get ahead. */
    size_t (*make)(void *context, struct turn *turn);
    /* From any thread, one call at a time. `product` is NULL if it needed none. A failure ends the run. */
    bool (*take)(void *context, size_t index, void *product, samepix_error *error);
    /* These may be NULL. A worker is also freed after a large sample, and then goes on working. With
     * `is_last`, calls come one at a time. */
    void (*free_worker)(void *context, void *worker, bool is_last);
    void (*free_product)(void *product);
};

/* Fails with SAMEPIX_STOPPED if it was stopped, once the samples in hand are taken. */
bool runner_run(const struct runner *runner, samepix_error *error);

/* These two wait until the bytes fit. The file comes first. */
void turn_take_file(struct turn *turn, int64_t bytes);
void turn_take_pixels(struct turn *turn, const struct image *input, size_t output_bytes);
/* For a sample that takes long. */
bool turn_should_stop(struct turn *turn);

#endif
