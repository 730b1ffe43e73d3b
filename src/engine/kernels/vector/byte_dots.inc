/* The 8-bit rules for a level that multiplies four bytes by four and adds them to a 32-bit lane. A weight is
 * split exactly into up to three signed digits of base 256. Each digit gets a sum of its own, and shifts join
 * the sums.
 *
 * The level defines VECTOR_BYTES, LEVEL, the type `ints`, and:
 *   PIXEL_BIAS                              128 if pixels must be signed, as the readers then make them; or 0
 *   LEAST_DOT_TAPS                          shorter filters are left to other kernels
 *   ints add_dots(sums, pixels, digits)
 *   read_quads(rows, at, order, quads)      16 bytes of each row of a strip, shuffled and transposed
 *   interleave_rows(rows, at, quads)        a vector of each of four rows, with a byte of each in a lane
 *   ints narrow_rows(sums, shift)           shifts, clamps, and undoes the order of interleave_rows()
 *   write_quads(stage, tile, totals, rows)  a tile's totals, to the rows of a strip
 */
#include <stdlib.h>

#include "engine/kernels/tiles.h"

enum { DOT_ROWS = VECTOR_BYTES / 4, MOST_DIGITS = 3 };

typedef uint32_t dot_sums __attribute__((vector_size(VECTOR_BYTES)));

/* Four taps. */
struct digits {
    int32_t words[MOST_DIGITS];
    uint32_t start; /* in an output's first group: the half that rounds, and what makes up for PIXEL_BIAS */
};

/* Turns groups of four weights into digits where they lie, and returns how many digits they need, perhaps too
 * many. Adding 128 to a digit makes it an ordinary byte of the number, and flipping its top bit takes the 128
 * away. */
static int32_t split_into_digits(int32_t *weights, int32_t groups, int32_t dropped, int32_t half) {
    typedef int32_t quad __attribute__((vector_size(16)));
    typedef uint32_t unsigned_quad __attribute__((vector_size(16)));
    typedef uint8_t bytes __attribute__((vector_size(16)));
    unsigned_quad used = {1}, total = {0};
    for (int32_t *group = weights; group < weights + 4 * groups; group += 4) {
        quad four;
        memcpy(&four, group, sizeof four);
        const unsigned_quad digits = ((unsigned_quad)(four >> dropped) + 0x808080) ^ 0x808080;
        const bytes by_digit = __builtin_shufflevector((bytes)digits, (bytes)digits, 0, 4, 8, 12, 1, 5, 9, 13,
                                                       2, 6, 10, 14, 3, 7, 11, 15);
        memcpy(group, &by_digit, sizeof by_digit);
        used |= digits;
        total += (unsigned_quad)four;
    }
    ((struct digits *)weights)->start =
        (uint32_t)half + PIXEL_BIAS * (total[0] + total[1] + total[2] + total[3]);
    return 4 - __builtin_clz(used[0] | used[1] | used[2] | used[3]) / 8;
}

ALWAYS_INLINE void add_digits(ints sums[][MOST_DIGITS], const ints *quads, int vectors,
                              const struct digits *group, int digits) {
    UNROLLED
    for (int i = 0; i < digits * vectors; i++)
        sums[i % vectors][i / vectors] = add_dots(sums[i % vectors][i / vectors], quads[i % vectors],
                                                  (ints){0} + group->words[i / vectors]);
}

ALWAYS_INLINE ints join_digits(const ints *sums, int digits, int32_t dropped, uint32_t start) {
    dot_sums total = (dot_sums)sums[0];
    UNROLLED
    for (int digit = 1; digit < digits; digit++)
        total += (dot_sums)sums[digit] << 8 * digit;
    return (ints)((digits < MOST_DIGITS ? total << dropped : total) + start);
}

/* The horizontal pass, on the tiles of tiles.h. */

ALWAYS_INLINE void sum_tile(const struct tile *given, const uint8_t *inputs, ints *totals, int channels,
                            int digits) {
    const struct tile tile = *given;
    const int32_t *record = tile.records;
    for (int32_t x = 0; x < tile.outputs; x++, totals += channels) {
        const ints *quads = (const ints *)(inputs + *record);
        const struct digits *first = (const struct digits *)(record + 1), *group = first;
        ints sums[4][MOST_DIGITS] = {0};
        do {
            add_digits(sums, quads, channels, group, digits);
            quads += channels;
        } while (++group < first + tile.groups);
        UNROLLED
        for (int channel = 0; channel < channels; channel++)
            totals[channel] = join_digits(sums[channel], digits, tile.dropped, first->start);
        record = (const int32_t *)group;
    }
}

ALWAYS_INLINE void filter_tiles(const struct stage *stage, const struct tiles *tiles,
                                const struct kernel_call *call, int channels) {
    /* Each lane gets four pixels of one channel. */
    static const uint8_t orders[4][16] = {{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15},
                                          {0, 2, 4, 6, 1, 3, 5, 7, 8, 10, 12, 14, 9, 11, 13, 15},
                                          {0, 3, 6, 9, 1, 4, 7, 10, 2, 5, 8, 11},
                                          {0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15}};
    const int kept = channels == 3 ? 3 : 4;
    const uint8_t *rows[DOT_ROWS];
    memcpy(rows, call->in, sizeof rows);
    ints *totals = call->scratch, *inputs = totals + tiles->totals_bytes / sizeof *totals;
    for (const struct tile *tile = tiles->list; tile < tiles->list + tiles->count; tile++) {
        const size_t end = (size_t)(tile->first_input + tile->inputs) * (size_t)channels;
        ints *target = inputs, quads[4];
        for (size_t at = (size_t)tile->first_input * (size_t)channels; at < end; at += (size_t)kept * 4) {
            read_quads(rows, at, orders[channels - 1], quads);
            UNROLLED
            for (int i = 0; i < kept; i++)
                *target++ = quads[i];
        }
        if (tile->bits == 8)
            sum_tile(tile, (const uint8_t *)inputs, totals, channels, 1);
        else if (tile->bits == 16)
            sum_tile(tile, (const uint8_t *)inputs, totals, channels, 2);
        else
            sum_tile(tile, (const uint8_t *)inputs, totals, channels, 3);
        write_quads(stage, tile, totals, call->out);
    }
}

static void run_dot_tiles(const struct stage *stage, const void *packed, const struct kernel_call *call) {
    switch (stage->in.channels) {
    case 1: filter_tiles(stage, packed, call, 1); break;
    case 2: filter_tiles(stage, packed, call, 2); break;
    case 3: filter_tiles(stage, packed, call, 3); break;
    default: filter_tiles(stage, packed, call, 4);
    }
}

/* Leaves `bits` at eight for each digit. Only weights of fewer than three digits drop their zero bits. */
static bool pack_dot_tile(const struct stage *stage, struct tile *tile) {
    const struct axis *axis = &stage->x.axis;
    const size_t words = 1 + 4 * (size_t)tile->groups;
    int32_t *record = memset(tile->records, 0, (size_t)tile->outputs * words * sizeof *record), digits = 1;
    for (int32_t x = tile->first_output; x < tile->first_output + tile->outputs; x++, record += words) {
        const int32_t start = axis->first[x] - tile->first_input;
        *record = start / 4 * stage->in.channels * VECTOR_BYTES;
        memcpy(record + 1 + start % 4, AXIS_WEIGHTS(const int32_t, axis, x),
               (size_t)axis->count[x] * sizeof *record);
    }
    tile->dropped = tile->bits < 16 ? tile->dropped : 0;
    for (int32_t x = 0; x < tile->outputs; x++) {
        const int32_t needed = split_into_digits(tile->records + (size_t)x * words + 1, tile->groups,
                                                 tile->dropped, rounding_half(&stage->x));
        digits = MAX(digits, needed);
    }
    tile->bits = 8 * digits;
    return digits <= MOST_DIGITS;
}

static bool choose_dot_tiles(struct kernel *kernel, const struct stage *stage) {
    struct tiles *tiles = tiles_plan(stage, (struct tile_format){4, 4, VECTOR_BYTES, VECTOR_BYTES, 4});
    if (!tiles)
        return false;
    for (int32_t index = 0; index < tiles->count; index++) {
        if (!pack_dot_tile(stage, &tiles->list[index])) {
            free(tiles);
            return true;
        }
    }
    *kernel = (struct kernel){
        LEVEL " dot tiles", run_dot_tiles, tiles, tiles->totals_bytes + tiles->inputs_bytes, DOT_ROWS, true};
    return true;
}

/* The vertical pass. Each output has its number of digits, and then its groups. */

static size_t row_words(const struct axis *axis) {
    return 1 + (size_t)axis->stride;
}

ALWAYS_INLINE void combine_dot_rows(const struct stage *stage, const struct digits *groups,
                                    const struct kernel_call *call, int digits) {
    const int32_t count = stage->y.axis.count[call->y], shift = stage->y.shift;
    const size_t samples = row_samples(stage->out);
    const uint8_t *const *rows = call->in;
    uint8_t *out = call->out[0];
    size_t fetched = 0;
    for (size_t next = 0; next < samples; next += VECTOR_BYTES) {
        /* The last vector overlaps the one before. */
        const size_t at = MIN(next, samples - VECTOR_BYTES);
        ints sums[4][MOST_DIGITS] = {0}, quads[4];
        int32_t tap = 0;
        do {
            interleave_rows(rows + tap, at, quads);
            add_digits(sums, quads, 4, groups + tap / 4, digits);
        } while ((tap += 4) < count);
        UNROLLED
        for (int v = 0; v < 4; v++)
            quads[v] = join_digits(sums[v], digits, 0, groups->start);
        const ints bytes = narrow_rows(quads, shift);
        memcpy(out + at, &bytes, sizeof bytes);
        fetch_upcoming(call, call->upcoming_count, &fetched, at + VECTOR_BYTES);
    }
}

static void run_dot_rows(const struct stage *stage, const void *packed, const struct kernel_call *call) {
    const int32_t *record = (const int32_t *)packed + (size_t)call->y * row_words(&stage->y.axis);
    if (*record < MOST_DIGITS)
        combine_dot_rows(stage, (const struct digits *)(record + 1), call, 2);
    else
        combine_dot_rows(stage, (const struct digits *)(record + 1), call, 3);
}

static bool choose_dot_rows(struct kernel *kernel, const struct stage *stage) {
    const struct axis *axis = &stage->y.axis;
    int32_t *packed = kernel_allocate((size_t)axis->outputs * row_words(axis) * sizeof *packed),
            *record = packed;
    if (!packed)
        return false;
    for (int32_t y = 0; y < axis->outputs; y++, record += row_words(axis)) {
        memcpy(record + 1, AXIS_WEIGHTS(const int32_t, axis, y), (size_t)axis->stride * sizeof *record);
        *record = split_into_digits(record + 1, axis->stride / 4, 0, rounding_half(&stage->y));
        if (*record > MOST_DIGITS) {
            free(packed);
            return true;
        }
    }
    *kernel = (struct kernel){LEVEL " dot rows", run_dot_rows, packed, 0, 1};
    return true;
}

static bool choose_dots(struct kernel *kernel, const struct stage *stage) {
    const struct axis *axis = stage->kind == STAGE_VERTICAL ? &stage->y.axis : &stage->x.axis;
    if (!filters_bytes(stage) || axis->count[axis->outputs / 2] < LEAST_DOT_TAPS)
        return true;
    if (stage->kind == STAGE_VERTICAL)
        return stage->y.rule != RULE_FIXED || row_samples(stage->out) < VECTOR_BYTES ||
               choose_dot_rows(kernel, stage);
    return !suits_tiles(stage) || stage->in.channels > 4 || choose_dot_tiles(kernel, stage);
}
