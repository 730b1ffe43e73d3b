#include "pipeline/orient.h"

#include "base/parallel.h"

/* Small enough that the rows a tile reads stay in cache. */
enum { TILE = 32, SHARED_PIXELS = 1 << 20 };

struct turning {
    const uint8_t *corner;
    ptrdiff_t x_step, y_step;
    samepix_shape shape; /* of the result */
    uint8_t *upright;
};

ALWAYS_INLINE void turn_tiles(const struct turning work, int32_t top, size_t size) {
    for (int32_t left = 0; left < work.shape.width; left += TILE)
        for (int32_t y = top; y < MIN(top + TILE, work.shape.height); y++) {
            uint8_t *target = work.upright + (size_t)y * row_bytes(work.shape) + (size_t)left * size;
            for (int32_t x = left; x < MIN(left + TILE, work.shape.width); x++, target += size)
                memcpy(target, work.corner + x * work.x_step + y * work.y_step, size);
        }
}

static void turn_row_of_tiles(void *context, int64_t index, int thread) {
    const struct turning *work = context;
    if (pixel_bytes(work->shape) == 3)
        turn_tiles(*work, (int32_t)index * TILE, 3);
    else
        turn_tiles(*work, (int32_t)index * TILE, pixel_bytes(work->shape));
}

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
    struct turning work = {pixels, orientation >= 5 ? along_column : along_row,
                           orientation >= 5 ? along_row : along_column, turned, upright};
    parallel_for((int64_t)shape.width * shape.height >= SHARED_PIXELS ? parallel_idle() + 1 : 1,
                 DIVIDE_UP(turned.height, TILE), turn_row_of_tiles, &work);
}
