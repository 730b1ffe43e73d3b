/* Short filters in binary32, with AVX2. */
#include "engine/kernels/x86/avx2.h"

ALWAYS_INLINE ints shuffle_bytes(ints bytes, ints indices) {
    return (ints)_mm256_shuffle_epi8((__m256i)bytes, (__m256i)indices);
}

ALWAYS_INLINE floats spread_lane(floats values, int lane) {
    return lane == 0   ? _mm256_shuffle_ps(values, values, 0x00)
           : lane == 1 ? _mm256_shuffle_ps(values, values, 0x55)
           : lane == 2 ? _mm256_shuffle_ps(values, values, 0xaa)
                       : _mm256_shuffle_ps(values, values, 0xff);
}

ALWAYS_INLINE floats spread_lane_by_threes(floats values, int lane) {
    return _mm256_permutevar8x32_ps(values, (__m256i)((ints){0, 0, 0, 4, 4, 4, 4, 4} + lane));
}

ALWAYS_INLINE floats drop_first_lane(floats values) {
    return _mm256_shuffle_ps(values, values, 0xf9);
}

ALWAYS_INLINE bool any_lane(ints mask) {
    return _mm256_movemask_ps((__m256)mask);
}

/* The minimum lets a NaN through, which becomes the least integer, as a very low value does. */
ALWAYS_INLINE ints round_for_bytes(floats values, bool to_even) {
    values = _mm256_min_ps(_mm256_set1_ps(255), values);
    return (ints)(to_even ? _mm256_cvtps_epi32(values) : _mm256_cvttps_epi32(values));
}

ALWAYS_INLINE ints narrow_to_bytes(const ints values[4]) {
    const __m256i bytes = _mm256_packus_epi16(_mm256_packs_epi32((__m256i)values[0], (__m256i)values[1]),
                                              _mm256_packs_epi32((__m256i)values[2], (__m256i)values[3]));
    return (ints)_mm256_permutevar8x32_epi32(bytes, _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7));
}

ALWAYS_INLINE void store_quads_as_bytes(uint8_t *target, size_t step, ints values) {
    const __m128i words = _mm_packs_epi32(_mm256_castsi256_si128((__m256i)values),
                                          _mm256_extracti128_si256((__m256i)values, 1));
    const __m128i bytes = _mm_packus_epi16(words, words);
    WRITE_AS(int32_t, target, _mm_cvtsi128_si32(bytes));
    WRITE_AS(int32_t, target + step, _mm_extract_epi32(bytes, 1));
}

#include "engine/kernels/vector/short.inc"

bool avx2_choose_short(struct kernel *kernel, const struct stage *stage) {
    return choose_short(kernel, stage);
}

bool avx2_choose_short_fused(struct kernel *kernel, const struct stage *stage) {
    return choose_short_fused(kernel, stage);
}
