#include "codecs/png/filters.h"

#include <stdlib.h>
#include <string.h>

/* One pixel, a channel in each 16-bit lane. Each pixel waits for the one before, so wider gains nothing. */
typedef int16_t lanes __attribute__((vector_size(16)));
typedef uint8_t bytes __attribute__((vector_size(16)));
typedef uint32_t words __attribute__((vector_size(16)));

ALWAYS_INLINE lanes load_pixel(const uint8_t *address) {
    uint32_t word;
    memcpy(&word, address, sizeof word);
    return (lanes)__builtin_shufflevector((bytes)(words){word}, (bytes){0}, 0, 16, 1, 17, 2, 18, 3, 19, 4, 20,
                                          5, 21, 6, 22, 7, 23);
}

ALWAYS_INLINE void store_pixel(uint8_t *address, lanes pixel) {
    bytes low = __builtin_shufflevector((bytes)pixel, (bytes)pixel, 0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22,
                                        24, 26, 28, 30);
    memcpy(address, &low, sizeof(uint32_t));
}

ALWAYS_INLINE lanes choose(lanes mask, lanes if_set, lanes otherwise) {
    return (mask & if_set) | (~mask & otherwise);
}

/* The Paeth predictor is always the larger or smaller of left and above, or the corner, and one threshold
 * against those two tells which. That needs no absolute values. */
ALWAYS_INLINE lanes paeth_pixel(lanes left, lanes above, lanes corner) {
    lanes threshold = corner * 3 - above - left, left_is_less = left < above;
    lanes low = choose(left_is_less, left, above), high = choose(left_is_less, above, left);
    return choose(threshold > low, choose(high > threshold, corner, low), high);
}

ALWAYS_INLINE void unfilter_pixels(enum filter filter, const uint8_t *in, const uint8_t *above_row,
                                   uint8_t *row, size_t size, size_t pixel) {
    lanes left = {0}, corner = {0};
    for (size_t at = 0; at < size; at += pixel) {
        lanes above = load_pixel(above_row + at);
        lanes guess = filter == FILTER_SUB       ? left
                      : filter == FILTER_AVERAGE ? (left + above) >> 1
                                                 : paeth_pixel(left, above, corner);
        left = (lanes)((bytes)guess + (bytes)load_pixel(in + at));
        corner = above;
        store_pixel(row + at, left);
    }
}

bool png_unfilter_row(const uint8_t *filtered, const uint8_t *above, uint8_t *row, size_t size,
                      size_t pixel) {
    const uint8_t *in = filtered + 1;
    switch (*filtered) {
    case FILTER_NONE: memcpy(row, in, size); break;
    case FILTER_SUB: unfilter_pixels(FILTER_SUB, in, above, row, size, pixel); break;
    case FILTER_AVERAGE: unfilter_pixels(FILTER_AVERAGE, in, above, row, size, pixel); break;
    case FILTER_PAETH: unfilter_pixels(FILTER_PAETH, in, above, row, size, pixel); break;
    case FILTER_UP:
        for (size_t at = 0; at < size; at++)
            row[at] = (uint8_t)(in[at] + above[at]);
        break;
    default: return false;
    }
    return true;
}

ALWAYS_INLINE uint8_t residue(enum filter filter, const uint8_t *row, const uint8_t *above_row, size_t at,
                              size_t pixel) {
    const int16_t left = (row - pixel)[at], above = above_row[at], corner = (above_row - pixel)[at];
    const int16_t threshold = (int16_t)(corner * 3 - above - left), low = MIN(left, above),
                  high = MAX(left, above);
    switch (filter) {
    case FILTER_SUB: return (uint8_t)(row[at] - left);
    case FILTER_UP: return (uint8_t)(row[at] - above);
    case FILTER_AVERAGE: return (uint8_t)(row[at] - ((left + above) >> 1));
    case FILTER_PAETH:
        return (uint8_t)(row[at] - (threshold > low ? (high > threshold ? corner : low) : high));
    default: return row[at];
    }
}

void png_filter_row(const uint8_t *row, const uint8_t *above, uint8_t *filtered, size_t size, size_t pixel) {
    uint32_t least = UINT32_MAX;
    UNROLLED
    for (enum filter filter = FILTER_NONE; filter < FILTER_COUNT; filter++) {
        uint32_t cost = 0;
        for (size_t at = 0; at < size; at++)
            cost += (uint32_t)abs((uint8_t)(residue(filter, row, above, at, pixel) ^ 0x80) - 0x80);
        if (cost < least) {
            least = cost;
            *filtered = (uint8_t)filter;
        }
    }
    UNROLLED
    for (enum filter filter = FILTER_NONE; filter < FILTER_COUNT; filter++)
        if (*filtered == filter)
            for (size_t at = 0; at < size; at++)
                filtered[1 + at] = residue(filter, row, above, at, pixel);
}
