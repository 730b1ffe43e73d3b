/* Lays the horizontal 8-bit pass out in vector lanes.
 *
 * A block is a run of output samples whose inputs lie within one window of bytes. At each step a byte permute
 * gives every 32-bit lane four taps of its sample, and the window moves on. When outputs are so far apart
 * that few share a window, each is split over several lanes, which are added at the end:
 *
 *     split 1:  lane = sample             taps 0-3, then 4-7, ...
 *     split 2:  lanes of the low half     taps 0-3, then 8-11, ...
 *               lanes of the high half    taps 4-7, then 12-15, ...
 */
#ifndef ENGINE_KERNELS_X86_AVX512_LANES_H
#define ENGINE_KERNELS_X86_AVX512_LANES_H

#include "engine/chain/stage.h"

enum { LANE_TAPS = 4, MAX_LANES = 16 };

struct lane_layout {
    int32_t lanes, window; /* of the CPU level */
    int32_t split;
};

struct lane_block {
    int32_t first_sample, samples;
    int32_t source; /* the byte of the row where the window starts */
    int32_t steps;
    int32_t pixels[MAX_LANES];  /* of each sample */
    int32_t offsets[MAX_LANES]; /* of each sample's first tap, in the window */
};

/* Sets the split, and returns the estimated work for a sample, in steps. 0 if no split fits the window. */
double lanes_choose_split(struct lane_layout *layout, const struct stage *stage);
/* Start with a block of zeros. False after the last one. */
bool lanes_next_block(const struct lane_layout *layout, const struct stage *stage, struct lane_block *block);

static inline int32_t lanes_step_bytes(const struct lane_layout *layout, const struct stage *stage) {
    return LANE_TAPS * layout->split * stage->in.channels;
}

#endif
