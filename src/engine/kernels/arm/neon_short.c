/* Short filters in binary32, with NEON. A vector is one quad. */
#include "engine/kernels/arm/neon.h"

ALWAYS_INLINE ints shuffle_bytes(ints bytes, ints indices) {
    return (ints)vqtbl1q_u8((uint8x16_t)bytes, (uint8x16_t)indices);
}

ALWAYS_INLINE floats spread_lane(floats values, int lane) {
    return vdupq_n_f32(values[lane]);
}

ALWAYS_INLINE floats spread_lane_by_threes(floats values, int lane) {
    return spread_lane(values, lane);
}

ALWAYS_INLINE floats drop_first_lane(floats values) {
    return vextq_f32(values, values, 1);
}

ALWAYS_INLINE bool any_lane(ints mask) {
    return vmaxvq_u32((uint32x4_t)mask);
}

/* These saturate, and turn a NaN into 0. */
ALWAYS_INLINE ints round_for_bytes(floats values, bool to_even) {
    return to_even ? vcvtnq_s32_f32(values) : vcvtq_s32_f32(values);
}

ALWAYS_INLINE ints narrow_to_bytes(const ints values[4]) {
    return (ints)vqmovn_high_u16(vqmovn_u16(vqmovun_high_s32(vqmovun_s32(values[0]), values[1])),
                                 vqmovun_high_s32(vqmovun_s32(values[2]), values[3]));
}

ALWAYS_INLINE void store_quads_as_bytes(uint8_t *target, size_t step, ints values) {
    store_u8(target, values);
}

#include "engine/kernels/vector/short.inc"

bool neon_choose_short(struct kernel *kernel, const struct stage *stage) {
    return choose_short(kernel, stage);
}

bool neon_choose_short_fused(struct kernel *kernel, const struct stage *stage) {
    return choose_short_fused(kernel, stage);
}
