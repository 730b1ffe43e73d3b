/* What lies beyond the edges of an image. */
#ifndef ENGINE_CHAIN_BORDER_H
#define ENGINE_CHAIN_BORDER_H

#include <string.h>

#include "base/common.h"

/* Before the pixels a b c come a a, or b a, or c b. */
enum border { BORDER_REPEAT, BORDER_MIRROR, BORDER_REFLECT };

/* The pixel that stands at any place along an axis of `length`. */
static inline int32_t border_index(enum border border, int32_t place, int32_t length) {
    if (border == BORDER_REPEAT || length == 1 || (place >= 0 && place < length))
        return CLAMP(place, 0, length - 1);
    const int32_t period = border == BORDER_MIRROR ? 2 * length : 2 * length - 2;
    const int32_t phase = (place % period + period) % period;
    return phase < length ? phase : period - (border == BORDER_MIRROR) - phase;
}

/* Puts a row of pixels of `size` bytes at `left` in a wider one, with its border on both sides. */
static inline void extend_row(const uint8_t *row, int32_t width, size_t size, enum border border,
                              int32_t left, int32_t whole_width, uint8_t *whole) {
    memcpy(whole + (size_t)left * size, row, (size_t)width * size);
    for (int32_t x = left ? 0 : width; x < whole_width; x += x + 1 == left ? width + 1 : 1)
        memcpy(whole + (size_t)x * size, row + (size_t)border_index(border, x - left, width) * size, size);
}

#endif
