/* Windows and OS/2 bitmaps. */
#ifndef CODECS_BMP_BMP_H
#define CODECS_BMP_BMP_H

#include "codecs/codec.h"

enum { BMP_FILE_HEADER_BYTES = 14, BMP_CORE_BYTES = 12, BMP_INFO_BYTES = 40, BMP_V4_BYTES = 108 };
enum bmp_compression { BMP_PLAIN, BMP_RUNS_OF_8, BMP_RUNS_OF_4, BMP_MASKED, BMP_MASKED_WITH_ALPHA = 6 };

static inline size_t bmp_stride(int32_t width, size_t bits) {
    return DIVIDE_UP((size_t)width * bits, 32) * 4;
}

/* Between the file's BGR and RGB, either way. Pixels have `from` bytes, and get three. */
void bmp_swap_colors(const uint8_t *restrict row, size_t from, size_t count, uint8_t *restrict swapped);
bool bmp_encode(const struct image *image, const struct encode_options *options, struct buffer *output,
                samepix_error *error);

#endif
