#include "codecs/jpeg/kernels.h"

#ifdef __x86_64__
#include "codecs/jpeg/avx2.h"

/* The frequencies that are weighed together: two even pairs, then two odd. */
static const int frequency_pairs[4][2] = {{0, 4}, {2, 6}, {1, 3}, {5, 7}};
/* The same where only the lowest four are there. */
static const int low_frequency_pairs[2][2] = {{0, 2}, {1, 3}};

ALWAYS_INLINE __m256i weigh_frequencies(__m256i pairs, const int *frequencies, int sample) {
    return weigh(pairs, dct_weights[frequencies[0]][sample], dct_weights[frequencies[1]][sample]);
}

/* One pass over four columns or rows of each block. `level` is added to the samples. */
ALWAYS_INLINE void inverse_pass(const __m256i *pairs, bool is_low, int bits, int level, __m256i *samples) {
    const __m256i rounding = _mm256_set1_epi32((1 << (bits - 1)) + (level << bits));
    __m256i evens[4];
    const int even_count = is_low ? 4 : 2;
    UNROLLED
    for (int sample = 0; sample < even_count; sample++) {
        const __m256i first = _mm256_add_epi32(
            weigh_frequencies(pairs[0], is_low ? low_frequency_pairs[0] : frequency_pairs[0], sample),
            rounding);
        if (is_low) {
            evens[sample] = first;
        } else {
            const __m256i second = weigh_frequencies(pairs[1], frequency_pairs[1], sample);
            evens[sample] = _mm256_add_epi32(first, second);
            evens[3 - sample] = _mm256_sub_epi32(first, second);
        }
    }
    UNROLLED
    for (int sample = 0; sample < 4; sample++) {
        const __m256i odd = is_low
                                ? weigh_frequencies(pairs[1], low_frequency_pairs[1], sample)
                                : _mm256_add_epi32(weigh_frequencies(pairs[2], frequency_pairs[2], sample),
                                                   weigh_frequencies(pairs[3], frequency_pairs[3], sample));
        samples[sample] = _mm256_srai_epi32(_mm256_add_epi32(evens[sample], odd), bits);
        samples[7 - sample] = _mm256_srai_epi32(_mm256_sub_epi32(evens[sample], odd), bits);
    }
}

/* The first pass, over the columns of two pairs of frequencies. So its results are in pairs for the second.
 */
ALWAYS_INLINE void inverse_columns(const __m256i *zigzag, bool is_low, const int (*columns)[2],
                                   __m256i *rows) {
    __m256i pairs[4];
    const int pair_count = is_low ? 2 : 4;
    UNROLLED
    for (int pair = 0; pair < pair_count; pair++) {
        const int *frequencies = is_low ? low_frequency_pairs[pair] : frequency_pairs[pair];
        const uint8_t *upper = zigzag_places[frequencies[0]], *lower = zigzag_places[frequencies[1]];
        const int a = columns[0][0], b = columns[0][1], c = columns[1][0], d = columns[1][1];
        pairs[pair] = pick(zigzag, (const int[]){upper[a], lower[a], upper[b], lower[b], upper[c], lower[c],
                                                 upper[d], lower[d]});
    }
    inverse_pass(pairs, is_low, INVERSE_COLUMN_BITS, 0, rows);
}

/* `excess` gathers the bits of the magnitudes. */
ALWAYS_INLINE __m256i narrow(__m256i first, __m256i second, __m256i *excess) {
    const __m256i narrowed = _mm256_packs_epi32(first, second);
    *excess |= _mm256_abs_epi16(narrowed);
    return narrowed;
}

ALWAYS_INLINE void store_two_rows(__m128i rows, uint8_t *samples, size_t stride) {
    _mm_storel_epi64((__m128i *)samples, rows);
    _mm_storeh_pi((__m64 *)(samples + stride), _mm_castsi128_ps(rows));
}

/* The second pass, over four rows. */
ALWAYS_INLINE void inverse_rows(const __m256i *pairs, bool is_low, uint8_t *first, uint8_t *second,
                                size_t stride) {
    const __m256i transpose = BOTH_HALVES(0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15);
    __m256i columns[8], sides[2];
    inverse_pass(pairs, is_low, INVERSE_ROW_BITS, 128, columns);
    UNROLLED
    for (int side = 0; side < 2; side++) {
        const __m256i *four = columns + 4 * side;
        sides[side] = _mm256_shuffle_epi8(
            _mm256_packus_epi16(_mm256_packs_epi32(four[0], four[1]), _mm256_packs_epi32(four[2], four[3])),
            transpose);
    }
    const __m256i upper = _mm256_unpacklo_epi32(sides[0], sides[1]),
                  lower = _mm256_unpackhi_epi32(sides[0], sides[1]);
    store_two_rows(_mm256_castsi256_si128(upper), first, stride);
    store_two_rows(_mm256_castsi256_si128(lower), first + 2 * stride, stride);
    store_two_rows(_mm256_extracti128_si256(upper, 1), second, stride);
    store_two_rows(_mm256_extracti128_si256(lower, 1), second + 2 * stride, stride);
}

ALWAYS_INLINE void inverse_pair(const __m256i *zigzag, bool is_low, uint8_t *first, uint8_t *second,
                                size_t stride, __m256i *excess) {
    __m256i narrowed[2][4];
    UNROLLED
    for (int group = 0; group < 2 - is_low; group++) {
        __m256i rows[8];
        inverse_columns(zigzag, is_low, is_low ? low_frequency_pairs : frequency_pairs + 2 * group, rows);
        UNROLLED
        for (int index = 0; index < 4; index++)
            narrowed[group][index] = narrow(rows[2 * index], rows[2 * index + 1], excess);
    }
    UNROLLED
    for (size_t half = 0; half < 2; half++) {
        __m256i pairs[4];
        UNROLLED
        for (int group = 0; group < 2 - is_low; group++) {
            const __m256i *two = narrowed[group] + 2 * half;
            pairs[2 * group] = ALTERNATE(two[0], two[1], EVEN_ONES);
            pairs[2 * group + 1] = ALTERNATE(two[0], two[1], ODD_ONES);
        }
        inverse_rows(pairs, is_low, first + 4 * half * stride, second + 4 * half * stride, stride);
    }
}

/* Whether both blocks have only the lowest four frequencies each way. */
ALWAYS_INLINE bool is_low(const __m256i *zigzag) {
#define EIGHT_MASKS(...) _mm256_setr_epi16(__VA_ARGS__, __VA_ARGS__)
    const __m256i others = (zigzag[1] & EIGHT_MASKS(0, 0, -1, 0, 0, 0, -1, -1)) |
                           (zigzag[2] & EIGHT_MASKS(-1, 0, 0, -1, -1, -1, -1, -1)) |
                           (zigzag[3] & EIGHT_MASKS(0, -1, -1, -1, -1, -1, -1, -1)) | zigzag[4] | zigzag[5] |
                           zigzag[6] | zigzag[7];
    return _mm256_testz_si256(others, others);
}

static bool inverse_dct(const struct block_pairs *given) {
    const struct block_pairs pairs = *given;
    __m256i quantizers[8], excess = _mm256_setzero_si256();
    for (int index = 0; index < 8; index++)
        quantizers[index] = load_halves(pairs.quantizers[0] + 8 * index, pairs.quantizers[1] + 8 * index);
    for (size_t number = 0; number < (size_t)pairs.count; number++) {
        const size_t block = number * pairs.block_step, sample = number * pairs.sample_step;
        __m256i zigzag[8];
        UNROLLED
        for (size_t line = 0; line < 4; line++)
            __builtin_prefetch(pairs.blocks[line / 2] + block + 2 * pairs.block_step +
                               line % 2 * BLOCK_SIZE / 2);
        UNROLLED
        for (size_t index = 0; index < 8; index++)
            zigzag[index] = _mm256_mullo_epi16(
                load_halves(pairs.blocks[0] + block + 8 * index, pairs.blocks[1] + block + 8 * index),
                quantizers[index]);
        if (is_low(zigzag))
            inverse_pair(zigzag, true, pairs.samples[0] + sample, pairs.samples[1] + sample, pairs.stride,
                         &excess);
        else
            inverse_pair(zigzag, false, pairs.samples[0] + sample, pairs.samples[1] + sample, pairs.stride,
                         &excess);
    }
    return _mm256_testz_si256(excess, _mm256_set1_epi16(~INVERSE_LIMIT));
}

/* Sixteen pixels, with centred chroma. */
ALWAYS_INLINE void convert_words(__m256i luma, __m256i blue, __m256i red, __m256i *rgb) {
    const __m256i half = _mm256_set1_epi32(1 << 14);
    const __m256i low = _mm256_add_epi32(weigh(_mm256_unpacklo_epi16(blue, red), GREEN_BY_CB, GREEN_BY_CR),
                                         half),
                  high = _mm256_add_epi32(weigh(_mm256_unpackhi_epi16(blue, red), GREEN_BY_CB, GREEN_BY_CR),
                                          half);
    rgb[0] =
        _mm256_add_epi16(_mm256_add_epi16(luma, red), _mm256_mulhrs_epi16(red, _mm256_set1_epi16(RED_BY_CR)));
    rgb[1] =
        _mm256_add_epi16(luma, _mm256_packs_epi32(_mm256_srai_epi32(low, 15), _mm256_srai_epi32(high, 15)));
    rgb[2] = _mm256_add_epi16(_mm256_add_epi16(luma, blue),
                              _mm256_mulhrs_epi16(blue, _mm256_set1_epi16(BLUE_BY_CB)));
}

/* The bytes of one channel for a third of sixteen packed pixels, from eight even ones and then eight odd. */
ALWAYS_INLINE __m256i spread(__m256i channel_bytes, int channel, int third) {
#define AT(byte)                                                                                             \
    (char)((16 * third + (byte)) % 3 == channel                                                              \
               ? (16 * third + (byte)) / 6 + (16 * third + (byte)) / 3 % 2 * 8                               \
               : -1)
    return _mm256_shuffle_epi8(channel_bytes,
                               BOTH_HALVES(AT(0), AT(1), AT(2), AT(3), AT(4), AT(5), AT(6), AT(7), AT(8),
                                           AT(9), AT(10), AT(11), AT(12), AT(13), AT(14), AT(15)));
}

/* Thirty-two pixels. Each chroma is given for the even ones, and then for the odd. */
ALWAYS_INLINE void convert_pixels(const uint8_t *luma, const __m256i *blue, const __m256i *red,
                                  uint8_t *rgb) {
    const __m256i lumas = load(luma);
    __m256i evens[3], odds[3], channels[3];
    convert_words(lumas & _mm256_set1_epi16(0xff), blue[0], red[0], evens);
    convert_words(_mm256_srli_epi16(lumas, 8), blue[1], red[1], odds);
    UNROLLED
    for (int channel = 0; channel < 3; channel++)
        channels[channel] = _mm256_packus_epi16(evens[channel], odds[channel]);
    UNROLLED
    for (int third = 0; third < 3; third++)
        _mm256_storeu2_m128i((__m128i *)rgb + 3 + third, (__m128i *)rgb + third,
                             spread(channels[0], 0, third) | spread(channels[1], 1, third) |
                                 spread(channels[2], 2, third));
}

static void convert_full(const struct ycbcr_row *given, size_t pixels, uint8_t *rgb) {
    const struct ycbcr_row row = *given;
    for (size_t x = 0; x < pixels; x += COLOR_PIXELS) {
        __m256i chroma[2][2];
        UNROLLED
        for (int index = 0; index < 2; index++) {
            const __m256i centred = load(row.near[index] + x) ^ _mm256_set1_epi8(-128);
            chroma[index][0] = _mm256_maddubs_epi16(_mm256_set1_epi16(1), centred);
            chroma[index][1] = _mm256_srai_epi16(centred, 8);
        }
        convert_pixels(row.luma + x, chroma[0], chroma[1], rgb + 3 * x);
    }
}

static void convert_halved(const struct ycbcr_row *given, size_t pixels, uint8_t *rgb) {
    const struct ycbcr_row row = *given;
    /* Each sample with its neighbour on the left, for the even pixel, and on the right. */
    const __m256i neighbours[2] = {BOTH_HALVES(1, 0, 2, 1, 3, 2, 4, 3, 5, 4, 6, 5, 7, 6, 8, 7),
                                   BOTH_HALVES(1, 2, 2, 3, 3, 4, 4, 5, 5, 6, 6, 7, 7, 8, 8, 9)};
    const __m256i roundings[2] = {_mm256_set1_epi16((short)(row.roundings[0] - 16 * 128)),
                                  _mm256_set1_epi16((short)(row.roundings[1] - 16 * 128))};
    for (size_t x = 0; x < pixels; x += COLOR_PIXELS) {
        __m256i chroma[2][2];
        UNROLLED
        for (int index = 0; index < 2; index++) {
            const __m256i near = load_halves(row.near[index] + x / 2 - 1, row.near[index] + x / 2 + 7),
                          far = load_halves(row.far[index] + x / 2 - 1, row.far[index] + x / 2 + 7);
            UNROLLED
            for (int side = 0; side < 2; side++) {
                const __m256i sums =
                    _mm256_add_epi16(_mm256_maddubs_epi16(_mm256_shuffle_epi8(near, neighbours[side]),
                                                          _mm256_set1_epi16(3 << 8 | 9)),
                                     _mm256_maddubs_epi16(_mm256_shuffle_epi8(far, neighbours[side]),
                                                          _mm256_set1_epi16(1 << 8 | 3)));
                chroma[index][side] = _mm256_srai_epi16(_mm256_add_epi16(sums, roundings[side]), 4);
            }
        }
        convert_pixels(row.luma + x, chroma[0], chroma[1], rgb + 3 * x);
    }
}

const struct decoding_kernels decoding_avx2 = {lanes_run_avx2, inverse_dct, convert_full, convert_halved};
#endif
