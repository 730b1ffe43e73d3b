/* Seeded random pictures between guard pages, and libjpeg's calls to write them. */
#ifndef TESTS_JPEG_PICTURES_H
#define TESTS_JPEG_PICTURES_H

#include "codecs/jpeg/errors.h"
#include "random_plan.h"

struct drawn {
    samepix_shape shape;
    struct guarded memory;
};

/* Bands of flat colour, slopes, noise and hard edges, so that the bits of an MCU vary a thousandfold. */
static inline struct drawn draw_picture(struct random *random) {
    const int32_t longest = one_in(random, 40) ? 1000 : one_in(random, 4) ? 20 : 200;
    const samepix_shape shape = {random_from(random, 1, longest), random_from(random, 1, longest),
                                 one_in(random, 5) ? 1 : 3, SAMEPIX_U8};
    const struct drawn drawn = {shape, guarded_allocate(image_bytes(shape), one_in(random, 4))};
    uint8_t *sample = drawn.memory.bytes;
    for (int32_t y = 0; y < shape.height;) {
        const uint64_t noise = (1U << random_from(random, 0, 8)) - 1,
                       slope = (uint64_t)random_from(random, 0, 2), base = random_bits(random);
        const bool is_stark = one_in(random, 6);
        const int32_t end = y + random_from(random, 1, shape.height);
        for (; y < MIN(end, shape.height); y++) {
            for (size_t at = 0; at < row_bytes(shape); at++) {
                const uint64_t value = (base >> 8 * (at % 3)) + slope * (at / 3 + (size_t)y) +
                                       (noise ? random_bits(random) & noise : 0);
                *sample++ = (uint8_t)(is_stark ? -(value >> 7 & 1) : value);
            }
        }
    }
    return drawn;
}

static inline void describe_drawn(struct jpeg_compress_struct *info, struct drawn drawn) {
    info->image_width = (JDIMENSION)drawn.shape.width;
    info->image_height = (JDIMENSION)drawn.shape.height;
    info->input_components = drawn.shape.channels;
    info->in_color_space = drawn.shape.channels == 1 ? JCS_GRAYSCALE : JCS_RGB;
}

static inline void compress_drawn(struct jpeg_compress_struct *info, struct drawn drawn) {
    while (info->next_scanline < info->image_height)
        jpeg_write_scanlines(
            info, &(JSAMPROW){drawn.memory.bytes + info->next_scanline * row_bytes(drawn.shape)}, 1);
    jpeg_finish_compress(info);
    jpeg_destroy_compress(info);
}

#endif
