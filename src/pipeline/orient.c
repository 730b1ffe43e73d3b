#include "pipeline/orient.h"

/* Small enough that the rows a tile reads stay in cache. */
enum { TILE = 32 };

void orient_pixels(const uint8_t *pixels, samepix_shape shape, int orientation, uint8_t *upright) {
    const samepix_shape turned = oriented_shape(shape, orientation);
    const size_t size = pixel_bytes(shape);
    ptrdiff_t along_row = (ptrdiff_t)size, along_column = (ptrdiff_t)row_bytes(shape);
    if (orientation == 2 || orientation == 3 || orientation == 7 || orientation == 8) {
        pixels += along_row * (shape.width - 1);
        along_row = -along_row;
    }
    if (orientation == 3 || orientation == 4 || orientation == 6 || orientation == 7) {
        pixels += along_column * (shape.height - 1);
        along_column = -along_column;
    }
    const ptrdiff_t x_step = orientation >= 5 ? along_column : along_row,
                    y_step = orientation >= 5 ? along_row : along_column;
    for (int32_t left = 0; left < turned.width; left += TILE) {
        for (int32_t y = 0; y < turned.height; y++) {
            uint8_t *target = upright + (size_t)y * row_bytes(turned) + (size_t)left * size;
            for (int32_t x = left; x < MIN(left + TILE, turned.width); x++, target += size)
                memcpy(target, pixels + x * x_step + y * y_step, size);
        }
    }
}
