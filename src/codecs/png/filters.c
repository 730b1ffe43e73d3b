#include "codecs/png/filters.h"

#include <string.h>

/* Every x86-64 and Arm processor has vectors of this width, so there is no level to choose. */
typedef uint8_t bytes __attribute__((vector_size(16)));
typedef uint32_t words __attribute__((vector_size(16)));
typedef uint64_t halves __attribute__((vector_size(16)));

#ifdef __SSE2__
#include <emmintrin.h>
#define least(a, b) ((bytes)_mm_min_epu8((__m128i)(a), (__m128i)(b)))
#define greatest(a, b) ((bytes)_mm_max_epu8((__m128i)(a), (__m128i)(b)))
#define excess(a, b) ((bytes)_mm_subs_epu8((__m128i)(a), (__m128i)(b)))
#define mean_down(a, b) ((bytes)_mm_avg_epu8((__m128i)(a), (__m128i)(b)) - (((a) ^ (b)) & 1))
#define totals(a) ((halves)_mm_sad_epu8((__m128i)(a), _mm_setzero_si128()))
#else
#define least(a, b) choose((bytes)((a) < (b)), a, b)
#define greatest(a, b) choose((bytes)((a) < (b)), b, a)
#define excess(a, b) (greatest(a, b) - (b))
#define mean_down(a, b) (((a) & (b)) + (((a) ^ (b)) >> 1))
/* The product adds the four 16-bit sums of each half in its highest bits. */
#define EVEN_BYTES 0x00ff00ff00ff00ff
#define totals(a) ((((halves)(a)&EVEN_BYTES) + ((halves)(a) >> 8 & EVEN_BYTES)) * 0x0001000100010001 >> 48)
#endif

ALWAYS_INLINE bytes choose(bytes mask, bytes if_set, bytes otherwise) {
    return (mask & if_set) | (~mask & otherwise);
}

ALWAYS_INLINE bytes load(const uint8_t *address, size_t size) {
    bytes whole;
    uint64_t part = 0;
    if (size == sizeof whole)
        memcpy(&whole, address, size);
    else
        memcpy(&part, address, size < sizeof part ? size : sizeof part);
    return size == sizeof whole ? whole : size == 4 ? (bytes)(words){(uint32_t)part} : (bytes)(halves){part};
}

/* The Paeth predictor is the corner, unless that lies within a third of the way from one neighbour to the
 * other, or beyond. Then it is the further neighbour. */
ALWAYS_INLINE bytes paeth(bytes left, bytes above, bytes corner) {
    const bytes low = least(left, above), high = greatest(left, above);
    const bytes rise = excess(corner, low), fall = excess(high, corner);
    const bytes takes_high = (bytes)(excess(rise, excess(fall, rise)) == 0),
                takes_low = (bytes)(excess(fall, excess(rise, fall)) == 0);
    return corner + (takes_high & (high - corner)) + (takes_low & (low - corner));
}

ALWAYS_INLINE bytes predict(enum filter filter, bytes left, bytes above, bytes corner) {
    switch (filter) {
    case FILTER_SUB: return left;
    case FILTER_UP: return above;
    case FILTER_AVERAGE: return mean_down(left, above);
    case FILTER_PAETH: return paeth(left, above, corner);
    default: return (bytes){0};
    }
}

/* A pixel takes a slot of 4 or 8 bytes, or the whole vector if the filter does not look left. */
ALWAYS_INLINE void unfilter_row(enum filter filter, const uint8_t *in, const uint8_t *above_row, uint8_t *row,
                                size_t size, size_t pixel, size_t slot) {
    bytes left = {0}, corner = {0};
    for (size_t at = 0; at < size; at += pixel) {
        const bytes above = load(above_row + at, slot);
        left = predict(filter, left, above, corner) + load(in + at, slot);
        corner = above;
        memcpy(row + at, &left, slot);
    }
}

ALWAYS_INLINE void unfilter_one_by_one(const struct filtered_rows *rows, size_t count, size_t slot) {
    const size_t size = rows->size, pixel = rows->pixel;
    for (size_t y = 0; y < count; y++) {
        const uint8_t *in = rows->in + y * rows->in_stride + 1;
        uint8_t *row = rows->out + y * rows->out_stride, *above = row - rows->out_stride;
        switch (in[-1]) {
        case FILTER_SUB: unfilter_row(FILTER_SUB, in, above, row, size, pixel, slot); break;
        case FILTER_UP: unfilter_row(FILTER_UP, in, above, row, size, sizeof(bytes), sizeof(bytes)); break;
        case FILTER_AVERAGE: unfilter_row(FILTER_AVERAGE, in, above, row, size, pixel, slot); break;
        case FILTER_PAETH: unfilter_row(FILTER_PAETH, in, above, row, size, pixel, slot); break;
        default: memcpy(row, in, size);
        }
    }
}

/* Each pixel waits for the one before it, so one row cannot fill a vector. A wave has a slot for each of
 * eight rows, and each row is a pixel behind the one above. */
enum { MOST_WAVE_VECTORS = PNG_ROWS_AT_ONCE / 2 };

struct wave {
    bytes left, corner;
    /* With zeros for the neighbours that a filter does not see, Paeth's predictor is that of Sub, Up or None.
     */
    bytes sees_left, sees_above, averages;
};

ALWAYS_INLINE bytes gather(const uint8_t *first, size_t step, size_t slot) {
    const bytes a = load(first, slot), b = load(first + step, slot);
    if (slot == 8)
        return (bytes)__builtin_shufflevector((halves)a, (halves)b, 0, 2);
    const words low = __builtin_shufflevector((words)a, (words)b, 0, 4, 1, 5),
                high = __builtin_shufflevector((words)load(first + 2 * step, slot),
                                               (words)load(first + 3 * step, slot), 0, 4, 1, 5);
    return (bytes)__builtin_shufflevector((halves)low, (halves)high, 0, 2);
}

ALWAYS_INLINE void scatter(bytes pixels, uint8_t *first, size_t step, size_t slot) {
    UNROLLED
    for (size_t index = 0; index < sizeof pixels / slot; index++) {
        const uint64_t pixel = slot == 8 ? ((halves)pixels)[index] : ((words)pixels)[index];
        memcpy(first + index * step, &pixel, slot);
    }
}

/* Moves each slot on by one, and returns the last in the place of the first. */
ALWAYS_INLINE bytes pass_down(bytes *slots, bytes first, size_t slot) {
    const words all = (words)*slots, none = {0};
    *slots = first | (bytes)(slot == 8 ? __builtin_shufflevector(none, all, 2, 3, 4, 5)
                                       : __builtin_shufflevector(none, all, 3, 4, 5, 6));
    return (bytes)(slot == 8 ? __builtin_shufflevector(all, none, 2, 3, 4, 5)
                             : __builtin_shufflevector(all, none, 3, 4, 5, 6));
}

/* `started` masks the rows that have reached their first pixel, or is NULL once all have. */
ALWAYS_INLINE void advance(struct wave *waves, const struct filtered_rows *rows, size_t at,
                           const uint8_t *started, size_t slot, bool any_averages) {
    const size_t slots = sizeof(bytes) / slot, in_step = rows->in_stride - rows->pixel,
                 out_step = rows->out_stride - rows->pixel;
    bytes carried = load(rows->out - rows->out_stride + at, slot);
    UNROLLED
    for (size_t index = 0; index < PNG_ROWS_AT_ONCE / slots; index++) {
        struct wave *wave = &waves[index];
        bytes above = wave->left;
        carried = pass_down(&above, carried, slot);
        above &= wave->sees_above;
        bytes guess = paeth(wave->left & wave->sees_left, above, wave->corner);
        if (any_averages)
            guess = choose(wave->averages, mean_down(wave->left, above), guess);
        wave->corner = above & wave->sees_left;
        wave->left = guess + gather(rows->in + 1 + at + index * slots * in_step, in_step, slot);
        if (started)
            wave->left &= load(started + index * sizeof(bytes), sizeof(bytes));
        scatter(wave->left, rows->out + at + index * slots * out_step, out_step, slot);
    }
}

ALWAYS_INLINE void unfilter_in_waves(struct filtered_rows rows, size_t slot, bool any_averages) {
    uint8_t masks[4][MOST_WAVE_VECTORS * sizeof(bytes)] = {0}, *started = masks[3];
    for (size_t y = 0; y < PNG_ROWS_AT_ONCE; y++) {
        const enum filter filter = rows.in[y * rows.in_stride];
        memset(masks[0] + y * slot, -(filter != FILTER_NONE && filter != FILTER_UP), slot);
        memset(masks[1] + y * slot, -(filter >= FILTER_UP), slot);
        memset(masks[2] + y * slot, -(filter == FILTER_AVERAGE), slot);
    }
    struct wave waves[MOST_WAVE_VECTORS];
    for (size_t index = 0, size = sizeof(bytes); index < MOST_WAVE_VECTORS; index++)
        waves[index] = (struct wave){.sees_left = load(masks[0] + index * size, size),
                                     .sees_above = load(masks[1] + index * size, size),
                                     .averages = load(masks[2] + index * size, size)};
    size_t at = 0;
    for (size_t y = 0; y + 1 < PNG_ROWS_AT_ONCE; y++, at += rows.pixel) {
        memset(started + y * slot, -1, slot);
        advance(waves, &rows, at, started, slot, true);
    }
    for (const size_t end = at + rows.size; at < end; at += rows.pixel)
        advance(waves, &rows, at, NULL, slot, any_averages);
}

ALWAYS_INLINE void unfilter_in_slots(const struct filtered_rows *rows, size_t count, const int *uses,
                                     size_t slot) {
    /* A wave costs about as much as one or two rows of the slow filters. */
    if (count < PNG_ROWS_AT_ONCE || 2 * uses[FILTER_PAETH] + uses[FILTER_AVERAGE] < 2)
        unfilter_one_by_one(rows, count, slot);
    else if (uses[FILTER_AVERAGE])
        unfilter_in_waves(*rows, slot, true);
    else
        unfilter_in_waves(*rows, slot, false);
}

bool png_unfilter_rows(const struct filtered_rows *rows, size_t count) {
    int uses[FILTER_COUNT] = {0};
    for (size_t y = 0; y < count; y++) {
        if (rows->in[y * rows->in_stride] >= FILTER_COUNT)
            return false;
        uses[rows->in[y * rows->in_stride]]++;
    }
    if (rows->pixel <= 4)
        unfilter_in_slots(rows, count, uses, 4);
    else
        unfilter_in_slots(rows, count, uses, 8);
    return true;
}

ALWAYS_INLINE bytes residues(enum filter filter, const uint8_t *row, const uint8_t *above, size_t pixel) {
    const size_t size = sizeof(bytes);
    return load(row, size) -
           predict(filter, load(row - pixel, size), load(above, size), load(above - pixel, size));
}

void png_filter_row(const uint8_t *row, const uint8_t *above, uint8_t *filtered, size_t size, size_t pixel) {
    const bytes places = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    halves costs[FILTER_COUNT] = {0};
    for (size_t at = 0; at < size; at += sizeof(bytes)) {
        const bytes is_inside = (bytes)(places < (uint8_t)MIN(size - at, sizeof(bytes)));
        UNROLLED
        for (enum filter filter = FILTER_NONE; filter < FILTER_COUNT; filter++) {
            const bytes residue = residues(filter, row + at, above + at, pixel) & is_inside;
            costs[filter] += totals(least(residue, -residue));
        }
    }
    enum filter best = FILTER_NONE;
    for (enum filter filter = FILTER_SUB; filter < FILTER_COUNT; filter++)
        if (costs[filter][0] + costs[filter][1] < costs[best][0] + costs[best][1])
            best = filter;
    *filtered = (uint8_t)best;
    for (size_t at = 0; at < size; at += sizeof(bytes)) {
        const bytes residue = residues(best, row + at, above + at, pixel);
        memcpy(filtered + 1 + at, &residue, sizeof residue);
    }
}
