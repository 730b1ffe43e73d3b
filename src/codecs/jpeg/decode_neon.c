#include "codecs/jpeg/kernels.h"

#ifdef __aarch64__
#include "codecs/jpeg/neon.h"

/* One pass over eight columns or rows. The sums are not rounded yet, and come four at a time. */
ALWAYS_INLINE void inverse_pass(const int16x8_t *frequencies, int32x4_t (*sums)[2]) {
    UNROLLED
    for (int sample = 0; sample < 4; sample++) {
        int32x4_t parts[2][2];
        UNROLLED
        for (int frequency = 0; frequency < BLOCK_SIDE; frequency++)
            add_weighted(parts[frequency % 2], frequency < 2, frequencies[frequency],
                         dct_weights[frequency][sample]);
        UNROLLED
        for (int half = 0; half < 2; half++) {
            sums[sample][half] = vaddq_s32(parts[0][half], parts[1][half]);
            sums[7 - sample][half] = vsubq_s32(parts[0][half], parts[1][half]);
        }
    }
}

/* Returns the bits of the magnitudes between the passes. */
ALWAYS_INLINE int16x8_t inverse_block(const int16_t *block, const uint16_t *quantizers, uint8_t *samples,
                                      size_t stride) {
    int16x8_t zigzag[8], lines[8], excess = vdupq_n_s16(0);
    int32x4_t sums[8][2];
    UNROLLED
    for (int index = 0; index < 8; index++)
        zigzag[index] = vreinterpretq_s16_u16(
            vmulq_u16(vld1q_u16((const uint16_t *)block + 8 * index), vld1q_u16(quantizers + 8 * index)));
    UNROLLED
    for (int y = 0; y < 8; y++)
        lines[y] = pick(zigzag, zigzag_places[y]);
    inverse_pass(lines, sums);
    UNROLLED
    for (int y = 0; y < 8; y++) {
        lines[y] = vcombine_s16(vqrshrn_n_s32(sums[y][0], INVERSE_COLUMN_BITS),
                                vqrshrn_n_s32(sums[y][1], INVERSE_COLUMN_BITS));
        excess = vorrq_s16(excess, vabsq_s16(lines[y]));
    }
    transpose(lines);
    inverse_pass(lines, sums);
    /* A shift narrows by at most 16 bits, and the rounding is in the rest. */
    UNROLLED
    for (int x = 0; x < 8; x++)
        lines[x] = vcombine_s16(vshrn_n_s32(sums[x][0], 16), vshrn_n_s32(sums[x][1], 16));
    transpose(lines);
    UNROLLED
    for (size_t y = 0; y < 8; y++)
        vst1_u8(samples + y * stride,
                veor_u8(vreinterpret_u8_s8(vqrshrn_n_s16(lines[y], INVERSE_ROW_BITS - 16)), vdup_n_u8(128)));
    return excess;
}

static bool inverse_dct(const struct block_pairs *pairs) {
    int16x8_t excess = vdupq_n_s16(0);
    for (size_t index = 0; index < 2 * (size_t)pairs->count; index++) {
        const size_t side = index % 2, number = index / 2;
        excess = vorrq_s16(
            excess, inverse_block(pairs->blocks[side] + number * pairs->block_step, pairs->quantizers[side],
                                  pairs->samples[side] + number * pairs->sample_step, pairs->stride));
    }
    return vmaxvq_u16(vreinterpretq_u16_s16(excess)) <= INVERSE_LIMIT;
}

/* Eight pixels, with centred chroma. */
ALWAYS_INLINE uint8x8x3_t convert_eight(uint8x8_t luma, int16x8_t blue, int16x8_t red) {
    const int16x8_t wide = vreinterpretq_s16_u16(vmovl_u8(luma));
    int32x4_t green[2];
    add_weighted(green, true, blue, GREEN_BY_CB);
    add_weighted(green, false, red, GREEN_BY_CR);
    return (uint8x8x3_t){
        {vqmovun_s16(vaddq_s16(vaddq_s16(wide, red), vqrdmulhq_n_s16(red, RED_BY_CR))),
         vqmovun_s16(vaddq_s16(wide, vcombine_s16(vrshrn_n_s32(green[0], 15), vrshrn_n_s32(green[1], 15)))),
         vqmovun_s16(vaddq_s16(vaddq_s16(wide, blue), vqrdmulhq_n_s16(blue, BLUE_BY_CB)))}};
}

ALWAYS_INLINE int16x8_t load_centred(const uint8_t *samples) {
    return vreinterpretq_s16_u16(vsubl_u8(vld1_u8(samples), vdup_n_u8(128)));
}

static void convert_full(const struct ycbcr_row *given, size_t pixels, uint8_t *rgb) {
    const struct ycbcr_row row = *given;
    for (size_t x = 0; x < pixels; x += 8)
        vst3_u8(rgb + 3 * x, convert_eight(vld1_u8(row.luma + x), load_centred(row.near[0] + x),
                                           load_centred(row.near[1] + x)));
}

ALWAYS_INLINE int16x8_t sum_rows(const uint8_t *near, const uint8_t *far) {
    return vreinterpretq_s16_u16(vmlal_u8(vmovl_u8(vld1_u8(far)), vld1_u8(near), vdup_n_u8(3)));
}

static void convert_halved(const struct ycbcr_row *given, size_t pixels, uint8_t *rgb) {
    const struct ycbcr_row row = *given;
    for (size_t x = 0; x < pixels; x += 16) {
        int16x8_t chroma[2][2];
        UNROLLED
        for (int index = 0; index < 2; index++) {
            const uint8_t *near = row.near[index] + x / 2, *far = row.far[index] + x / 2;
            const int16x8_t own = sum_rows(near, far);
            int16x8_t sides[2];
            UNROLLED
            for (int side = 0; side < 2; side++) {
                const int16x8_t sum = vmlaq_n_s16(sum_rows(near + 2 * side - 1, far + 2 * side - 1), own, 3);
                sides[side] =
                    vshrq_n_s16(vaddq_s16(sum, vdupq_n_s16((int16_t)(row.roundings[side] - 16 * 128))), 4);
            }
            chroma[index][0] = vzip1q_s16(sides[0], sides[1]);
            chroma[index][1] = vzip2q_s16(sides[0], sides[1]);
        }
        UNROLLED
        for (size_t half = 0; half < 2; half++)
            vst3_u8(rgb + 3 * (x + 8 * half),
                    convert_eight(vld1_u8(row.luma + x + 8 * half), chroma[0][half], chroma[1][half]));
    }
}

const struct decoding_kernels decoding_neon = {lanes_run, inverse_dct, convert_full, convert_halved};
#endif
