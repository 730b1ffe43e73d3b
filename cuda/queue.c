#include "queue.h"

/* Big enough that launches cost little beside the copy, and small enough that copies and kernels overlap. */
#define USUAL_BATCH_BYTES ((size_t)32 << 20)
/* The kernels count the samples of an image in 32 bits. */
#define MOST_BATCH_BYTES ((size_t)2 << 30)

/* One batch can upload while another computes and downloads. */
enum { BUSY_LANES = 2 };

void gpu_queue_init(struct gpu_queue *queue, const struct gpu *gpu) {
    const size_t lanes = CLAMP(gpu->memory_budget / USUAL_BATCH_BYTES, BUSY_LANES, MAX_LANES);
    const size_t share = MIN(gpu->memory_budget / lanes / SLOT_ALIGNMENT * SLOT_ALIGNMENT, MOST_BATCH_BYTES);
    *queue = (struct gpu_queue){gpu,
                                MIN(share, USUAL_BATCH_BYTES),
                                share,
                                PTHREAD_MUTEX_INITIALIZER,
                                PTHREAD_COND_INITIALIZER,
                                .lane_count = (int)lanes};
    for (int index = 0; index < queue->lane_count; index++)
        queue->lanes[index].batch.gpu = gpu;
}

void gpu_queue_free(struct gpu_queue *queue) {
    for (int index = 0; index < queue->lane_count; index++)
        gpu_batch_free(&queue->lanes[index].batch);
    pthread_cond_destroy(&queue->changed);
    pthread_mutex_destroy(&queue->lock);
}

static struct lane *free_lane(struct gpu_queue *queue) {
    for (int index = 0; index < queue->lane_count; index++)
        if (queue->lanes[index].state == LANE_FREE)
            return &queue->lanes[index];
    return NULL;
}

/* The functions from here on hold the lock when they are called and when they return. */
static struct lane *find_room(struct gpu_queue *queue, size_t bytes, samepix_error *error) {
    for (;;) {
        if (queue->open && queue->open->batch.promised + bytes <= queue->usual_bytes)
            return queue->open;
        if (queue->open) {
            queue->open = NULL;
            pthread_cond_broadcast(&queue->changed);
        }
        struct lane *lane = free_lane(queue);
        if (lane) {
            const size_t capacity = MIN(ROUND_UP(bytes, queue->usual_bytes), queue->most_bytes);
            if (!gpu_batch_reset(&lane->batch, capacity, error))
                return NULL;
            lane->state = LANE_GATHERING;
            return queue->open = lane;
        }
        pthread_cond_wait(&queue->changed, &queue->lock);
    }
}

static void run_lane(struct gpu_queue *queue, struct lane *lane) {
    if (queue->open == lane)
        queue->open = NULL;
    lane->state = LANE_RUNNING;
    queue->running++;
    pthread_mutex_unlock(&queue->lock);
    lane->succeeded = gpu_batch_run(&lane->batch, &lane->error);
    pthread_mutex_lock(&queue->lock);
    queue->running--;
    lane->state = LANE_DONE;
    pthread_cond_broadcast(&queue->changed);
}

static void await_lane(struct gpu_queue *queue, struct lane *lane) {
    while (lane->state != LANE_DONE) {
        if (lane->state == LANE_GATHERING && !lane->copying_in &&
            (lane != queue->open || queue->running < BUSY_LANES))
            run_lane(queue, lane);
        else
            pthread_cond_wait(&queue->changed, &queue->lock);
    }
}

static bool ride(struct gpu_queue *queue, struct lane *lane, struct piece *pieces, size_t count,
                 samepix_error *error) {
    gpu_batch_add(&lane->batch, pieces, count);
    lane->callers++;
    lane->copying_in++;
    pthread_mutex_unlock(&queue->lock);
    gpu_batch_copy_in(&lane->batch, pieces, count);
    pthread_mutex_lock(&queue->lock);
    lane->copying_in--;
    await_lane(queue, lane);

    const bool succeeded = lane->succeeded;
    pthread_mutex_unlock(&queue->lock);
    if (succeeded)
        gpu_batch_copy_out(&lane->batch, pieces, count);
    else
        *error = lane->error;
    pthread_mutex_lock(&queue->lock);
    if (!--lane->callers) {
        lane->state = LANE_FREE;
        pthread_cond_broadcast(&queue->changed);
    }
    return succeeded;
}

bool gpu_queue_run(struct gpu_queue *queue, struct piece *pieces, size_t count, size_t bytes,
                   samepix_error *error) {
    if (!gpu_enter(queue->gpu, error))
        return false;
    pthread_mutex_lock(&queue->lock);
    struct lane *lane = find_room(queue, bytes, error);
    const bool succeeded = lane && ride(queue, lane, pieces, count, error);
    pthread_mutex_unlock(&queue->lock);
    gpu_leave(queue->gpu);
    return succeeded;
}
