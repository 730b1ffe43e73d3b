/* The functions of vector/types.h for NEON. */
#ifndef ENGINE_KERNELS_ARM_NEON_H
#define ENGINE_KERNELS_ARM_NEON_H

#include <arm_neon.h>

#define LEVEL "neon"
#define VECTOR_BYTES 16
#define GATHER_BYTES 16
#define GATHER_WINDOW 32
#include "engine/kernels/vector/types.h"

ALWAYS_INLINE ints load_u8(const uint8_t *address) {
    return (ints)vmovl_u16(vget_low_u16(vmovl_u8(vld1_u8(address))));
}

ALWAYS_INLINE ints load_u16(const uint8_t *address) {
    return (ints)vmovl_u16(vreinterpret_u16_u8(vld1_u8(address)));
}

ALWAYS_INLINE void store_u8(uint8_t *address, ints values) {
    const uint16x4_t words = vqmovun_s32(values);
    WRITE_AS(uint32_t, address,
             vget_lane_u32(vreinterpret_u32_u8(vqmovn_u16(vcombine_u16(words, words))), 0));
}

ALWAYS_INLINE void store_u16(uint8_t *address, ints values) {
    vst1_u8(address, vreinterpret_u8_u16(vqmovun_s32(values)));
}

ALWAYS_INLINE ints round_half_even(floats values) {
    return vcvtnq_s32_f32(values);
}

ALWAYS_INLINE floats fused_f32(floats a, floats b, floats c) {
    return vfmaq_f32(c, a, b);
}

ALWAYS_INLINE doubles fused_f64(doubles a, doubles b, doubles c) {
    return vfmaq_f64(c, a, b);
}

ALWAYS_INLINE doubles ints_to_doubles(ints values) {
    return vcvtq_f64_s64(vmovl_s32(vget_low_s32(values)));
}

ALWAYS_INLINE doubles floats_to_doubles(floats values) {
    return vcvt_f64_f32(vget_low_f32(values));
}

ALWAYS_INLINE ints doubles_to_ints(doubles values) {
    return vcombine_s32(vmovn_s64(vcvtq_s64_f64(values)), vdup_n_s32(0));
}

ALWAYS_INLINE floats doubles_to_floats(doubles values) {
    return vcombine_f32(vcvt_f32_f64(values), vdup_n_f32(0));
}

ALWAYS_INLINE floats permute_floats(floats low, floats high, ints indices) {
    return (floats)vqtbl2q_u8((uint8x16x2_t){{(uint8x16_t)low, (uint8x16_t)high}},
                              (uint8x16_t)(indices * 0x04040404 + 0x03020100));
}

ALWAYS_INLINE floats join_quads(const float_quad *quads) {
    return *quads;
}

ALWAYS_INLINE void split_quads(floats values, float_quad *quads) {
    *quads = values;
}

ALWAYS_INLINE void transpose_f32(floats *square) {
    const float32x4x2_t even = vzipq_f32(square[0], square[2]), odd = vzipq_f32(square[1], square[3]);
    UNROLLED
    for (size_t half = 0; half < 2; half++) {
        square[2 * half] = vzip1q_f32(even.val[half], odd.val[half]);
        square[2 * half + 1] = vzip2q_f32(even.val[half], odd.val[half]);
    }
}

ALWAYS_INLINE void transpose_f64(doubles *square) {
    const doubles first = vzip1q_f64(square[0], square[1]);
    square[1] = vzip2q_f64(square[0], square[1]);
    square[0] = first;
}

ALWAYS_INLINE void permute_bytes(uint8_t *target, const uint8_t *source, const uint8_t *indices) {
    vst1q_u8(target, vqtbl2q_u8(vld1q_u8_x2(source), vld1q_u8(indices)));
}

#endif
