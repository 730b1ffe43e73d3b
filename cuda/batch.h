/* A batch is a stream with one block of GPU memory and a pinned twin, all reused. It goes up in one copy and
 * comes back in one:
 *
 *     | tables and sources | steps, block map | images between steps ... results |
 *      <------------- upload --------------->                           <download>
 *
 * A source that is in pinned memory already goes up by itself, to a place among the images between steps.
 * A gap follows each image and table. If the GPU `checks_guards`, the gaps are filled before the kernels run
 * and checked afterwards, since NVIDIA's memcheck cannot see inside one allocation. */
#ifndef CUDA_BATCH_H
#define CUDA_BATCH_H

#include "gpu.h"
#include "route.h"

/* An image, or a part of one. */
struct piece {
    const struct route *route;
    const uint8_t *input;
    size_t input_stride;
    bool input_is_pinned;
    uint8_t *output;
    size_t output_stride, plane_stride;

    /* Set by the batch. */
    size_t tables_at, source_at, result_at, current_at;
    int steps_placed;
    struct piece *next;
};

struct gpu_batch {
    const struct gpu *gpu;
    cu_function kernels[STEP_KERNEL_COUNT];
    struct gpu_stream stream;
    uint8_t *memory, *pinned;
    size_t capacity, promised, upload_end, download_start;
    struct piece *pieces;
    struct buffer launches, gaps;
};

/* Empties a batch, which starts as zeros with `gpu` set, and gives it at least `capacity` bytes. */
bool gpu_batch_reset(struct gpu_batch *batch, size_t capacity, samepix_error *error);
void gpu_batch_free(struct gpu_batch *batch);

/* The routes' bytes must not take `promised` past `capacity`. */
void gpu_batch_add(struct gpu_batch *batch, struct piece *pieces, size_t count);
/* Copies between the caller's memory and the pinned block. Threads may copy different pieces at once. */
void gpu_batch_copy_in(const struct gpu_batch *batch, const struct piece *pieces, size_t count);
void gpu_batch_copy_out(const struct gpu_batch *batch, const struct piece *pieces, size_t count);

/* Uploads, launches, downloads and waits. */
bool gpu_batch_run(struct gpu_batch *batch, samepix_error *error);
/* Queues the kernels of a batch that has run once more, for timing. */
bool gpu_batch_launch(const struct gpu_batch *batch, samepix_error *error);

#endif
