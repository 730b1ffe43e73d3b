/* Gathers the pieces of concurrent callers into batches. It has no thread of its own: each caller copies its
 * own pixels in and out, and one of a batch's callers runs it. While the GPU has enough to do, the open batch
 * keeps gathering. */
#ifndef CUDA_QUEUE_H
#define CUDA_QUEUE_H

#include <pthread.h>

#include "batch.h"

enum { MAX_LANES = 8 };

struct lane {
    struct batch batch;
    enum { LANE_FREE, LANE_GATHERING, LANE_RUNNING, LANE_DONE } state;
    int callers, copying_in;
    bool succeeded;
    samepix_error error;
};

struct queue {
    const struct gpu *gpu;
    size_t usual_bytes, most_bytes; /* of a batch */
    pthread_mutex_t lock;
    pthread_cond_t changed;
    struct lane lanes[MAX_LANES], *open;
    int lane_count, running;
};

void queue_init(struct queue *queue, const struct gpu *gpu);
void queue_free(struct queue *queue);
/* Returns when the pieces are done. Their routes add up to `bytes`, which is at most `most_bytes`. */
bool queue_run(struct queue *queue, struct piece *pieces, size_t count, size_t bytes, samepix_error *error);

#endif
