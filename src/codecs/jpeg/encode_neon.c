#include "codecs/jpeg/kernels.h"

#ifdef __aarch64__
#include "codecs/jpeg/neon.h"

static void convert(const uint8_t *rgb, size_t pixels, int16_t *luma, int16_t *blue, int16_t *red) {
    int16_t *const rows[COMPONENTS] = {luma, blue, red};
    for (size_t x = 0; x < pixels; x += 8) {
        const uint8x8x3_t bytes = vld3_u8(rgb + 3 * x);
        UNROLLED
        for (int component = 0; component < COMPONENTS; component++) {
            const int32_t *weights = ycbcr_weights[component];
            int32x4_t sums[2] = {vdupq_n_s32(weights[2]), vdupq_n_s32(weights[2])};
            add_weighted(sums, false, vreinterpretq_s16_u16(vsubl_u8(bytes.val[1], bytes.val[0])),
                         (int16_t)weights[0]);
            add_weighted(sums, false, vreinterpretq_s16_u16(vsubl_u8(bytes.val[1], bytes.val[2])),
                         (int16_t)weights[1]);
            int16x8_t samples = vuzp2q_s16(vreinterpretq_s16_s32(sums[0]), vreinterpretq_s16_s32(sums[1]));
            if (!component)
                samples = vaddq_s16(samples, vreinterpretq_s16_u16(vsubl_u8(bytes.val[1], vdup_n_u8(128))));
            vst1q_s16(rows[component] + x, samples);
        }
    }
}

static void halve(const int16_t *upper, const int16_t *lower, const int16_t *roundings, size_t count,
                  int16_t *halved) {
    const int16x8_t rounding = vzip1q_s16(vdupq_n_s16(roundings[0]), vdupq_n_s16(roundings[1]));
    for (size_t x = 0; x < count; x += 8) {
        const int16x8_t sums =
            vpaddq_s16(vaddq_s16(vld1q_s16(upper + 2 * x), vld1q_s16(lower + 2 * x)),
                       vaddq_s16(vld1q_s16(upper + 2 * x + 8), vld1q_s16(lower + 2 * x + 8)));
        vst1q_s16(halved + x, vshrq_n_s16(vaddq_s16(sums, rounding), 2));
    }
}

/* Transposes, and transforms across the lines. */
ALWAYS_INLINE void forward_pass(int16x8_t *lines, bool is_first) {
    int16x8_t sums[4], differences[4], folded[2][2];
    transpose(lines);
    UNROLLED
    for (int sample = 0; sample < 4; sample++) {
        sums[sample] = vaddq_s16(lines[sample], lines[7 - sample]);
        differences[sample] = vsubq_s16(lines[sample], lines[7 - sample]);
    }
    UNROLLED
    for (int sample = 0; sample < 2; sample++) {
        folded[0][sample] = vaddq_s16(sums[sample], sums[3 - sample]);
        folded[1][sample] = vsubq_s16(sums[sample], sums[3 - sample]);
    }
    UNROLLED
    for (int frequency = 0; frequency < BLOCK_SIDE; frequency++) {
        const int16x8_t *terms = frequency % 2 ? differences : folded[frequency / 2 % 2];
        int32x4_t total[2];
        UNROLLED
        for (int sample = 0; sample < 2 << frequency % 2; sample++)
            add_weighted(total, !sample, terms[sample], dct_weights[frequency][sample]);
        lines[frequency] = is_first ? vcombine_s16(vrshrn_n_s32(total[0], FORWARD_ROW_BITS),
                                                   vrshrn_n_s32(total[1], FORWARD_ROW_BITS))
                                    : vcombine_s16(vrshrn_n_s32(total[0], FORWARD_COLUMN_BITS),
                                                   vrshrn_n_s32(total[1], FORWARD_COLUMN_BITS));
    }
}

ALWAYS_INLINE uint16x8_t multiply_high(uint16x8_t first, const uint16_t *second) {
    const uint16x8_t factors = vld1q_u16(second);
    return vuzp2q_u16(vreinterpretq_u16_u32(vmull_u16(vget_low_u16(first), vget_low_u16(factors))),
                      vreinterpretq_u16_u32(vmull_high_u16(first, factors)));
}

ALWAYS_INLINE void quantize(const int16x8_t *rows, const struct divisors *divisors,
                            struct coded_block *block) {
    block->nonzeros = 0;
    UNROLLED
    for (int line = 0; line < BLOCK_SIDE; line++) {
        const int16x8_t coefficients = pick(rows, zigzag_order + 8 * line);
        const uint16x8_t rounded = vaddq_u16(vreinterpretq_u16_s16(vabsq_s16(coefficients)),
                                             vld1q_u16(divisors->halves[line])),
                         magnitudes = multiply_high(multiply_high(rounded, divisors->reciprocals[line]),
                                                    divisors->scales[line]);
        const int16x8_t positive = vreinterpretq_s16_u16(magnitudes),
                        values = vbslq_s16(vcltzq_s16(coefficients), vnegq_s16(positive), positive);
        const uint8x8_t kinds =
            vmovn_u16(vmlaq_n_u16(vandq_u16(vcltzq_s16(values), vdupq_n_u16(KIND_NEGATIVE)),
                                  vsubq_u16(vdupq_n_u16(16), vclzq_u16(magnitudes)), KIND_BY_SIZE));
        vst1q_s16(block->values + 8 * line, values);
        vst1_u8(block->kinds + 8 * line, kinds);
        block->nonzeros |= (uint64_t)vaddv_u8(vand_u8(vtst_u8(kinds, kinds), vcreate_u8(0x8040201008040201)))
                           << 8 * line;
    }
}

static void forward_dct(const int16_t *samples, size_t pairs, const struct divisors *divisors,
                        struct coded_block *blocks) {
    for (size_t index = 0; index < 2 * pairs; index++) {
        int16x8_t lines[BLOCK_SIDE];
        UNROLLED
        for (size_t y = 0; y < BLOCK_SIDE; y++)
            lines[y] = vld1q_s16(samples + y * TILE_PIXELS + index * BLOCK_SIDE);
        forward_pass(lines, true);
        forward_pass(lines, false);
        quantize(lines, divisors, blocks + index);
    }
}

const struct encoding_kernels encoding_neon = {convert, halve, forward_dct, blocks_write};
#endif
