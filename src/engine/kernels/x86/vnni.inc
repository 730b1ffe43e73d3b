/* vector/byte_dots.inc on 256-bit vectors. The file that includes this defines LEVEL, and VPDPBUSD as the
 * instruction in its own encoding. */
#include "engine/kernels/x86/avx2_bytes.h"

#define VECTOR_BYTES 32
#define PIXEL_BIAS 0
/* Up to four taps leave a group half empty as often as not, and then plain multiplies take no more steps. */
#define LEAST_DOT_TAPS 5
typedef int32_t ints __attribute__((vector_size(VECTOR_BYTES)));

/* As the intrinsic, but GCC copies the sum to another register and back around that in loops. */
ALWAYS_INLINE ints add_dots(ints sums, ints pixels, ints digits) {
    __asm__(VPDPBUSD " %2, %1, %0" : "+x"(sums) : "x"(pixels), "x"(digits));
    return sums;
}

ALWAYS_INLINE void read_quads(const uint8_t *const *rows, size_t at, const uint8_t *order, ints quads[4]) {
    read_strip(rows, at, in_both_halves(order), (__m256i *)quads);
}

ALWAYS_INLINE void interleave_rows(const uint8_t *const *rows, size_t at, ints quads[4]) {
    const __m256i a = load_vector(rows[0] + at), b = load_vector(rows[1] + at), c = load_vector(rows[2] + at),
                  d = load_vector(rows[3] + at);
    const __m256i low[2] = {_mm256_unpacklo_epi8(a, b), _mm256_unpacklo_epi8(c, d)};
    const __m256i high[2] = {_mm256_unpackhi_epi8(a, b), _mm256_unpackhi_epi8(c, d)};
    quads[0] = (ints)_mm256_unpacklo_epi16(low[0], low[1]);
    quads[1] = (ints)_mm256_unpackhi_epi16(low[0], low[1]);
    quads[2] = (ints)_mm256_unpacklo_epi16(high[0], high[1]);
    quads[3] = (ints)_mm256_unpackhi_epi16(high[0], high[1]);
}

ALWAYS_INLINE ints narrow_rows(const ints sums[4], int32_t shift) {
    return (ints)shift_to_bytes((const __m256i *)sums, _mm256_set1_epi32(shift));
}

ALWAYS_INLINE void write_quads(const struct stage *stage, const struct tile *tile, const ints *totals,
                               uint8_t *const *rows) {
    write_totals(stage, tile, (const __m256i *)totals, rows);
}

#include "engine/kernels/vector/byte_dots.inc"
