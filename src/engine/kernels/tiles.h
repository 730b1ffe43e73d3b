/* Plans the horizontal 8-bit pass for kernels whose lanes are rows.
 *
 * Such a kernel takes a strip of rows a tile at a time. It transposes the tile's inputs, so that one vector
 * holds a group of neighbouring taps of one channel for every row. Each output is then a sum of those vectors
 * times broadcast weights, with no shuffle and no empty lane. Last it transposes the totals back. */
#ifndef ENGINE_KERNELS_TILES_H
#define ENGINE_KERNELS_TILES_H

#include "engine/kernels/choosers.h"

/* Inputs are transposed, and totals stored, up to this many samples at a time, and so may overrun by as many.
 */
enum { TILE_OVERRUN = 16 };

struct tile_format {
    int32_t group;        /* taps in a vector: 1, 2 or 4 */
    int32_t spacing;      /* pixels from one group to the next: 1, or `group` if they do not overlap */
    int32_t input_bytes;  /* of a transposed group of one channel */
    int32_t total_bytes;  /* of the totals of one output sample */
    int32_t weight_words; /* for a group of taps */
};

struct tile {
    int32_t first_output, outputs;
    int32_t first_input, inputs;
    int32_t groups; /* that every output of the tile sums, the last ones perhaps with zero weights */
    /* The weights are multiples of 2^dropped, and the quotients fit `bits` bits with their sign. */
    int32_t dropped, bits;
    /* For the kernel to fill. Each output has a word for the offset of its first group, then its weights. */
    int32_t *records;
};

struct tiles {
    struct tile_format format;
    size_t totals_bytes, inputs_bytes; /* of scratch, in this order */
    int32_t count;
    struct tile list[];
};

/* With more channels a pixel is as good as a row, for the kernels that make bytes. */
static inline bool suits_tiles(const struct stage *stage) {
    /* The second limit keeps offsets in 32 bits. */
    return stage->kind == STAGE_HORIZONTAL && filters_bytes(stage) &&
           (int64_t)stage->x.axis.stride * stage->in.channels < 1 << 22 &&
           (stage->in.channels < 32 || stage->x.rule != RULE_FIXED);
}

/* Released with free(). The records are followed by KERNEL_ALIGNMENT spare bytes. NULL for lack of memory. */
struct tiles *tiles_plan(const struct stage *stage, struct tile_format format);

static inline int32_t rounding_half(const struct pass *pass) {
    return pass->rule == RULE_FIXED ? 1 << (pass->shift - 1) : 0;
}

#endif
