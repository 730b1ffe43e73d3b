/* What NEON's 8-bit kernels share. A weight is high * 2^16 + low, both signed. The low half is multiplied
 * into 32-bit sums. The high half needs only 16-bit ones, since bits 16 to 31 of the total are all that it
 * touches. */
#ifndef ENGINE_KERNELS_ARM_NEON_BYTES_H
#define ENGINE_KERNELS_ARM_NEON_BYTES_H

#include <arm_neon.h>
#include <stdlib.h>

#include "engine/kernels/tiles.h"

/* The halves that are not zero. */
enum halves { LOW_HALF = 1, HIGH_HALF = 2, BOTH_HALVES = LOW_HALF | HIGH_HALF };

/* Of eight samples. */
struct sums {
    int32x4_t low[2];
    int16x8_t high;
};

/* Writes `count` weights, a multiple of 2, each as its two halves. Returns the halves that they use. */
static inline enum halves split_weights(const int32_t *weights, int32_t count, int32_t *split) {
    const uint32x2_t bias = vdup_n_u32(0x8000);
    uint32x2_t used = vdup_n_u32(0);
    for (int32_t tap = 0; tap < count; tap += 2) {
        const uint32x2_t two = veor_u32(vadd_u32(vreinterpret_u32_s32(vld1_s32(weights + tap)), bias), bias);
        vst1_s32(split + tap, vreinterpret_s32_u32(two));
        used = vorr_u32(used, two);
    }
    const uint32_t bits = used[0] | used[1];
    return bits >> 16 ? (bits & 0xffff ? BOTH_HALVES : HIGH_HALF) : LOW_HALF;
}

/* The high half can hold the half that rounds only if there are enough fractional bits. */
static inline bool can_sum(const struct pass *pass, enum halves halves) {
    return halves == LOW_HALF || (pass->rule == RULE_FIXED && pass->shift > 16);
}

ALWAYS_INLINE struct sums start_sums(enum halves halves, int32_t half) {
    const int32x4_t low = vdupq_n_s32(halves == LOW_HALF ? half : 0);
    return (struct sums){{low, low}, vdupq_n_s16((int16_t)(half >> 16))};
}

/* `weights` has two split weights. */
ALWAYS_INLINE void add_two_taps(struct sums *sums, enum halves halves, int16x8_t first, int16x8_t second,
                                int16x4_t weights) {
    if (halves & LOW_HALF) {
        sums->low[0] = vmlal_lane_s16(vmlal_lane_s16(sums->low[0], vget_low_s16(first), weights, 0),
                                      vget_low_s16(second), weights, 2);
        sums->low[1] =
            vmlal_high_lane_s16(vmlal_high_lane_s16(sums->low[1], first, weights, 0), second, weights, 2);
    }
    if (halves & HIGH_HALF) {
        /* Unsigned, since these sums may wrap. */
        const uint16x4_t high = (uint16x4_t)weights;
        sums->high = (int16x8_t)vmlaq_lane_u16(
            vmlaq_lane_u16((uint16x8_t)sums->high, (uint16x8_t)first, high, 1), (uint16x8_t)second, high, 3);
    }
}

/* The results of RULE_FIXED, before the clamp. */
ALWAYS_INLINE int16x8_t finish_sums(const struct sums *sums, enum halves halves, int32_t shift) {
    if (halves == LOW_HALF) {
        const int32x4_t right = vdupq_n_s32(-shift);
        return vqmovn_high_s32(vqmovn_s32(vshlq_s32(sums->low[0], right)), vshlq_s32(sums->low[1], right));
    }
    uint16x8_t top = (uint16x8_t)sums->high;
    if (halves == BOTH_HALVES)
        top += vuzp2q_u16((uint16x8_t)sums->low[0], (uint16x8_t)sums->low[1]);
    return vshlq_s16((int16x8_t)top, vdupq_n_s16((int16_t)(16 - shift)));
}

ALWAYS_INLINE int16x8_t widen_low(uint8x16_t bytes) {
    return (int16x8_t)vmovl_u8(vget_low_u8(bytes));
}

ALWAYS_INLINE int16x8_t widen_high(uint8x16_t bytes) {
    return (int16x8_t)vmovl_high_u8(bytes);
}

ALWAYS_INLINE void transpose_lanes(int32x4_t square[4]) {
    const int32x4x2_t even = vzipq_s32(square[0], square[2]), odd = vzipq_s32(square[1], square[3]);
    UNROLLED
    for (size_t half = 0; half < 2; half++) {
        square[2 * half] = vzip1q_s32(even.val[half], odd.val[half]);
        square[2 * half + 1] = vzip2q_s32(even.val[half], odd.val[half]);
    }
}

/* Stores four vectors of totals, `gap` apart, whose lanes are four rows. */
ALWAYS_INLINE void write_square(uint8_t *const *rows, size_t at, const int32x4_t *totals, size_t gap) {
    int32x4_t square[4] = {totals[0], totals[gap], totals[2 * gap], totals[3 * gap]};
    transpose_lanes(square);
    UNROLLED
    for (int row = 0; row < 4; row++)
        vst1q_u8(rows[row] + at, (uint8x16_t)square[row]);
}

#endif
