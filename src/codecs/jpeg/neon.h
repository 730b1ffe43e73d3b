/* What the NEON kernels of JPEG share. A block is eight vectors. */
#ifndef CODECS_JPEG_NEON_H
#define CODECS_JPEG_NEON_H

#include <arm_neon.h>

#include "base/common.h"

/* `sums` holds eight. */
ALWAYS_INLINE void add_weighted(int32x4_t *sums, bool is_first, int16x8_t values, int16_t weight) {
    sums[0] = is_first ? vmull_n_s16(vget_low_s16(values), weight)
                       : vmlal_n_s16(sums[0], vget_low_s16(values), weight);
    sums[1] = is_first ? vmull_high_n_s16(values, weight) : vmlal_high_n_s16(sums[1], values, weight);
}

/* Picks eight of a block's values. */
ALWAYS_INLINE int16x8_t pick(const int16x8_t *block, const uint8_t places[8]) {
    const uint8x16_t bytes =
        vreinterpretq_u8_u16(vmlaq_n_u16(vdupq_n_u16(0x100), vmovl_u8(vld1_u8(places)), 0x202));
    uint8x16x4_t halves[2];
    UNROLLED
    for (int index = 0; index < 8; index++)
        halves[index / 4].val[index % 4] = vreinterpretq_u8_s16(block[index]);
    return vreinterpretq_s16_u8(
        vqtbx4q_u8(vqtbl4q_u8(halves[0], bytes), halves[1], vsubq_u8(bytes, vdupq_n_u8(64))));
}

/* Three rounds of interleaving the first four lines with the last four. */
ALWAYS_INLINE void transpose(int16x8_t *lines) {
    UNROLLED
    for (int round = 0; round < 3; round++) {
        int16x8_t mixed[8];
        UNROLLED
        for (int index = 0; index < 4; index++) {
            mixed[2 * index] = vzip1q_s16(lines[index], lines[4 + index]);
            mixed[2 * index + 1] = vzip2q_s16(lines[index], lines[4 + index]);
        }
        UNROLLED
        for (int index = 0; index < 8; index++)
            lines[index] = mixed[index];
    }
}

#endif
