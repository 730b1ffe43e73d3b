/* The language between libraries and kernels. A resize is a chain of stages, each made of weight tables and
 * an arithmetic rule. Dialects write stages; CPU and CUDA kernels run them. src/engine/kernels/rules.h
 * defines what each rule computes. */
#ifndef ENGINE_CHAIN_STAGE_H
#define ENGINE_CHAIN_STAGE_H

#include "base/sample.h"

/* The taps of each output along one axis. Tap k reads input first + k, or the nearest edge if that is
 * outside. */
struct axis {
    int32_t inputs, outputs;
    int32_t stride;           /* weights per output: a multiple of 4, with zeros after `count` */
    samepix_type weight_type; /* I32, F32 or F64; DEFAULT if the taps have no weights */
    int32_t *first, *count;
    void *weights;
};

enum rule {
    /* Integers. The order of taps is free. Tables that read u8 keep all their taps inside the image. */
    RULE_FIXED,           /* u8 or i32 to u8: (sum + half) >> shift, clamped */
    RULE_FIXED_WIDE,      /* u8 to i32: the sum itself */
    RULE_FIXED_TRUNCATED, /* i32 to u8, two taps: each product loses its low bits before the sum */
    RULE_MEAN_FIXED,      /* i32 to u8: a block's total times a 24-bit reciprocal of its area */
    RULE_MEAN_FLOAT,      /* i32 to u8: the same with a binary32 reciprocal */
    RULE_MEAN_SQUARE,     /* i32 to u8: the same for 2x2 blocks, with ties rounded up */

    /* Reals, in the type of the weights. */
    RULE_SUM,         /* products added one by one */
    RULE_DIVIDED_SUM, /* each product divided by the total weight first */
    RULE_LERP,        /* a + (b - a) * t, where t is the second weight; with one tap, b is a */
    RULE_PAIRS,       /* four taps: (0 + 1) + (2 + 3) */

    /* Means of real samples over a block, in `accumulator`. They differ in the order of the sum. */
    RULE_BLOCK_READING, /* one by one, then divided by the height and the width */
    RULE_BLOCK_QUADS,   /* four at a time in reading order */
    RULE_BLOCK_SQUARE,  /* 2x2: row totals first */
    RULE_BLOCK_CELLS,   /* 2x2 cells, each summed in the sample type */
};

enum tap_order { ORDER_ASCENDING, ORDER_SECOND_FIRST, ORDER_DESCENDING };

/* Values of `unfused_group` at the two extremes. */
enum { ALL_FUSED = 0, NONE_FUSED = 1 };

struct pass {
    struct axis axis;
    enum rule rule;
    int32_t shift; /* fractional bits, for RULE_FIXED */

    enum tap_order order;
    /* The taps after the first are rounded twice while they fill groups of this size; the rest are fused. */
    int32_t unfused_group;
    bool from_zero; /* the sum starts at +0, which turns a result of -0 into +0 */
    float factor;   /* multiplies the finished sum, unless 0 */

    /* Means. A block with fewer pixels than a full one is summed in reading order. */
    int32_t block_width, block_height; /* of a full block */
    int32_t columns;                   /* the inputs that each i32 total already holds */
    samepix_type accumulator;
};

enum stage_kind {
    STAGE_HORIZONTAL, /* pass x */
    STAGE_VERTICAL,   /* pass y, then `tail` */
    STAGE_FOUR_TAP,   /* 2x2 taps weighted by products of x and y, summed by the settings of y */
    STAGE_BLOCK,      /* windows from x and y; rule from y, then `tail` */
    STAGE_PICK,       /* copies the pixel at the first tap of x and y */
    STAGE_PAD,        /* as STAGE_PICK, but an output with no tap gets the pixel in `table` */
    STAGE_PIXEL,      /* `pixel_op` on each pixel */
    STAGE_CAST,       /* another sample type */
    STAGE_NORMALISE,  /* `normalise`, to f32 */
};

/* 8-bit results. Alpha is the last channel. */
enum pixel_op {
    PIXEL_PREMULTIPLY,
    PIXEL_UNPREMULTIPLY,
    PIXEL_HIGH_BYTE, /* from u16 */
    PIXEL_SWIZZLE,   /* `table` holds the input channel of each output channel, or SWIZZLE_OPAQUE */
    PIXEL_PALETTE,   /* `table` holds 256 entries of 4 bytes */
    PIXEL_LUMA,
    PIXEL_CMYK,
    PIXEL_FLATTEN,                /* blends onto the pixel in `table` and drops alpha */
    PIXEL_UNPREMULTIPLY_BY_TABLE, /* `table` holds a u16 factor with 8 fractional bits for each alpha */
    PIXEL_LUMA_15_BITS,
    PIXEL_REPLACE, /* `table` holds an RGB pixel, and then the one that takes its place */
};
enum { SWIZZLE_OPAQUE = 255 };

/* Binary32 steps, in this order. */
struct normalise {
    bool clamps;
    float low, high;
    float divisor, multiplier; /* each unless 0 */
    bool centres;              /* 2 * (x - 0.5) */
    bool standardises;         /* (x - mean) / std; `table` holds the two floats of each channel */
};

/* A library's vector loop often leaves a few samples to other code, which rounds otherwise. A patch is such a
 * window of a stage's output. Kernels ignore patches: whoever runs a kernel then computes them again, by the
 * plain rules of patched_stage(). */
struct patch {
    samepix_window outputs;
    int32_t first_channel, end_channel;
};
enum { MAX_PATCHES = 2 };

struct stage {
    enum stage_kind kind;
    samepix_shape in, out;
    struct pass x, y;
    /* Samples of a row from `tail_start` on use this pass in place of y. It has the same taps. */
    struct pass tail;
    int32_t tail_start;
    /* STAGE_FOUR_TAP: the channels below this add the lower row first. */
    int32_t lower_first_channels;
    enum rounding rounding; /* from a real result to an integer sample */
    bool clamps_bytewise; /* a cast from i32 to u16 in which a sample that is too large keeps its low byte */
    bool wraps;           /* one in which every sample keeps its low 16 bits */
    enum pixel_op pixel_op;
    struct normalise normalise;
    void *table;
    size_t table_bytes;
    int32_t patch_count;
    struct patch patches[MAX_PATCHES];
    enum rule patch_rule;
    enum pixel_op patch_op;
};

SHARED_INLINE struct stage patched_stage(const struct stage *stage) {
    struct stage patched = *stage;
    patched.x.rule = patched.y.rule = stage->patch_rule;
    patched.x.unfused_group = patched.y.unfused_group = NONE_FUSED;
    patched.pixel_op = stage->patch_op;
    patched.patch_count = 0;
    return patched;
}

/* For a stage whose output is cut down to `window`. */
SHARED_INLINE void crop_patches(struct stage *stage, samepix_window window) {
    int32_t kept = 0;
    for (int32_t index = 0; index < stage->patch_count; index++) {
        struct patch patch = stage->patches[index];
        const int32_t left = patch.outputs.x - window.x, top = patch.outputs.y - window.y;
        patch.outputs.x = MAX(left, 0);
        patch.outputs.y = MAX(top, 0);
        patch.outputs.width = MIN(left + patch.outputs.width, window.width) - patch.outputs.x;
        patch.outputs.height = MIN(top + patch.outputs.height, window.height) - patch.outputs.y;
        if (patch.outputs.width > 0 && patch.outputs.height > 0)
            stage->patches[kept++] = patch;
    }
    stage->patch_count = kept;
}

SHARED_INLINE bool stage_has_x(const struct stage *stage) {
    return stage->x.axis.outputs > 0;
}

SHARED_INLINE bool stage_has_y(const struct stage *stage) {
    return stage->y.axis.outputs > 0;
}

SHARED_INLINE bool stage_has_tail(const struct stage *stage) {
    return stage->tail.axis.outputs > 0;
}

SHARED_INLINE int32_t axis_tap(const struct axis *axis, int32_t output, int32_t tap) {
    return CLAMP(axis->first[output] + tap, 0, axis->inputs - 1);
}

#define AXIS_WEIGHTS(type, axis, output) ((type *)(axis)->weights + (size_t)(output) * (size_t)(axis)->stride)

#endif
