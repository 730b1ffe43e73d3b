/* PNG's five row filters. A filtered row is its type byte and then `size` bytes. Pixels have 1 to 8 bytes. */
#ifndef CODECS_PNG_FILTERS_H
#define CODECS_PNG_FILTERS_H

#include "base/common.h"

enum filter { FILTER_NONE, FILTER_SUB, FILTER_UP, FILTER_AVERAGE, FILTER_PAETH, FILTER_COUNT };

/* Both functions may read and write PNG_FILTER_SLACK bytes before and after each row. */
enum { PNG_FILTER_SLACK = 64, PNG_ROWS_AT_ONCE = 8 };

struct filtered_rows {
    const uint8_t *in;
    uint8_t *out; /* which has the row above at `out - out_stride` */
    size_t in_stride, out_stride;
    size_t size, pixel;
};

/* `count` is at most PNG_ROWS_AT_ONCE, which is the fastest. False for an unknown type. */
bool png_unfilter_rows(const struct filtered_rows *rows, size_t count);

/* Picks the filter that leaves the smallest differences. `row` and `above` have one pixel of zeros before
 * them. */
void png_filter_row(const uint8_t *row, const uint8_t *above, uint8_t *filtered, size_t size, size_t pixel);

#endif
