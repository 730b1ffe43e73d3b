/* The functions of vector/types.h for AVX2 with FMA. */
#ifndef ENGINE_KERNELS_X86_AVX2_H
#define ENGINE_KERNELS_X86_AVX2_H

#include <immintrin.h>

#define LEVEL "avx2"
#define VECTOR_BYTES 32
#define GATHER_BYTES 16
#define GATHER_WINDOW 16
#include "engine/kernels/vector/types.h"

ALWAYS_INLINE __m128i load_part(const void *address) {
    return _mm_loadu_si128(address);
}

ALWAYS_INLINE ints load_u8(const uint8_t *address) {
    return (ints)_mm256_cvtepu8_epi32(_mm_loadu_si64(address));
}

ALWAYS_INLINE ints load_u16(const uint8_t *address) {
    return (ints)_mm256_cvtepu16_epi32(load_part(address));
}

ALWAYS_INLINE void store_u8(uint8_t *address, ints values) {
    __m128i words = _mm_packs_epi32(_mm256_castsi256_si128((__m256i)values),
                                    _mm256_extracti128_si256((__m256i)values, 1));
    _mm_storeu_si64(address, _mm_packus_epi16(words, words));
}

ALWAYS_INLINE void store_u16(uint8_t *address, ints values) {
    _mm_storeu_si128((void *)address, _mm_packus_epi32(_mm256_castsi256_si128((__m256i)values),
                                                       _mm256_extracti128_si256((__m256i)values, 1)));
}

ALWAYS_INLINE ints round_half_even(floats values) {
    return (ints)_mm256_cvtps_epi32(values);
}

ALWAYS_INLINE floats fused_f32(floats a, floats b, floats c) {
    return _mm256_fmadd_ps(a, b, c);
}

ALWAYS_INLINE doubles fused_f64(doubles a, doubles b, doubles c) {
    return _mm256_fmadd_pd(a, b, c);
}

ALWAYS_INLINE doubles ints_to_doubles(ints values) {
    return _mm256_cvtepi32_pd(_mm256_castsi256_si128((__m256i)values));
}

ALWAYS_INLINE doubles floats_to_doubles(floats values) {
    return _mm256_cvtps_pd(_mm256_castps256_ps128(values));
}

ALWAYS_INLINE ints doubles_to_ints(doubles values) {
    return (ints)_mm256_zextsi128_si256(_mm256_cvttpd_epi32(values));
}

ALWAYS_INLINE floats doubles_to_floats(doubles values) {
    return _mm256_zextps128_ps256(_mm256_cvtpd_ps(values));
}

ALWAYS_INLINE floats permute_floats(floats low, floats high, ints indices) {
    return _mm256_blendv_ps(_mm256_permutevar8x32_ps(low, (__m256i)indices),
                            _mm256_permutevar8x32_ps(high, (__m256i)indices), (__m256)(indices << 28));
}

ALWAYS_INLINE floats join_quads(const float_quad *quads) {
    return _mm256_set_m128(quads[1], quads[0]);
}

ALWAYS_INLINE void split_quads(floats values, float_quad *quads) {
    quads[0] = _mm256_castps256_ps128(values);
    quads[1] = _mm256_extractf128_ps(values, 1);
}

ALWAYS_INLINE void transpose_f32(floats *square) {
    __m256 pairs[8], quads[8];
    UNROLLED
    for (int i = 0; i < 8; i += 2) {
        pairs[i] = _mm256_unpacklo_ps(square[i], square[i + 1]);
        pairs[i + 1] = _mm256_unpackhi_ps(square[i], square[i + 1]);
    }
    UNROLLED
    for (int i = 0; i < 8; i += 2) {
        const int from = i / 4 * 4 + i % 4 / 2;
        quads[i] = _mm256_shuffle_ps(pairs[from], pairs[from + 2], 0x44);
        quads[i + 1] = _mm256_shuffle_ps(pairs[from], pairs[from + 2], 0xee);
    }
    UNROLLED
    for (int i = 0; i < 4; i++) {
        square[i] = _mm256_permute2f128_ps(quads[i], quads[i + 4], 0x20);
        square[i + 4] = _mm256_permute2f128_ps(quads[i], quads[i + 4], 0x31);
    }
}

ALWAYS_INLINE void transpose_f64(doubles *square) {
    const __m256d pairs[4] = {
        _mm256_unpacklo_pd(square[0], square[1]), _mm256_unpackhi_pd(square[0], square[1]),
        _mm256_unpacklo_pd(square[2], square[3]), _mm256_unpackhi_pd(square[2], square[3])};
    UNROLLED
    for (int i = 0; i < 2; i++) {
        square[i] = _mm256_permute2f128_pd(pairs[i], pairs[i + 2], 0x20);
        square[i + 2] = _mm256_permute2f128_pd(pairs[i], pairs[i + 2], 0x31);
    }
}

ALWAYS_INLINE void permute_bytes(uint8_t *target, const uint8_t *source, const uint8_t *indices) {
    _mm_storeu_si128((void *)target, _mm_shuffle_epi8(load_part(source), load_part(indices)));
}

#endif
