#include "diagnose/compare/patterns.h"

#include "base/limits.h"

const struct name pattern_names[] = {{"ramp", PATTERN_RAMP},
                                     {"checkerboard", PATTERN_CHECKERBOARD},
                                     {"circle", PATTERN_CIRCLE},
                                     {"zone-plate", PATTERN_ZONE_PLATE},
                                     {NULL, 0}};

static double pattern_value(enum pattern pattern, samepix_shape shape, int32_t x, int32_t y,
                            int32_t channel) {
    const double radius = hypot(x + 0.5 - shape.width / 2.0, y + 0.5 - shape.height / 2.0);
    switch (pattern) {
    case PATTERN_RAMP: {
        /* arange(C * H * W).reshape(C, H, W), squeezed into 8 bits if it is longer. */
        const double count = (double)image_bytes(shape);
        return (((double)channel * shape.height + y) * shape.width + x) * fmin(255 / (count - 1), 1);
    }
    case PATTERN_CHECKERBOARD: return (x + y) % 2 ? 255 : 0;
    case PATTERN_CIRCLE: return fabs(radius - 0.375 * MIN(shape.width, shape.height)) < 0.5 ? 255 : 0;
    default: /* The rings reach two pixels a cycle at the middle of the farther edges. */
        return 127.5 + 127.5 * cos(M_PI * radius * radius / MAX(shape.width, shape.height));
    }
}

bool pattern_draw(enum pattern pattern, struct extent size, int64_t max_pixels, struct held_image *held,
                  samepix_error *error) {
    static const samepix_shape usual[] = {[PATTERN_RAMP] = {8, 9, 3, SAMEPIX_U8},
                                          [PATTERN_CHECKERBOARD] = {128, 128, 1, SAMEPIX_U8},
                                          [PATTERN_CIRCLE] = {128, 128, 1, SAMEPIX_U8},
                                          [PATTERN_ZONE_PLATE] = {256, 256, 1, SAMEPIX_U8}};
    samepix_shape shape = usual[pattern];
    if (size.width) {
        shape.width = size.width;
        shape.height = size.height;
    }
    if (!check_pixel_count(shape.width, shape.height, max_pixels, "the pattern", error) ||
        !held_allocate(held, shape, error))
        return false;
    uint8_t *sample = held->pixels.data;
    for (int32_t y = 0; y < shape.height; y++)
        for (int32_t x = 0; x < shape.width; x++)
            for (int32_t channel = 0; channel < shape.channels; channel++)
                store_sample(SAMEPIX_U8, sample++, pattern_value(pattern, shape, x, y, channel),
                             ROUND_HALF_EVEN);
    return true;
}
