/* Which samples one rank gets in an epoch, and in which batches. Nothing but the arguments decides that. */
#ifndef DATASET_LOADING_ORDER_H
#define DATASET_LOADING_ORDER_H

#include "dataset/inputs/dataset.h"
#include "samepix_pipeline.h"

/* Starts as zeros. */
struct epoch_order {
    struct buffer items; /* struct item */
    struct buffer ends;  /* for each batch, a size_t: the place after its last item */
};

struct all_samples {
    const struct inputs *inputs;
    struct item *items;
    size_t count;
    uint8_t *shapes; /* by item number, where batches must be of one: below `shape_count`. Else NULL */
    uint32_t shape_count;
};

bool epoch_order_make(struct epoch_order *order, const struct all_samples *all, const samepix_feed *feed,
                      uint64_t seed, samepix_error *error);
/* The same for every rank and epoch. */
size_t epoch_length(const struct all_samples *all, const samepix_feed *feed);
void epoch_order_free(struct epoch_order *order);

static inline size_t epoch_batch_count(const struct epoch_order *order) {
    return order->ends.size / sizeof(size_t);
}

static inline size_t epoch_batch_start(const struct epoch_order *order, size_t batch) {
    return batch ? ((const size_t *)order->ends.data)[batch - 1] : 0;
}

#endif
