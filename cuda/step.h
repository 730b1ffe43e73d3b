/* What the resize kernels are given. A step is one stage of one image. A launch runs all the steps of a batch
 * that are ready for one kernel, whatever their sizes. */
#ifndef CUDA_STEP_H
#define CUDA_STEP_H

#include "kernel.h"

#include "engine/chain/stage.h"

/* The general kernels, which between them run any stage, and then the fast ones. */
#define STEP_KERNELS(X)                                                                                      \
    X(copy_samples)                                                                                          \
    X(any_pointwise) X(any_across) X(any_window) X(across_digits) X(across_reals) X(down_digits) X(down_sums)

#define STEP_KERNEL_ID(name) KERNEL_##name,
enum step_kernel { STEP_KERNELS(STEP_KERNEL_ID) STEP_KERNEL_COUNT };

enum {
    WIDE_BYTES = 16, /* the widest load. Rows on the GPU start at, and are padded to, a multiple of it */
    GENERAL_BLOCK_SAMPLES = 4 * BLOCK_THREADS,
    DOWN_DIGITS_SAMPLES = 8, /* of a thread */
    DOWN_SUMS_SAMPLES = 4,
    TILE_ROWS = WARP_THREADS,
    TILE_IN_BYTES = 1024, /* of a row */
    TILE_OUT_BYTES = 256,
};

struct __attribute__((aligned(WIDE_BYTES))) wide {
    uint32_t words[4];
};

/* The inputs [low, high) that a column of tiles reads. */
struct span {
    int32_t low, high;
};

struct step {
    struct stage stage;
    const uint8_t *in;
    uint8_t *out;
    size_t in_pitch, out_pitch;
    size_t out_pixel_step, out_channel_step; /* only the general kernels write planes */
    uint32_t first_block;                    /* in its launch */

    /* Integer weights in base 256, four taps at a time: byte k of words[d] is digit d of tap k. The top digit
     * is signed. Horizontal groups start at a multiple of four pixels; vertical ones at the first tap. */
    const struct wide *digits;
    int32_t digit_count, groups_per_output;

    const struct span *spans;
    int32_t tile_width, tiles_across;
};

struct launch {
    const struct step *steps;
    const uint32_t *step_of_block;
};

/* A tile's row holds `planes` runs of this many bytes: one for each channel, or one for the row as it is. */
SHARED_INLINE int32_t tile_plane_bytes(int32_t planes) {
    return TILE_IN_BYTES / planes / WIDE_BYTES * WIDE_BYTES;
}

/* Where, in an input row, a tile starts to load. */
SHARED_INLINE int32_t tile_start(struct span span, int32_t bytes_per_pixel, int32_t planes) {
    return span.low * bytes_per_pixel / (WIDE_BYTES * planes) * (WIDE_BYTES * planes);
}

#endif
