/* What the resize kernels are given. A step is the work of one kernel on one image: a stage, or a few. A
 * launch runs all the steps of a batch that are ready for one kernel, whatever their sizes. */
#ifndef CUDA_STEP_H
#define CUDA_STEP_H

#include "kernel.h"

#include "engine/chain/stage.h"

/* The general kernels, which between them run any stage, and then the fast ones. */
// clang-format off
#define STEP_KERNELS(X) \
    X(copy_samples) X(any_pointwise) X(any_across) X(any_window) \
    X(pick_bytes) X(tile_rgb) X(tile_digits) X(tile_reals) X(down_digits) X(down_sums)
// clang-format on

#define STEP_KERNEL_ID(name) KERNEL_##name,
enum step_kernel { STEP_KERNELS(STEP_KERNEL_ID) STEP_KERNEL_COUNT };

enum {
    WIDE_BYTES = 16, /* the widest load. Rows on the GPU start at a multiple of it */
    GENERAL_BLOCK_SAMPLES = 4 * BLOCK_THREADS,
    PICK_BLOCK_ROWS = 4 * WARPS, /* of WARP_THREADS pixels */
    PICK_FILL = 256,             /* after the values of a byte, that of padding */
    PICK_VALUES = 257,
    DOWN_DIGITS_SAMPLES = 8, /* of a thread */
    DOWN_SUMS_SAMPLES = 4,
    CHUNK_ROWS = WARP_THREADS,
    MAX_LINES = 4, /* the sums that a thread of a tile makes at once */
    TILE_BYTES = 48 << 10,
};

#define WIDE_ALIGNED __attribute__((aligned(WIDE_BYTES)))

struct WIDE_ALIGNED wide {
    uint32_t words[4];
};

enum method {
    METHOD_COPY, /* there is no such pass */
    /* Integer weights in base 256, in groups of four taps: byte k of words[d] is digit d of tap k. The top
     * digit is signed. */
    METHOD_TWO_DIGITS,
    METHOD_THREE_DIGITS,
    METHOD_TRUNCATED, /* RULE_FIXED_TRUNCATED */
    /* With binary32 weights. */
    METHOD_ASCENDING_SUM,
    METHOD_ORDERED_SUM,
    METHOD_LERP,
    METHOD_REAL_RULE,
    METHOD_ANY_RULE,
};

SHARED_INLINE bool method_has_digits(enum method method) {
    return method == METHOD_TWO_DIGITS || method == METHOD_THREE_DIGITS;
}

SHARED_INLINE bool method_is_real(enum method method) {
    return method >= METHOD_ASCENDING_SUM && method <= METHOD_REAL_RULE;
}

/* The taps of one output, in a row of a chunk or in the ring. Digits count groups of four. */
struct WIDE_ALIGNED window {
    int32_t first;
    uint32_t weights; /* where they start, in the filter's */
    int32_t count;
    int16_t fused_from;
    int16_t chunk; /* of its band: the one after which the ring holds all the taps */
};

/* A pass as a fast kernel runs it. */
struct WIDE_ALIGNED filter {
    const struct window *windows; /* only in a tile */
    const struct wide *weights;
    int32_t stride; /* of `weights`, from one output to the next */
    enum method method;
    float empty_sum, factor;
};

/* kernels/tiles.cu has the picture of a tile. */
struct WIDE_ALIGNED strip {
    int32_t start, bytes; /* what it loads of an input row */
    int32_t lead, inputs; /* the bytes before the first pixel that it needs, and the pixels from there on */
};

struct WIDE_ALIGNED band {
    int32_t first_output, end_output;
    int32_t first_row, rows; /* its part of the tiling's `rows` */
};

struct WIDE_ALIGNED tiling {
    const struct strip *strips;
    const struct band *bands;
    const int32_t *rows; /* the input rows that each band reads, in turn */
    const struct wide
        *offsets; /* for each thread of a warp, those of its lines from the strip's first output */
    int32_t strip_width, strip_count;
    int32_t chunk_pitch, ring_pitch;
    /* The ring follows the chunk in shared memory. Its first `mirrored_rows` are written again after its end,
     * so that no window wraps. */
    int32_t ring_rows, mirrored_rows;
    int32_t tail_column;   /* the first with a sample that the vertical pass leaves to its tail */
    bool ring_holds_bytes; /* then each word holds four rows of a sample */
};

struct gpu_step {
    /* `second` is the vertical stage of a tile, or else the stage as its patches are computed. */
    struct stage stage, second;
    samepix_shape output;
    const uint8_t *in;
    uint8_t *out; /* a batch is at most 2 GiB, so 32 bits hold any offset in an image */
    uint32_t in_pitch, out_pitch;
    uint32_t out_pixel_step, out_channel_step; /* the down kernels cannot write planes */
    uint32_t first_block;                      /* in its launch */

    struct filter across, down;
    struct tiling tiling;
    /* For pick_bytes: PICK_VALUES output samples for each channel, and the input channel that each one reads.
     */
    const uint8_t *values;
    uint8_t sources[MAX_LINES] __attribute__((aligned(4)));
};

struct launch {
    const struct gpu_step *steps;
    const uint32_t *step_of_block;
};

/* The bytes from one row of the ring, or one group of four, to the next. The extra word puts the rows of a
 * sample in different banks. */
SHARED_INLINE int32_t ring_pitch(int32_t lines) {
    return 4 * (lines * WARP_THREADS + 1);
}

/* The bytes that a thread of a tile loads as one: whole groups of four pixels, where it sorts `channels`. */
SHARED_INLINE int32_t load_unit(int32_t channels) {
    return channels == 3 ? 3 * WIDE_BYTES : WIDE_BYTES;
}

#endif
