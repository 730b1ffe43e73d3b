/* The 8-bit rules with VNNI, which multiplies four unsigned bytes by four signed ones and adds them to a
 * lane.
 *
 * A weight is split exactly into up to three signed digits of base 256. Each digit gets a sum of its own, and
 * shifts put the sums together. Zero bits at the bottom of all the weights of a row or block are left out
 * first, so that 16-bit tables and power-of-two ratios need fewer digits. */
#ifndef ENGINE_KERNELS_X86_AVX512_BYTES_H
#define ENGINE_KERNELS_X86_AVX512_BYTES_H

#include <immintrin.h>
#include <stdlib.h>

#include "engine/kernels/choosers.h"

enum { MAX_DIGITS = 3 };

struct digit_form {
    int32_t digits;  /* more than MAX_DIGITS if the weights do not fit */
    int32_t dropped; /* zero bits */
};

/* Of `count` weights, a multiple of 4. */
static inline struct digit_form digit_form_of(const struct pass *pass, const int32_t *weights, size_t count) {
    __m512i bits = _mm512_setzero_si512(), sizes = bits;
    for (size_t at = 0; at < count; at += 16) {
        const __m512i some = _mm512_maskz_loadu_epi32(
            (__mmask16)(count - at < 16 ? (1U << (count - at)) - 1 : ~0U), weights + at);
        bits = _mm512_or_si512(bits, some);
        sizes = _mm512_max_epu32(sizes, _mm512_abs_epi32(some));
    }
    /* One fractional bit stays, to hold the half that rounds. */
    const int32_t dropped = __builtin_ctz((unsigned)_mm512_reduce_or_epi32(bits) |
                                          1U << (pass->rule == RULE_FIXED ? pass->shift - 1 : 0));
    const uint32_t size = _mm512_reduce_max_epu32(sizes) >> dropped;
    return (struct digit_form){size <= 0x7f ? 1 : size <= 0x7f7f ? 2 : size <= 0x7f7f7f ? 3 : 4, dropped};
}

/* Each 128-bit quarter goes from four weights to the four bytes of digit 0, of digit 1 and of digit 2. Adding
 * 128 to a digit makes it an ordinary byte of the number, and flipping its top bit takes the 128 away again.
 */
static inline __m512i split_into_digits(__m512i weights, int32_t dropped) {
    const __m512i bias = _mm512_set1_epi32(0x808080);
    const __m512i digits =
        _mm512_xor_si512(_mm512_add_epi32(_mm512_sra_epi32(weights, _mm_cvtsi32_si128(dropped)), bias), bias);
    return _mm512_shuffle_epi8(digits, _mm512_set4_epi32(-1, 0x0e0a0602, 0x0d090501, 0x0c080400));
}

/* As the intrinsic, but GCC copies the sum to another register and back around that in loops. */
ALWAYS_INLINE __m512i add_dot_products(__m512i sum, __m512i pixels, __m512i digits) {
    __asm__("vpdpbusd %2, %1, %0" : "+v"(sum) : "v"(pixels), "v"(digits));
    return sum;
}

ALWAYS_INLINE __m512i join_digits(const __m512i *sums, int digits) {
    __m512i total = sums[0];
    UNROLLED
    for (int digit = 1; digit < digits; digit++)
        total = _mm512_add_epi32(total, _mm512_slli_epi32(sums[digit], 8 * (unsigned)digit));
    return total;
}

/* In each quarter: four bytes from each of the four sums in turn. */
ALWAYS_INLINE __m512i shift_to_bytes(const __m512i sums[4], __m512i shift) {
    return _mm512_packus_epi16(
        _mm512_packs_epi32(_mm512_srav_epi32(sums[0], shift), _mm512_srav_epi32(sums[1], shift)),
        _mm512_packs_epi32(_mm512_srav_epi32(sums[2], shift), _mm512_srav_epi32(sums[3], shift)));
}

/* A short filter holds all its taps in registers. */
enum { MAX_HELD_GROUPS = 3 };

static inline bool can_hold(int32_t groups, int32_t digits, int32_t shift) {
    return groups <= MAX_HELD_GROUPS && shift >= 8 * (digits - 1) && shift < 24;
}

/* The same bytes as shift_to_bytes() gives, with fewer steps: one sum takes the digits from the lowest up and
 * sheds 8 bits between them, which rounds down just as one shift at the end would. After three digits it fits
 * 16 bits. `weights` has `digits` vectors for each group. */
ALWAYS_INLINE __m512i held_taps_to_bytes(__m512i taps[][4], const __m512i *weights, int groups, int digits,
                                         int32_t shift) {
    const __m512i half = _mm512_set1_epi32(1 << (shift - 1));
    __m512i sums[4] = {half, half, half, half};
    UNROLLED
    for (int digit = 0; digit < digits; digit++) {
        UNROLLED
        for (int v = 0; v < 4; v++) {
            sums[v] = digit ? _mm512_srai_epi32(sums[v], 8) : sums[v];
            UNROLLED
            for (int group = 0; group < groups; group++)
                sums[v] = add_dot_products(sums[v], taps[group][v], weights[group * digits + digit]);
        }
    }
    if (digits < 3)
        return shift_to_bytes(sums, _mm512_set1_epi32(shift - 8 * (digits - 1)));
    const __m512i rest = _mm512_set1_epi16((int16_t)(shift - 16));
    return _mm512_packus_epi16(_mm512_srav_epi16(_mm512_packs_epi32(sums[0], sums[1]), rest),
                               _mm512_srav_epi16(_mm512_packs_epi32(sums[2], sums[3]), rest));
}

#endif
