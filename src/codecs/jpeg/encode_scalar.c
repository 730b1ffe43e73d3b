/* The definition of each encoding kernel. */
#include <stdlib.h>

#include "codecs/jpeg/kernels.h"

static int32_t weigh_pixel(const uint8_t *rgb, const int32_t *weights) {
    return ((rgb[1] - rgb[0]) * weights[0] + (rgb[1] - rgb[2]) * weights[1] + weights[2]) >> 16;
}

static void convert(const uint8_t *rgb, size_t pixels, int16_t *luma, int16_t *blue, int16_t *red) {
    for (size_t x = 0; x < pixels; x++, rgb += 3) {
        luma[x] = (int16_t)(rgb[1] - 128 + weigh_pixel(rgb, ycbcr_weights[0]));
        blue[x] = (int16_t)weigh_pixel(rgb, ycbcr_weights[1]);
        red[x] = (int16_t)weigh_pixel(rgb, ycbcr_weights[2]);
    }
}

static void halve(const int16_t *upper, const int16_t *lower, const int16_t *roundings, size_t count,
                  int16_t *halved) {
    for (size_t x = 0; x < count; x++)
        halved[x] = (int16_t)((upper[2 * x] + upper[2 * x + 1] + lower[2 * x] + lower[2 * x + 1] +
                               roundings[x % 2]) >>
                              2);
}

/* The frequencies go down a column. */
static void forward_pass(const int16_t *samples, int bits, int16_t *frequencies) {
    for (size_t frequency = 0; frequency < BLOCK_SIDE; frequency++) {
        int32_t sum = 1 << (bits - 1);
        for (int sample = 0; sample < BLOCK_SIDE / 2; sample++) {
            const int32_t mirrored = samples[BLOCK_SIDE - 1 - sample];
            sum +=
                (samples[sample] + (frequency % 2 ? -mirrored : mirrored)) * dct_weights[frequency][sample];
        }
        frequencies[frequency * BLOCK_SIDE] = (int16_t)(sum >> bits);
    }
}

static void forward_block(const int16_t *samples, const struct divisors *divisors,
                          struct coded_block *block) {
    int16_t columns[BLOCK_SIZE], coefficients[BLOCK_SIZE];
    for (size_t y = 0; y < BLOCK_SIDE; y++)
        forward_pass(samples + y * TILE_PIXELS, FORWARD_ROW_BITS, columns + y);
    for (size_t x = 0; x < BLOCK_SIDE; x++)
        forward_pass(columns + x * BLOCK_SIDE, FORWARD_COLUMN_BITS, coefficients + x);
    block->nonzeros = 0;
    for (int place = 0; place < BLOCK_SIZE; place++) {
        const int32_t coefficient = coefficients[zigzag_order[place]],
                      half = divisors->halves[place / BLOCK_SIDE][place % BLOCK_SIDE],
                      magnitude = (abs(coefficient) + half) / (2 * half);
        block->values[place] = (int16_t)(coefficient < 0 ? -magnitude : magnitude);
        block->kinds[place] = (uint8_t)kind_of(block->values[place]);
        block->nonzeros |= (uint64_t)(magnitude != 0) << place;
    }
}

static void forward_dct(const int16_t *samples, size_t pairs, const struct divisors *divisors,
                        struct coded_block *blocks) {
    for (size_t index = 0; index < 2 * pairs; index++)
        forward_block(samples + index * BLOCK_SIDE, divisors, blocks + index);
}

const struct encoding_kernels encoding_scalar = {convert, halve, forward_dct, blocks_write};
