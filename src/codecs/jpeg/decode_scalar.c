/* The definition of each decoding kernel. */
#include <stdlib.h>

#include "codecs/jpeg/kernels.h"

static uint8_t clamp_sample(int32_t value) {
    return (uint8_t)CLAMP(value, 0, UINT8_MAX);
}

/* The weights of a sample add up to less than 2^16, so the sums fit. */
static void inverse_pass(const int32_t *frequencies, int bits, int32_t *samples) {
    for (int sample = 0; sample < BLOCK_SIDE / 2; sample++) {
        int32_t sums[2] = {1 << (bits - 1), 0};
        for (int frequency = 0; frequency < BLOCK_SIDE; frequency++)
            sums[frequency % 2] += frequencies[frequency] * dct_weights[frequency][sample];
        samples[sample] = (sums[0] + sums[1]) >> bits;
        samples[BLOCK_SIDE - 1 - sample] = (sums[0] - sums[1]) >> bits;
    }
}

static bool inverse_block(const int16_t *block, const uint16_t *quantizers, uint8_t *samples, size_t stride) {
    int32_t rows[BLOCK_SIDE][BLOCK_SIDE], in[BLOCK_SIDE], out[BLOCK_SIDE];
    for (int x = 0; x < BLOCK_SIDE; x++) {
        for (int y = 0; y < BLOCK_SIDE; y++)
            in[y] = (int16_t)(block[zigzag_places[y][x]] * quantizers[zigzag_places[y][x]]);
        inverse_pass(in, INVERSE_COLUMN_BITS, out);
        for (int y = 0; y < BLOCK_SIDE; y++)
            if (abs(rows[y][x] = out[y]) > INVERSE_LIMIT)
                return false;
    }
    for (size_t y = 0; y < BLOCK_SIDE; y++) {
        inverse_pass(rows[y], INVERSE_ROW_BITS, out);
        for (size_t x = 0; x < BLOCK_SIDE; x++)
            samples[y * stride + x] = clamp_sample(out[x] + 128);
    }
    return true;
}

static bool inverse_dct(const struct block_pairs *pairs) {
    for (size_t index = 0; index < (size_t)pairs->count; index++)
        for (int side = 0; side < 2; side++)
            if (!inverse_block(pairs->blocks[side] + index * pairs->block_step, pairs->quantizers[side],
                               pairs->samples[side] + index * pairs->sample_step, pairs->stride))
                return false;
    return true;
}

static void convert_pixel(int32_t luma, int32_t blue, int32_t red, uint8_t *rgb) {
    enum { HALF = 1 << 14 };
    blue -= 128;
    red -= 128;
    rgb[0] = clamp_sample(luma + red + ((red * RED_BY_CR + HALF) >> 15));
    rgb[1] = clamp_sample(luma + ((blue * GREEN_BY_CB + red * GREEN_BY_CR + HALF) >> 15));
    rgb[2] = clamp_sample(luma + blue + ((blue * BLUE_BY_CB + HALF) >> 15));
}

static void convert_full(const struct ycbcr_row *row, size_t pixels, uint8_t *rgb) {
    for (size_t x = 0; x < pixels; x++)
        convert_pixel(row->luma[x], row->near[0][x], row->near[1][x], rgb + 3 * x);
}

static int32_t interpolate(const struct ycbcr_row *row, int chroma, size_t x) {
    const uint8_t *near = row->near[chroma] + x / 2, *far = row->far[chroma] + x / 2;
    const int side = x % 2 ? 1 : -1;
    return (9 * near[0] + 3 * (near[side] + far[0]) + far[side] + row->roundings[x % 2]) >> 4;
}

static void convert_halved(const struct ycbcr_row *row, size_t pixels, uint8_t *rgb) {
    for (size_t x = 0; x < pixels; x++)
        convert_pixel(row->luma[x], interpolate(row, 0, x), interpolate(row, 1, x), rgb + 3 * x);
}

const struct decoding_kernels decoding_scalar = {lanes_run, inverse_dct, convert_full, convert_halved};
