/* PNG's five row filters. A filtered row is its type byte and then `size` bytes. */
#ifndef CODECS_PNG_FILTERS_H
#define CODECS_PNG_FILTERS_H

#include "base/common.h"

enum filter { FILTER_NONE, FILTER_SUB, FILTER_UP, FILTER_AVERAGE, FILTER_PAETH, FILTER_COUNT };
enum { PNG_FILTER_SLACK = 16 };

/* For pixels of up to 4 bytes. May read and write PNG_FILTER_SLACK bytes past each row. False for an unknown
 * type. */
bool png_unfilter_row(const uint8_t *filtered, const uint8_t *above, uint8_t *row, size_t size, size_t pixel);

/* Picks the filter that leaves the smallest differences. `row` and `above` have one pixel of zeros before
 * them. */
void png_filter_row(const uint8_t *row, const uint8_t *above, uint8_t *filtered, size_t size, size_t pixel);

#endif
