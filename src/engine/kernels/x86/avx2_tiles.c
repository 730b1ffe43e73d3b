/* The horizontal 8-bit pass on the tiles of tiles.h. A lane holds two taps of one row as 16-bit numbers, so
 * one vpmaddwd does a pair of taps of one channel for eight rows. Weights of more than 16 bits take two. */
#include "engine/kernels/x86/avx2_bytes.h"

#include "engine/chain/axis.h"

/* Up to this many channels, one shuffle brings four pixels of each together. */
enum { MOST_SHUFFLED_CHANNELS = 4 };

/* Each lane gets pixels 0, 2, 1 and 3 of a channel, so that a mask and a shift give its two pairs. */
static const uint8_t pixel_orders[MOST_SHUFFLED_CHANNELS][16] = {
    {0, 2, 1, 3, 4, 6, 5, 7, 8, 10, 9, 11, 12, 14, 13, 15},
    {0, 4, 2, 6, 1, 5, 3, 7, 8, 12, 10, 14, 9, 13, 11, 15},
    {0, 6, 3, 9, 1, 7, 4, 10, 2, 8, 5, 11},
    {0, 8, 4, 12, 1, 9, 5, 13, 2, 10, 6, 14, 3, 11, 7, 15},
};

/* With `odd`, `odd_pairs` gets the pairs that start at odd pixels. A blend makes those, with their two taps
 * swapped. */
ALWAYS_INLINE void read_pairs(const uint8_t *const *given, const struct tile *tile, int channels,
                              __m256i *pairs, bool odd, __m256i *odd_pairs) {
    const int quads = 4 / channels;
    const __m256i order = in_both_halves(pixel_orders[channels - 1]), low_bytes = _mm256_set1_epi16(0xff);
    const uint8_t *rows[STRIP_ROWS];
    memcpy(rows, given, sizeof rows);
    __m256i before[4] = {0}, lanes[4];
    const size_t end = (size_t)(tile->first_input + tile->inputs + odd) * (size_t)channels;
    ptrdiff_t done = 0;
    for (size_t at = (size_t)tile->first_input * (size_t)channels; at < end;
         at += (size_t)(4 * quads * channels)) {
        read_strip(rows, at, order, lanes);
        UNROLLED
        for (int quad = 0; quad < quads; quad++, done += 2 * channels) {
            UNROLLED
            for (int channel = 0; channel < channels; channel++) {
                const __m256i bytes = lanes[quad * channels + channel],
                              first = _mm256_and_si256(bytes, low_bytes),
                              second = _mm256_srli_epi16(bytes, 8);
                pairs[done + channel] = first;
                pairs[done + channels + channel] = second;
                if (odd) {
                    odd_pairs[done - channels + channel] = _mm256_blend_epi16(first, before[channel], 0xaa);
                    odd_pairs[done + channel] = _mm256_blend_epi16(second, first, 0xaa);
                    before[channel] = second;
                }
            }
        }
    }
}

/* Any number of channels, at a spacing of 1: each sample is paired with the one a pixel later. */
static void read_any_pairs(const uint8_t *const *rows, const struct tile *tile, size_t channels,
                           __m256i *pairs) {
    const size_t end = (size_t)(tile->first_input + tile->inputs) * channels;
    const uint8_t *next[STRIP_ROWS];
    for (size_t at = (size_t)tile->first_input * channels; at < end; at += 8, pairs += 8) {
        /* The last pixel's partner has no weight, and with many channels would lie past the row's slack. */
        for (int row = 0; row < STRIP_ROWS; row++)
            next[row] = rows[row] + (at + channels < end ? channels : 0);
        __m256i lanes[4];
        UNROLLED
        for (int row = 0; row < 4; row++)
            lanes[row] = _mm256_unpacklo_epi16(load_halves(rows[row] + at, rows[row + 4] + at),
                                               load_halves(next[row] + at, next[row + 4] + at));
        transpose_lanes(lanes);
        UNROLLED
        for (int lane = 0; lane < 4; lane++) {
            pairs[2 * lane] = _mm256_and_si256(lanes[lane], _mm256_set1_epi16(0xff));
            pairs[2 * lane + 1] = _mm256_srli_epi16(lanes[lane], 8);
        }
    }
}

ALWAYS_INLINE void start_sums(__m256i sums[][2], const __m256i *taps, const int32_t *weights, int channels,
                              int halves) {
    UNROLLED
    for (int channel = 0; channel < channels; channel++) {
        const __m256i pair = in_register(taps[channel]);
        UNROLLED
        for (int half = 0; half < halves; half++)
            sums[channel][half] = _mm256_madd_epi16(pair, _mm256_set1_epi32(weights[half]));
    }
}

ALWAYS_INLINE void add_group(__m256i sums[][2], const __m256i *taps, const int32_t *weights, int channels,
                             int halves) {
    __m256i products[4][2];
    start_sums(products, taps, weights, channels, halves);
    UNROLLED
    for (int i = 0; i < channels * halves; i++)
        sums[i / halves][i % halves] =
            in_register(_mm256_add_epi32(sums[i / halves][i % halves], products[i / halves][i % halves]));
}

/* `at_once` channels are summed together. More channels take several rounds, of which the last overruns. */
ALWAYS_INLINE void sum_tile(const struct tile *tile, const uint8_t *pairs, __m256i *totals, __m256i half,
                            size_t channels, int at_once, size_t step, int halves, size_t groups) {
    const __m256i dropped = _mm256_set1_epi32(tile->dropped),
                  *end = totals + (size_t)tile->outputs * channels;
    for (const int32_t *record = tile->records; totals < end; record += 1 + 2 * groups, totals += channels) {
        for (size_t done = 0; done < channels; done += (size_t)at_once) {
            const __m256i *taps = (const __m256i *)(pairs + *record) + done;
            __m256i sums[4][2];
            start_sums(sums, taps, record + 1, at_once, halves);
            if (__builtin_constant_p(groups)) {
                UNROLLED
                for (size_t group = 1; group < groups; group++)
                    add_group(sums, taps + group * step, record + 1 + 2 * group, at_once, halves);
            } else {
                for (const int32_t *weights = record + 3; weights < record + 1 + 2 * groups; weights += 2)
                    add_group(sums, taps += step, weights, at_once, halves);
            }
            UNROLLED
            for (int channel = 0; channel < at_once; channel++)
                totals[done + (size_t)channel] = _mm256_add_epi32(
                    half, halves == 1
                              ? _mm256_sllv_epi32(sums[channel][0], dropped)
                              : _mm256_add_epi32(sums[channel][0], _mm256_slli_epi32(sums[channel][1], 16)));
        }
    }
}

ALWAYS_INLINE void sum_by_length(const struct tile *tile, const uint8_t *pairs, __m256i *totals, __m256i half,
                                 size_t channels, int few_channels, int halves) {
    const int at_once = few_channels ? few_channels : 4;
    const size_t step = few_channels ? channels : 2 * channels;
    switch (tile->groups) {
    case 1: sum_tile(tile, pairs, totals, half, channels, at_once, step, halves, 1); break;
    case 2: sum_tile(tile, pairs, totals, half, channels, at_once, step, halves, 2); break;
    case 3: sum_tile(tile, pairs, totals, half, channels, at_once, step, halves, 3); break;
    case 4: sum_tile(tile, pairs, totals, half, channels, at_once, step, halves, 4); break;
    case 5: sum_tile(tile, pairs, totals, half, channels, at_once, step, halves, 5); break;
    default: sum_tile(tile, pairs, totals, half, channels, at_once, step, halves, (size_t)tile->groups);
    }
}

/* In bytes from the even ones. */
static size_t odd_pairs_offset(const struct tiles *tiles) {
    return tiles->inputs_bytes / KERNEL_ALIGNMENT / 2 * KERNEL_ALIGNMENT;
}

/* `few_channels` is the number of channels, if they are shuffled; else 0. */
ALWAYS_INLINE void filter_tiles(const struct stage *stage, const struct tiles *tiles,
                                const struct kernel_call *call, int few_channels) {
    const size_t channels = (size_t)(few_channels ? few_channels : stage->in.channels);
    const __m256i half = _mm256_set1_epi32(rounding_half(&stage->x));
    __m256i *totals = call->scratch, *pairs = totals + tiles->totals_bytes / sizeof *totals;
    for (const struct tile *tile = tiles->list; tile < tiles->list + tiles->count; tile++) {
        if (!few_channels)
            read_any_pairs(call->in, tile, channels, pairs);
        else if (tiles->format.spacing == 1)
            read_pairs(call->in, tile, few_channels, pairs, true,
                       pairs + odd_pairs_offset(tiles) / sizeof *pairs);
        else
            read_pairs(call->in, tile, few_channels, pairs, false, NULL);
        if (tile->bits <= 16)
            sum_by_length(tile, (const uint8_t *)pairs, totals, half, channels, few_channels, 1);
        else
            sum_by_length(tile, (const uint8_t *)pairs, totals, half, channels, few_channels, 2);
        write_totals(stage, tile, totals, call->out);
    }
}

static void run_tiles(const struct stage *stage, const void *packed, const struct kernel_call *call) {
    switch (stage->in.channels) {
    case 1: filter_tiles(stage, packed, call, 1); break;
    case 2: filter_tiles(stage, packed, call, 2); break;
    case 3: filter_tiles(stage, packed, call, 3); break;
    case 4: filter_tiles(stage, packed, call, 4); break;
    default: filter_tiles(stage, packed, call, 0);
    }
}

/* In a record, a pair of taps has two words: its low halves, and its high ones. */
static void pack_tile(const struct stage *stage, const struct tiles *tiles, struct tile tile) {
    static const uint8_t orders[2][16] = {{0, 1, 4, 5, 2, 3, 6, 7, 8, 9, 12, 13, 10, 11, 14, 15},
                                          {4, 5, 0, 1, 6, 7, 2, 3, 12, 13, 8, 9, 14, 15, 10, 11}};
    const struct axis axis = stage->x.axis;
    const int32_t spacing = tiles->format.spacing, pixel = stage->in.channels * (int32_t)sizeof(__m256i),
                  odd_offset = (int32_t)odd_pairs_offset(tiles);
    const bool shuffled = stage->in.channels <= MOST_SHUFFLED_CHANNELS;
    const __m256i dropped = _mm256_set1_epi32(tile.bits <= 16 ? tile.dropped : 0);
    int32_t *record = tile.records;
    for (int32_t x = tile.first_output; x < tile.first_output + tile.outputs;
         x++, record += 1 + 2 * tile.groups) {
        const int32_t start = axis.first[x] - tile.first_input, lead = start & (spacing - 1),
                      odd = shuffled & (start - lead);
        *record = (start >> shuffled) * pixel + odd * odd_offset;
        for (int32_t tap = 0; tap < 2 * tile.groups; tap += 8) {
            const __m256i weights =
                split_weights(_mm256_srav_epi32(load_weights(&axis, x, tap - lead), dropped));
            _mm256_storeu_si256((void *)(record + 1 + tap),
                                _mm256_shuffle_epi8(weights, in_both_halves(orders[odd])));
        }
    }
}

bool avx2_choose_tiles(struct kernel *kernel, const struct stage *stage) {
    if (!suits_tiles(stage))
        return true;
    const struct axis *axis = &stage->x.axis;
    /* Pairs at odd pixels double the stores for each input, and save an even number of taps one pair. */
    const bool shuffled = stage->in.channels <= MOST_SHUFFLED_CHANNELS,
               odd_pairs = shuffled && axis->inputs < 2 * axis->outputs && axis_most_taps(axis) % 2 == 0;
    struct tiles *tiles = tiles_plan(
        stage, (struct tile_format){2, odd_pairs || !shuffled ? 1 : 2, sizeof(__m256i), sizeof(__m256i), 2});
    if (!tiles)
        return false;
    for (int32_t index = 0; index < tiles->count; index++)
        pack_tile(stage, tiles, tiles->list[index]);
    *kernel = (struct kernel){"avx2 byte tiles", run_tiles, tiles, tiles->totals_bytes + tiles->inputs_bytes,
                              STRIP_ROWS,        true};
    return true;
}
