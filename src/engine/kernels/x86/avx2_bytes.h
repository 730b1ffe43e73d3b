/* What the 8-bit kernels on 256-bit vectors share. In a strip, the low half of a vector has rows 0 to 3, one
 * in each 32-bit lane, and the high half has rows 4 to 7. */
#ifndef ENGINE_KERNELS_X86_AVX2_BYTES_H
#define ENGINE_KERNELS_X86_AVX2_BYTES_H

#include <immintrin.h>
#include <stdlib.h>

#include "engine/kernels/tiles.h"

enum { STRIP_ROWS = 8 };

ALWAYS_INLINE __m256i load_vector(const void *address) {
    return _mm256_loadu_si256(address);
}

/* Keeps GCC from loading a value again for each use, and from reordering a sum until it runs out of
 * registers. */
ALWAYS_INLINE __m256i in_register(__m256i value) {
    __asm__("" : "+x"(value));
    return value;
}

ALWAYS_INLINE __m256i load_halves(const void *low, const void *high) {
    return _mm256_inserti128_si256(_mm256_castsi128_si256(_mm_loadu_si128(low)), _mm_loadu_si128(high), 1);
}

ALWAYS_INLINE __m256i in_both_halves(const void *address) {
    return _mm256_broadcastsi128_si256(_mm_loadu_si128(address));
}

/* Of 32-bit lanes, in each half. */
ALWAYS_INLINE void transpose_lanes(__m256i square[4]) {
    const __m256i low[2] = {_mm256_unpacklo_epi32(square[0], square[1]),
                            _mm256_unpacklo_epi32(square[2], square[3])};
    const __m256i high[2] = {_mm256_unpackhi_epi32(square[0], square[1]),
                             _mm256_unpackhi_epi32(square[2], square[3])};
    square[0] = _mm256_unpacklo_epi64(low[0], low[1]);
    square[1] = _mm256_unpackhi_epi64(low[0], low[1]);
    square[2] = _mm256_unpacklo_epi64(high[0], high[1]);
    square[3] = _mm256_unpackhi_epi64(high[0], high[1]);
}

/* Sixteen bytes of each row of a strip from `at`, rearranged by `order`. Vector i gets their lane i. */
ALWAYS_INLINE void read_strip(const uint8_t *const *rows, size_t at, __m256i order, __m256i lanes[4]) {
    UNROLLED
    for (int row = 0; row < 4; row++)
        lanes[row] = _mm256_shuffle_epi8(load_halves(rows[row] + at, rows[row + 4] + at), order);
    transpose_lanes(lanes);
}

ALWAYS_INLINE void write_strip(uint8_t *const *rows, size_t at, __m256i lanes[4]) {
    transpose_lanes(lanes);
    UNROLLED
    for (int row = 0; row < 4; row++) {
        _mm_storeu_si128((void *)(rows[row] + at), _mm256_castsi256_si128(lanes[row]));
        _mm_storeu_si128((void *)(rows[row + 4] + at), _mm256_extracti128_si256(lanes[row], 1));
    }
}

/* In each half: four bytes from each of the four sums in turn. */
ALWAYS_INLINE __m256i shift_to_bytes(const __m256i sums[4], __m256i shift) {
    return _mm256_packus_epi16(
        _mm256_packs_epi32(_mm256_srav_epi32(sums[0], shift), _mm256_srav_epi32(sums[1], shift)),
        _mm256_packs_epi32(_mm256_srav_epi32(sums[2], shift), _mm256_srav_epi32(sums[3], shift)));
}

/* Stores a tile's totals, which hold the half that rounds them already. It spills. */
static inline void write_totals(const struct stage *stage, const struct tile *tile, const __m256i *totals,
                                uint8_t *const *given) {
    const size_t channels = (size_t)stage->out.channels, first = (size_t)tile->first_output * channels,
                 end = first + (size_t)tile->outputs * channels;
    uint8_t *rows[STRIP_ROWS];
    memcpy(rows, given, sizeof rows);
    if (stage->x.rule == RULE_FIXED_WIDE) {
        for (size_t at = first; at < end; at += 4, totals += 4)
            write_strip(rows, at * sizeof(int32_t), (__m256i[]){totals[0], totals[1], totals[2], totals[3]});
        return;
    }
    const __m256i shift = _mm256_set1_epi32(stage->x.shift),
                  by_row =
                      in_both_halves((const uint8_t[]){0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15});
    for (size_t at = first; at < end; at += 16) {
        __m256i lanes[4];
        UNROLLED
        for (int lane = 0; lane < 4; lane++, totals += 4)
            lanes[lane] = _mm256_shuffle_epi8(shift_to_bytes(totals, shift), by_row);
        write_strip(rows, at, lanes);
    }
}

/* Weights `tap` to `tap` + 7 of an output, with zeros before the first and after the last. */
ALWAYS_INLINE __m256i load_weights(const struct axis *axis, int32_t output, int32_t tap) {
    const __m256i taps = _mm256_add_epi32(_mm256_set1_epi32(tap), _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7));
    const __m256i inside =
        _mm256_cmpeq_epi32(taps, _mm256_min_epu32(taps, _mm256_set1_epi32(axis->count[output] - 1)));
    return _mm256_maskload_epi32(AXIS_WEIGHTS(const int32_t, axis, output) + tap, inside);
}

/* Each weight as high * 2^16 + low, both signed, in the two halves of its lane. */
ALWAYS_INLINE __m256i split_weights(__m256i weights) {
    const __m256i bias = _mm256_set1_epi32(0x8000);
    return _mm256_xor_si256(_mm256_add_epi32(weights, bias), bias);
}

#endif
