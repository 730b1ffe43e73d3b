/* Threads take turns at the scan. Each reads a batch of MCUs and then, while another reads on, transforms
 * them into the ring; so coefficients stay in the cache of the thread that wrote them. The thread that asks
 * for rows is one of them, but works only while its row is not there. */
#include "codecs/jpeg/baseline.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "base/parallel.h"
#include "codecs/jpeg/planes.h"
#include "codecs/jpeg/scan.h"

/* Reading the scan, and what the caller does with the rows, are each about a third of the work. */
enum { MAX_HELPERS = 3 };
/* How far helpers may get ahead. */
enum { SHARED_RING_BYTES = 1 << 20 };

struct hand {
    struct mcu_span left; /* of its batch */
    struct batch batch;
};

struct baseline {
    void *memory;
    struct planes planes;
    int32_t mcus_across, end_mcu;
    struct mcu_span held; /* the rows that the caller last waited for */
    int hand_count;
    struct shift helpers;

    pthread_mutex_t lock; /* guards the fields below, and what is left to each hand */
    pthread_cond_t has_changed;
    bool is_reading, has_stopped;
    int32_t next_mcu;   /* of the scan */
    int32_t oldest_row; /* that the caller may still want */

    struct scan scan;
    struct hand hands[];
};

static int32_t finished_rows(const struct baseline *baseline) {
    int32_t mcus = baseline->next_mcu;
    for (const struct hand *hand = baseline->hands; hand < baseline->hands + baseline->hand_count; hand++)
        if (hand->left.first < hand->left.end)
            mcus = MIN(mcus, hand->left.first);
    return mcus / baseline->mcus_across;
}

static bool read_batch(struct baseline *baseline, struct hand *hand) {
    baseline->is_reading = true;
    pthread_mutex_unlock(&baseline->lock);
    const bool is_read = scan_read(&baseline->scan, &hand->batch);
    pthread_mutex_lock(&baseline->lock);
    baseline->is_reading = false;
    if (is_read) {
        hand->left.first = baseline->next_mcu;
        hand->left.end = baseline->next_mcu += hand->batch.count;
    }
    return is_read;
}

/* The next MCUs of a batch, as far as they lie together in memory and in the image. */
static bool transform_some(struct baseline *baseline, struct hand *hand) {
    const struct mcu_layout *layout = &baseline->scan.tables.layout;
    const int32_t row = hand->left.first / baseline->mcus_across,
                  column = hand->left.first % baseline->mcus_across;
    struct stretch *stretch = hand->batch.stretches;
    while (!stretch->count)
        stretch++;
    const int32_t count = MIN(stretch->count, baseline->mcus_across - column);
    bool is_written = true;
    if (row >= baseline->oldest_row) {
        pthread_mutex_unlock(&baseline->lock);
        is_written = planes_write(&baseline->planes, layout, stretch->first, row,
                                  (struct mcu_span){column, column + count});
        pthread_mutex_lock(&baseline->lock);
    }
    stretch->first += (size_t)count * layout->size;
    stretch->count -= count;
    hand->left.first += is_written ? count : 0;
    return is_written;
}

static bool has_room(const struct baseline *baseline, const struct hand *hand) {
    return hand->left.first / baseline->mcus_across <
           MIN(baseline->oldest_row, finished_rows(baseline)) + baseline->planes.ring_rows;
}

static void work_or_wait(struct baseline *baseline, struct hand *hand) {
    const bool has_batch = hand->left.first < hand->left.end;
    if (has_batch ? !has_room(baseline, hand)
                  : baseline->is_reading || baseline->next_mcu == baseline->end_mcu) {
        pthread_cond_wait(&baseline->has_changed, &baseline->lock);
        return;
    }
    if (!(has_batch ? transform_some : read_batch)(baseline, hand))
        baseline->has_stopped = true;
    pthread_cond_broadcast(&baseline->has_changed);
}

static void help(void *context, int64_t index, int thread) {
    struct baseline *baseline = context;
    struct hand *hand = &baseline->hands[1 + index];
    batch_init(&hand->batch, &baseline->scan);
    pthread_mutex_lock(&baseline->lock);
    while (!baseline->has_stopped &&
           (hand->left.first < hand->left.end || baseline->next_mcu < baseline->end_mcu))
        work_or_wait(baseline, hand);
    pthread_mutex_unlock(&baseline->lock);
}

struct baseline *baseline_start(const struct frame *frame, const struct source *source, size_t offset,
                                samepix_window window, const struct decoding_kernels *kernels, int helpers) {
    const struct mcu_span rows = frame_rows_for(frame, window.y, window.y + window.height - 1);
    const int hand_count = 1 + MIN(helpers, MAX_HELPERS);
    struct planes planes;
    planes_init(&planes, frame, kernels, window);
    const int32_t ring_rows =
        helpers ? CLAMP((int32_t)(SHARED_RING_BYTES / planes_bytes(&planes, 1)), 3, rows.end + 2)
                : 1 + (frame->down > 1 || frame->rows_at_once > BLOCK_SIDE);
    /* One block, which the allocator keeps for the next image. Most of it is never touched. */
    const size_t own_bytes = sizeof(struct baseline) + (size_t)hand_count * sizeof(struct hand),
                 alignment = _Alignof(struct baseline);
    uint8_t *memory = malloc(alignment + own_bytes + planes_bytes(&planes, ring_rows));
    if (!memory)
        return NULL;
    struct baseline *baseline = (struct baseline *)(memory + -(uintptr_t)memory % alignment);
    memset(baseline, 0, offsetof(struct baseline, scan));
    baseline->memory = memory;
    baseline->planes = planes;
    planes_set_memory(&baseline->planes, ring_rows, (uint8_t *)baseline + own_bytes);
    baseline->mcus_across = frame_mcus_across(frame);
    baseline->end_mcu = rows.end * baseline->mcus_across;
    baseline->hand_count = hand_count;
    baseline->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    baseline->has_changed = (pthread_cond_t)PTHREAD_COND_INITIALIZER;
    baseline->oldest_row = rows.first;
    for (int index = 0; index < hand_count; index++)
        baseline->hands[index].left = (struct mcu_span){0};
    scan_open(&baseline->scan, frame, source, offset, baseline->end_mcu, kernels->run_lanes);
    batch_init(&baseline->hands[0].batch, &baseline->scan);
    parallel_offer(&baseline->helpers, hand_count - 1, help, baseline);
    return baseline;
}

static bool await_rows(struct baseline *baseline, struct mcu_span rows) {
    pthread_mutex_lock(&baseline->lock);
    baseline->oldest_row = rows.first;
    pthread_cond_broadcast(&baseline->has_changed);
    while (!baseline->has_stopped && finished_rows(baseline) < rows.end)
        work_or_wait(baseline, baseline->hands);
    const bool are_there = !baseline->has_stopped;
    pthread_mutex_unlock(&baseline->lock);
    return are_there;
}

const uint8_t *baseline_read(struct baseline *baseline, int32_t y, uint8_t *room) {
    const struct mcu_span rows = frame_rows_for(baseline->planes.frame, y, y);
    if (rows.end > baseline->held.end && !await_rows(baseline, baseline->held = rows))
        return NULL;
    return planes_read(&baseline->planes, y, room);
}

static void stop_helpers(struct baseline *baseline) {
    pthread_mutex_lock(&baseline->lock);
    baseline->has_stopped = true;
    pthread_cond_broadcast(&baseline->has_changed);
    pthread_mutex_unlock(&baseline->lock);
    parallel_withdraw(&baseline->helpers);
}

bool baseline_finish(struct baseline *baseline, uint64_t *offset) {
    stop_helpers(baseline);
    return scan_bytes_find_end(&baseline->scan.bytes, offset);
}

void baseline_free(struct baseline *baseline) {
    if (!baseline)
        return;
    stop_helpers(baseline);
    pthread_cond_destroy(&baseline->has_changed);
    pthread_mutex_destroy(&baseline->lock);
    free(baseline->memory);
}
