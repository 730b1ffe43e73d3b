/* Gathers the pieces of concurrent callers into batches. It has no thread of its own: each caller copies its
 * own pixels in and out, and one of a batch's callers runs it. While the GPU has enough to do, the open batch
 * keeps gathering. */
#ifndef CUDA_QUEUE_H
#define CUDA_QUEUE_H

#include <pthread.h>

#include "batch.h"

enum { MAX_LANES = 8 };

struct lane {
    struct gpu_batch batch;
    enum { LANE_FREE, LANE_GATHERING, LANE_RUNNING, LANE_DONE } state;
    int callers, copying_in;
    bool succeeded;
    samepix_error error;
};

struct gpu_queue {
    const struct gpu *gpu;
    size_t usual_bytes, most_bytes; /* of a batch */
    pthread_mutex_t lock;
    pthread_cond_t changed;
    struct lane lanes[MAX_LANES], *open;
    int lane_count, running;
};

void gpu_queue_init(struct gpu_queue *queue, const struct gpu *gpu);
void gpu_queue_free(struct gpu_queue *queue);
/* Returns when the pieces are done. Their routes add up to `bytes`, which is at most `most_bytes`. */
bool gpu_queue_run(struct gpu_queue *queue, struct piece *pieces, size_t count, size_t bytes,
                   samepix_error *error);

#endif
