/* The arithmetic of JPEG at each CPU level. All of it gives what libjpeg-turbo's x86 code gives. */
#ifndef CODECS_JPEG_KERNELS_H
#define CODECS_JPEG_KERNELS_H

#include "codecs/jpeg/lanes.h"

/* Where along the zigzag each coefficient of a block stands, row by row. */
static const uint8_t zigzag_places[BLOCK_SIDE][BLOCK_SIDE] = {
    {0, 1, 5, 6, 14, 15, 27, 28},     {2, 4, 7, 13, 16, 26, 29, 42},    {3, 8, 12, 17, 25, 30, 41, 43},
    {9, 11, 18, 24, 31, 40, 44, 53},  {10, 19, 23, 32, 39, 45, 52, 54}, {20, 22, 33, 38, 46, 51, 55, 60},
    {21, 34, 37, 47, 50, 56, 59, 61}, {35, 36, 48, 49, 57, 58, 62, 63}};

/* libjpeg's accurate DCT, either way, multiplies out to this matrix: the weight of each frequency in the
 * first four samples. The other four mirror them, with the odd frequencies negated. */
static const int16_t dct_weights[BLOCK_SIDE][BLOCK_SIDE / 2] = {
    {8192, 8192, 8192, 8192},     {11363, 9633, 6437, 2260},  {10703, 4433, -4433, -10703},
    {9633, -2259, -11362, -6436}, {8192, -8192, -8192, 8192}, {6437, -11362, 2261, 9633},
    {4433, -10704, 10704, -4433}, {2260, -6436, 9633, -11363}};

/* The inverse takes columns and then rows, and rounds off this many bits. */
enum { INVERSE_COLUMN_BITS = 11, INVERSE_ROW_BITS = 18 };
/* With more than this between the passes, libjpeg-turbo's 16-bit sums may wrap. No photograph has. */
enum { INVERSE_LIMIT = 16383 };

/* Pairs of blocks, and where their samples go. The two of a pair may be the same. */
struct block_pairs {
    const int16_t *blocks[2];
    const uint16_t *quantizers[2];
    uint8_t *samples[2];
    size_t block_step, sample_step; /* from one pair to the next */
    size_t stride;
    int32_t count;
};

/* With centred chroma, R = Y + Cr + Cr * RED_BY_CR, B = Y + Cb + Cb * BLUE_BY_CB, and G = Y + the sum of its
 * two products, each rounded to nearest. These weights have 15 fractional bits, and give the same as
 * libjpeg's of 16. */
enum { RED_BY_CR = 13173, BLUE_BY_CB = 25297, GREEN_BY_CB = -11277, GREEN_BY_CR = -23401 };
/* Rows are converted in multiples of this. Chroma can be read for as far again on either side. */
enum { COLOR_PIXELS = 32 };

struct ycbcr_row {
    const uint8_t *luma, *near[2];
    /* For chroma of half the width: the second nearest rows, which at 4:2:2 are the nearest again. Each way,
     * the nearer sample weighs 3 and the other 1. Before the sum is divided, even and odd pixels get these.
     */
    const uint8_t *far[2];
    int16_t roundings[2];
};

typedef void color_converter(const struct ycbcr_row *row, size_t pixels, uint8_t *rgb);

struct decoding_kernels {
    lanes_runner *run_lanes;
    /* Fails past INVERSE_LIMIT. */
    bool (*inverse_dct)(const struct block_pairs *pairs);
    color_converter *convert_full, *convert_halved;
};

extern const struct decoding_kernels decoding_scalar, decoding_avx2, decoding_neon;

struct jpeg_kernels {
    const struct decoding_kernels *decoding;
};

/* NULL on a processor for which samepix has no vector code, since libjpeg-turbo's is faster there. */
const struct jpeg_kernels *jpeg_kernels_for(samepix_isa isa);

#endif
