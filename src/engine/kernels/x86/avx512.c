/* AVX-512 of any kind; only the byte permute needs VBMI. The 8-bit rules have files of their own. */
#include <immintrin.h>

#define LEVEL "avx512"
#define VECTOR_BYTES 64
#define GATHER_BYTES 64
#define GATHER_WINDOW 128
#define GATHER_TARGET __attribute__((target("avx512vbmi")))
#include "engine/kernels/vector/types.h"

ALWAYS_INLINE ints load_u8(const uint8_t *address) {
    return (ints)_mm512_cvtepu8_epi32(_mm_loadu_si128((const void *)address));
}

ALWAYS_INLINE ints load_u16(const uint8_t *address) {
    return (ints)_mm512_cvtepu16_epi32(_mm256_loadu_si256((const void *)address));
}

ALWAYS_INLINE void store_u8(uint8_t *address, ints values) {
    _mm_storeu_si128((void *)address,
                     _mm512_cvtusepi32_epi8(_mm512_max_epi32((__m512i)values, _mm512_setzero_si512())));
}

ALWAYS_INLINE void store_u16(uint8_t *address, ints values) {
    _mm256_storeu_si256((void *)address,
                        _mm512_cvtusepi32_epi16(_mm512_max_epi32((__m512i)values, _mm512_setzero_si512())));
}

ALWAYS_INLINE ints round_half_even(floats values) {
    return (ints)_mm512_cvtps_epi32(values);
}

ALWAYS_INLINE floats fused_f32(floats a, floats b, floats c) {
    return _mm512_fmadd_ps(a, b, c);
}

ALWAYS_INLINE doubles fused_f64(doubles a, doubles b, doubles c) {
    return _mm512_fmadd_pd(a, b, c);
}

ALWAYS_INLINE doubles ints_to_doubles(ints values) {
    return _mm512_cvtepi32_pd(_mm512_castsi512_si256((__m512i)values));
}

ALWAYS_INLINE doubles floats_to_doubles(floats values) {
    return _mm512_cvtps_pd(_mm512_castps512_ps256(values));
}

ALWAYS_INLINE ints doubles_to_ints(doubles values) {
    return (ints)_mm512_zextsi256_si512(_mm512_cvttpd_epi32(values));
}

ALWAYS_INLINE floats doubles_to_floats(doubles values) {
    return _mm512_zextps256_ps512(_mm512_cvtpd_ps(values));
}

ALWAYS_INLINE floats permute_floats(floats low, floats high, ints indices) {
    return _mm512_permutex2var_ps(low, (__m512i)indices, high);
}

ALWAYS_INLINE floats join_quads(const float_quad *quads) {
    const __m512 half = _mm512_insertf32x4(_mm512_castps128_ps512(quads[0]), quads[1], 1);
    return _mm512_insertf32x4(_mm512_insertf32x4(half, quads[2], 2), quads[3], 3);
}

ALWAYS_INLINE void split_quads(floats values, float_quad *quads) {
    quads[0] = _mm512_castps512_ps128(values);
    quads[1] = _mm512_extractf32x4_ps(values, 1);
    quads[2] = _mm512_extractf32x4_ps(values, 2);
    quads[3] = _mm512_extractf32x4_ps(values, 3);
}

/* Transposes the 128-bit quarters of the four vectors that lie `gap` apart in `from`. */
ALWAYS_INLINE void transpose_quarters(const __m512 *from, floats *to, size_t gap) {
    const __m512 even[2] = {_mm512_shuffle_f32x4(from[0], from[gap], 0x88),
                            _mm512_shuffle_f32x4(from[2 * gap], from[3 * gap], 0x88)};
    const __m512 odd[2] = {_mm512_shuffle_f32x4(from[0], from[gap], 0xdd),
                           _mm512_shuffle_f32x4(from[2 * gap], from[3 * gap], 0xdd)};
    to[0] = _mm512_shuffle_f32x4(even[0], even[1], 0x88);
    to[gap] = _mm512_shuffle_f32x4(odd[0], odd[1], 0x88);
    to[2 * gap] = _mm512_shuffle_f32x4(even[0], even[1], 0xdd);
    to[3 * gap] = _mm512_shuffle_f32x4(odd[0], odd[1], 0xdd);
}

ALWAYS_INLINE void transpose_f32(floats *square) {
    __m512 pairs[16], quads[16];
    UNROLLED
    for (int i = 0; i < 16; i += 2) {
        pairs[i] = _mm512_unpacklo_ps(square[i], square[i + 1]);
        pairs[i + 1] = _mm512_unpackhi_ps(square[i], square[i + 1]);
    }
    UNROLLED
    for (int i = 0; i < 16; i += 2) {
        const int from = i / 4 * 4 + i % 4 / 2;
        quads[i] = _mm512_shuffle_ps(pairs[from], pairs[from + 2], 0x44);
        quads[i + 1] = _mm512_shuffle_ps(pairs[from], pairs[from + 2], 0xee);
    }
    UNROLLED
    for (int i = 0; i < 4; i++)
        transpose_quarters(quads + i, square + i, 4);
}

ALWAYS_INLINE void transpose_f64(doubles *square) {
    __m512 pairs[8];
    floats result[8];
    UNROLLED
    for (int i = 0; i < 8; i += 2) {
        pairs[i] = (__m512)_mm512_unpacklo_pd(square[i], square[i + 1]);
        pairs[i + 1] = (__m512)_mm512_unpackhi_pd(square[i], square[i + 1]);
    }
    transpose_quarters(pairs, result, 2);
    transpose_quarters(pairs + 1, result + 1, 2);
    UNROLLED
    for (int i = 0; i < 8; i++)
        square[i] = (doubles)result[i];
}

ALWAYS_INLINE GATHER_TARGET void permute_bytes(uint8_t *target, const uint8_t *source,
                                               const uint8_t *indices) {
    _mm512_storeu_si512(target,
                        _mm512_permutex2var_epi8(_mm512_loadu_si512(source), _mm512_loadu_si512(indices),
                                                 _mm512_loadu_si512(source + 64)));
}

#include "engine/kernels/vector/kernels.inc"

bool avx512_choose(struct kernel *kernel, const struct stage *stage) {
    return choose_vector_kernel(kernel, stage, false);
}

bool avx512_choose_with_vbmi(struct kernel *kernel, const struct stage *stage) {
    return choose_vector_kernel(kernel, stage, true);
}
