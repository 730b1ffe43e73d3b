#include "codecs/jpeg/kernels.h"

#ifdef __x86_64__
#include "codecs/jpeg/avx2.h"

ALWAYS_INLINE void store(void *bytes, __m256i vector) {
    _mm256_storeu_si256(bytes, vector);
}

static void convert(const uint8_t *rgb, size_t pixels, int16_t *luma, int16_t *blue, int16_t *red) {
    /* G, R, G and B of four pixels. The second load ends with its pixels, so as not to read past a row. */
    const __m256i orders[2] = {BOTH_HALVES(1, 0, 1, 2, 4, 3, 4, 5, 7, 6, 7, 8, 10, 9, 10, 11),
                               BOTH_HALVES(5, 4, 5, 6, 8, 7, 8, 9, 11, 10, 11, 12, 14, 13, 14, 15)};
    int16_t *const rows[COMPONENTS] = {luma, blue, red};
    for (size_t x = 0; x < pixels; x += PAIR_PIXELS, rgb += 3 * PAIR_PIXELS) {
        __m256i sums[COMPONENTS][2];
        UNROLLED
        for (int part = 0; part < 2; part++) {
            const __m256i bytes = _mm256_shuffle_epi8(load_halves(rgb + 8 * part, rgb + 24 + 8 * part),
                                                      orders[part]),
                          differences = _mm256_maddubs_epi16(bytes, _mm256_set1_epi16(1 - 256));
            UNROLLED
            for (int component = 0; component < COMPONENTS; component++) {
                const int32_t *weights = ycbcr_weights[component];
                __m256i sum = _mm256_add_epi32(weigh(differences, weights[0], weights[1]),
                                               _mm256_set1_epi32(weights[2] - (component ? 0 : 128 << 16)));
                if (!component)
                    sum = _mm256_add_epi32(sum, bytes & _mm256_set1_epi32(0xff << 16));
                sums[component][part] = _mm256_srai_epi32(sum, 16);
            }
        }
        UNROLLED
        for (int component = 0; component < COMPONENTS; component++)
            store(rows[component] + x, _mm256_packs_epi32(sums[component][0], sums[component][1]));
    }
}

static void halve(const int16_t *upper, const int16_t *lower, const int16_t *roundings, size_t count,
                  int16_t *halved) {
    const __m256i rounding = _mm256_set1_epi32(roundings[1] << 16 | roundings[0]);
    for (size_t x = 0; x < count; x += PAIR_PIXELS) {
        __m256i sums[2];
        UNROLLED
        for (size_t part = 0; part < 2; part++) {
            const size_t at = 2 * x + part * PAIR_PIXELS;
            sums[part] = weigh(_mm256_add_epi16(load(upper + at), load(lower + at)), 1, 1);
        }
        const __m256i all =
            _mm256_permute4x64_epi64(_mm256_packs_epi32(sums[0], sums[1]), _MM_SHUFFLE(3, 1, 2, 0));
        store(halved + x, _mm256_srai_epi16(_mm256_add_epi16(all, rounding), 2));
    }
}

/* Each frequency of four lines. */
ALWAYS_INLINE void forward_four(const __m256i *lines, int bits, __m256i *frequencies) {
    const __m256i swap = BOTH_HALVES(2, 3, 0, 1, 6, 7, 4, 5, 10, 11, 8, 9, 14, 15, 12, 13);
    const __m256i evens[2] = {ALTERNATE(lines[0], lines[1], EVEN_ONES),
                              ALTERNATE(lines[2], lines[3], EVEN_ONES)},
                  odds[2] = {ALTERNATE(lines[0], lines[1], ODD_ONES),
                             ALTERNATE(lines[2], lines[3], ODD_ONES)};
    /* Named for the samples in each pair. */
    const __m256i x01 = ALTERNATE(evens[0], evens[1], EVEN_ONES),
                  x45 = ALTERNATE(evens[0], evens[1], ODD_ONES),
                  x32 = _mm256_shuffle_epi8(ALTERNATE(odds[0], odds[1], EVEN_ONES), swap),
                  x76 = _mm256_shuffle_epi8(ALTERNATE(odds[0], odds[1], ODD_ONES), swap);
    const __m256i outer_sums = _mm256_add_epi16(x01, x76), inner_sums = _mm256_add_epi16(x32, x45),
                  outer = _mm256_sub_epi16(x01, x76), inner = _mm256_sub_epi16(x32, x45);
    const __m256i folded[2] = {_mm256_add_epi16(outer_sums, inner_sums),
                               _mm256_sub_epi16(outer_sums, inner_sums)};
    UNROLLED
    for (int frequency = 0; frequency < BLOCK_SIDE; frequency++) {
        const int16_t *weights = dct_weights[frequency];
        const __m256i sum = frequency % 2 ? _mm256_add_epi32(weigh(outer, weights[0], weights[1]),
                                                             weigh(inner, weights[3], weights[2]))
                                          : weigh(folded[frequency / 2 % 2], weights[0], weights[1]);
        /* Two frequencies have whole weights in the first pass. */
        frequencies[frequency] =
            bits == FORWARD_ROW_BITS && !(frequency % 4)
                ? weigh(folded[0], weights[0] >> bits, weights[1] >> bits)
                : _mm256_srai_epi32(_mm256_add_epi32(sum, _mm256_set1_epi32(1 << (bits - 1))), bits);
    }
}

/* Transforms along each line, and transposes. */
ALWAYS_INLINE void forward_pass(__m256i *lines, int bits) {
    __m256i halves[2][BLOCK_SIDE];
    forward_four(lines, bits, halves[0]);
    forward_four(lines + 4, bits, halves[1]);
    UNROLLED
    for (int frequency = 0; frequency < BLOCK_SIDE; frequency++)
        lines[frequency] = _mm256_packs_epi32(halves[0][frequency], halves[1][frequency]);
}

/* Of sixteen values in each block. The highest group of four bits that has any gives the size. */
ALWAYS_INLINE __m256i find_kinds(const __m256i *values, const __m256i *magnitudes) {
#define SIZE(bits) (char)(KIND_BY_SIZE * (bits))
#define SIZES_FROM(n)                                                                                        \
    BOTH_HALVES(0, SIZE(n), SIZE((n) + 1), SIZE((n) + 1), SIZE((n) + 2), SIZE((n) + 2), SIZE((n) + 2),       \
                SIZE((n) + 2), SIZE((n) + 3), SIZE((n) + 3), SIZE((n) + 3), SIZE((n) + 3), SIZE((n) + 3),    \
                SIZE((n) + 3), SIZE((n) + 3), SIZE((n) + 3))
    const __m256i low = _mm256_packus_epi16(magnitudes[0], magnitudes[1]),
                  middle = _mm256_packus_epi16(_mm256_srli_epi16(magnitudes[0], 4),
                                               _mm256_srli_epi16(magnitudes[1], 4)),
                  high = _mm256_srli_epi16(middle, 4) & _mm256_set1_epi8(15);
    const __m256i sizes = _mm256_max_epu8(
        _mm256_max_epu8(_mm256_shuffle_epi8(SIZES_FROM(1), low), _mm256_shuffle_epi8(SIZES_FROM(5), middle)),
        _mm256_shuffle_epi8(SIZES_FROM(9), high));
    return sizes |
           (_mm256_srli_epi16(_mm256_packs_epi16(values[0], values[1]), 4) & _mm256_set1_epi8(KIND_NEGATIVE));
}

ALWAYS_INLINE void quantize(const __m256i *rows, const struct divisors *divisors,
                            struct coded_block *blocks) {
    uint64_t zeros[2] = {0};
    UNROLLED
    for (int start = 0; start < BLOCK_SIZE; start += 16) {
        __m256i values[2], magnitudes[2];
        UNROLLED
        for (int part = 0; part < 2; part++) {
            const int place = start + 8 * part, line = place / 8;
            const uint8_t *at = zigzag_order + place;
            const __m256i coefficients =
                pick(rows, (const int[]){at[0], at[1], at[2], at[3], at[4], at[5], at[6], at[7]});
            const __m256i rounded =
                _mm256_add_epi16(_mm256_abs_epi16(coefficients), load(divisors->halves[line]));
            magnitudes[part] = _mm256_mulhi_epu16(
                _mm256_mulhi_epu16(rounded, load(divisors->reciprocals[line])), load(divisors->scales[line]));
            values[part] = _mm256_sign_epi16(magnitudes[part], coefficients);
            _mm256_storeu2_m128i((__m128i *)(blocks[1].values + place), (__m128i *)(blocks[0].values + place),
                                 values[part]);
        }
        const __m256i kinds = find_kinds(values, magnitudes);
        const uint32_t both =
            (uint32_t)_mm256_movemask_epi8(_mm256_cmpeq_epi8(kinds, _mm256_setzero_si256()));
        _mm256_storeu2_m128i((__m128i *)(blocks[1].kinds + start), (__m128i *)(blocks[0].kinds + start),
                             kinds);
        zeros[0] |= (uint64_t)(both & 0xffff) << start;
        zeros[1] |= (uint64_t)(both >> 16) << start;
    }
    blocks[0].nonzeros = ~zeros[0];
    blocks[1].nonzeros = ~zeros[1];
}

static void forward_dct(const int16_t *samples, size_t pairs, const struct divisors *divisors,
                        struct coded_block *blocks) {
    for (size_t pair = 0; pair < pairs; pair++) {
        __m256i lines[BLOCK_SIDE];
        UNROLLED
        for (size_t y = 0; y < BLOCK_SIDE; y++)
            lines[y] = load(samples + y * TILE_PIXELS + pair * PAIR_PIXELS);
        forward_pass(lines, FORWARD_ROW_BITS);
        forward_pass(lines, FORWARD_COLUMN_BITS);
        quantize(lines, divisors, blocks + 2 * pair);
    }
}

const struct encoding_kernels encoding_avx2 = {convert, halve, forward_dct, blocks_write_avx2};
#endif
