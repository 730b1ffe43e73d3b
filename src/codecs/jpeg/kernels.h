/* The arithmetic of JPEG at each CPU level. All of it gives what libjpeg-turbo's x86 code gives. */
#ifndef CODECS_JPEG_KERNELS_H
#define CODECS_JPEG_KERNELS_H

#include "codecs/jpeg/block_writer.h"
#include "codecs/jpeg/lanes.h"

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
/* Rows are converted in multiples of this. Halved chroma is read from one sample before to this many after.
 */
enum { COLOR_PIXELS = 32, CHROMA_OVERREAD = 7 };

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

/* The forward DCT takes rows and then columns, and leaves the coefficients 8 times too large. */
enum { FORWARD_ROW_BITS = 11, FORWARD_COLUMN_BITS = 15 };
/* The encoder works on tiles of this width, whose samples are centred. It converts multiples of PAIR_PIXELS.
 */
enum { TILE_PIXELS = 128, PAIR_PIXELS = 2 * BLOCK_SIDE };

/* Each of Y - G, Cb and Cr is G - R and G - B times these, plus the third, over 2^16. */
static const int32_t ycbcr_weights[COMPONENTS][3] = {
    {-19595, -7471, 32768}, {11059, -32768, 32767}, {-32768, 5329, 32767}};

/* For each place along the zigzag, twice over by eights, since a vector may hold two blocks. A magnitude plus
 * `halves`, times `reciprocals` and then `scales`, each time dropping 16 bits, is its rounded quotient. */
struct divisors {
    _Alignas(32) uint16_t halves[BLOCK_SIDE][PAIR_PIXELS];
    uint16_t reciprocals[BLOCK_SIDE][PAIR_PIXELS], scales[BLOCK_SIDE][PAIR_PIXELS];
};

struct encoding_kernels {
    void (*convert)(const uint8_t *rgb, size_t pixels, int16_t *luma, int16_t *blue, int16_t *red);
    /* Halves two rows both ways, a multiple of PAIR_PIXELS times. Even and odd results get `roundings`. */
    void (*halve)(const int16_t *upper, const int16_t *lower, const int16_t *roundings, size_t count,
                  int16_t *halved);
    /* Of pairs of blocks, side by side in a tile. */
    void (*forward_dct)(const int16_t *samples, size_t pairs, const struct divisors *divisors,
                        struct coded_block *blocks);
    block_writer *write_blocks;
};

extern const struct encoding_kernels encoding_scalar, encoding_avx2, encoding_neon;

struct jpeg_kernels {
    const struct decoding_kernels *decoding;
    const struct encoding_kernels *encoding;
};

/* NULL on a processor for which samepix has no vector code, since libjpeg-turbo's is faster there. */
const struct jpeg_kernels *jpeg_kernels_for(samepix_isa isa);

#endif
