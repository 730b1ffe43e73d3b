/* What the AVX2 kernels of JPEG share. Each half of a vector works on a block of its own. */
#ifndef CODECS_JPEG_AVX2_H
#define CODECS_JPEG_AVX2_H

#include <immintrin.h>

#include "codecs/jpeg/kernels.h"

ALWAYS_INLINE __m256i load(const void *bytes) {
    return _mm256_loadu_si256(bytes);
}

ALWAYS_INLINE __m256i load_halves(const void *low, const void *high) {
    return _mm256_loadu2_m128i(high, low);
}

/* Of each pair of 16-bit values: the first times `first`, plus the second times `second`. */
ALWAYS_INLINE __m256i weigh(__m256i pairs, int first, int second) {
    return _mm256_madd_epi16(pairs, _mm256_set1_epi32((int)((unsigned)second << 16 | (uint16_t)first)));
}

#define BOTH_HALVES(...) _mm256_setr_epi8(__VA_ARGS__, __VA_ARGS__)

/* Of the 32-bit values of two vectors, the even or the odd ones. */
#define ALTERNATE(first, second, order)                                                                      \
    _mm256_castps_si256(_mm256_shuffle_ps(_mm256_castsi256_ps(first), _mm256_castsi256_ps(second), order))
enum { EVEN_ONES = 0x88, ODD_ONES = 0xdd };

/* Picks eight of the 64 values in eight vectors. With constant `places`, only the shuffles that matter stay.
 */
ALWAYS_INLINE __m256i pick(const __m256i *vectors, const int places[8]) {
    __m256i picked = _mm256_setzero_si256();
    UNROLLED
    for (int vector = 0; vector < 8; vector++) {
#define HAS(index) (places[index] / 8 == vector)
#define BYTES(index) (short)(HAS(index) ? places[index] % 8 * 0x202 + 0x100 : -1)
#define ALL_BYTES BYTES(0), BYTES(1), BYTES(2), BYTES(3), BYTES(4), BYTES(5), BYTES(6), BYTES(7)
        if (HAS(0) || HAS(1) || HAS(2) || HAS(3) || HAS(4) || HAS(5) || HAS(6) || HAS(7))
            picked |= _mm256_shuffle_epi8(vectors[vector], _mm256_setr_epi16(ALL_BYTES, ALL_BYTES));
#undef ALL_BYTES
#undef BYTES
#undef HAS
    }
    return picked;
}

#endif
