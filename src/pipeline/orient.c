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

/* Swaps `count` items of `size` bytes, going forward from `a` and by `step` from `b`. */
ALWAYS_INLINE void swap_items(uint8_t *restrict a, uint8_t *restrict b, ptrdiff_t step, size_t count,
                              size_t size) {
    for (size_t item = 0; item < count; item++, a += size, b += step) {
        for (size_t at = 0; at < size; at += sizeof(uint64_t)) {
            uint64_t held;
            const size_t bytes = MIN(size - at, sizeof held);
            memcpy(&held, a + at, bytes);
            memcpy(a + at, b + at, bytes);
            memcpy(b + at, &held, bytes);
        }
    }
}

ALWAYS_INLINE void reverse_items(uint8_t *row, size_t count, size_t size) {
    swap_items(row, row + (count - 1) * size, -(ptrdiff_t)size, count / 2, size);
}

static void reverse_row(uint8_t *row, size_t count, size_t size) {
    switch (size) {
    case 1: reverse_items(row, count, 1); break;
    case 2: reverse_items(row, count, 2); break;
    case 3: reverse_items(row, count, 3); break;
    case 4: reverse_items(row, count, 4); break;
    case 12: reverse_items(row, count, 12); break;
    default: reverse_items(row, count, size);
    }
}

void flip_image(const struct image *image, uint8_t *pixels, samepix_flip flip) {
    const samepix_shape shape = image->picture.shape;
    const size_t size = image->planar ? type_size(shape.type) : pixel_bytes(shape);
    const size_t row = size * (size_t)shape.width, plane = row * (size_t)shape.height;
    const size_t total = image_total_bytes(image);
    for (size_t at = 0; flip == SAMEPIX_FLIP_HORIZONTAL && at < total; at += row)
        reverse_row(pixels + at, (size_t)shape.width, size);
    for (size_t at = 0; flip == SAMEPIX_FLIP_VERTICAL && at < total; at += plane)
        for (size_t top = 0, bottom = plane - row; top < bottom; top += row, bottom -= row)
            swap_items(pixels + at + top, pixels + at + bottom, 1, row, 1);
}
