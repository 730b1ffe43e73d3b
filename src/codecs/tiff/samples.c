#include "codecs/tiff/tiff.h"

#ifdef HAVE_TIFF
/* Samples of other widths are packed from the highest bit down. */
ALWAYS_INLINE uint32_t packed_sample(const uint8_t *row, size_t index, unsigned bits) {
    const size_t first = index * bits, last = first + bits - 1;
    uint32_t value = row[first / 8];
    for (size_t at = first / 8 + 1; 8 % bits && at <= last / 8; at++)
        value = value << 8 | row[at];
    return value >> (7 - last % 8) & ((1U << bits) - 1);
}

/* One sample of each pixel. Both steps count samples. */
ALWAYS_INLINE void unpack_band(const uint8_t *restrict row, size_t index, size_t row_step,
                               uint8_t *restrict pixels, size_t step, size_t count, unsigned bits) {
    for (size_t at = 0; at < count * step; at += step, index += row_step) {
        if (bits % 8 == 0)
            memcpy(pixels + at * (bits / 8), row + index * (bits / 8), bits / 8);
        else if (bits < 8)
            pixels[at] = (uint8_t)packed_sample(row, index, bits);
        else
            WRITE_AS(uint16_t, pixels + 2 * at, packed_sample(row, index, bits));
    }
}

void tiff_unpack(const struct tiff_samples *samples, const uint8_t *row, size_t first, size_t count,
                 int32_t plane, uint8_t *pixels) {
    const size_t size = type_size(samples->type), step = (size_t)samples->kept;
    const size_t row_step = samples->is_planar ? 1 : (size_t)samples->stored;
    const unsigned bits = (unsigned)samples->bits;
    if (row_step == step && bits == 8 * size) {
        memcpy(pixels, row + first * step * size, count * step * size);
        return;
    }
    for (size_t band = 0; band < (samples->is_planar ? 1 : step); band++) {
        const size_t index = first * row_step + band;
        uint8_t *target = pixels + (band + (size_t)plane) * size;
        switch (bits) {
        case 1: unpack_band(row, index, row_step, target, step, count, 1); break;
        case 8: unpack_band(row, index, row_step, target, step, count, 8); break;
        case 16: unpack_band(row, index, row_step, target, step, count, 16); break;
        case 32: unpack_band(row, index, row_step, target, step, count, 32); break;
        default: unpack_band(row, index, row_step, target, step, count, bits);
        }
    }
}

/* As Pillow does it: rounding down. Where alpha is 0, so is the colour. */
static void unpremultiply(uint8_t *pixels, size_t count, size_t channels, size_t size, bool narrows) {
    for (uint8_t *pixel = pixels; pixel < pixels + count * channels * size; pixel += channels * size) {
        uint8_t *last = pixel + (channels - 1) * size;
        const unsigned alpha = size == 1 || narrows ? last[size - 1] : READ_AS(uint16_t, last);
        for (uint8_t *sample = pixel; sample < last; sample += size)
            if (size == 1 || narrows)
                sample[0] = sample[size - 1] =
                    (uint8_t)(alpha ? MIN(sample[size - 1] * 255U / alpha, 255) : 0);
            else
                WRITE_AS(uint16_t, sample,
                         alpha ? MIN(READ_AS(uint16_t, sample) * 65535U / alpha, 65535) : 0);
    }
}

/* Pillow's own conversion has each term to 6 fractional bits. */
static int chroma_term(double weight, uint8_t chroma) {
    return (int)(weight * (chroma - 128) * 64 + 0.5);
}

static void convert_ycbcr(uint8_t *pixels, size_t count) {
    for (uint8_t *pixel = pixels; pixel < pixels + 3 * count; pixel += 3) {
        const int luma = pixel[0], red = luma + (chroma_term(1.402, pixel[2]) >> 6),
                  green = luma + ((chroma_term(-0.34414, pixel[1]) + chroma_term(-0.71414, pixel[2])) >> 6),
                  blue = luma + (chroma_term(1.772, pixel[1]) >> 6);
        pixel[0] = (uint8_t)CLAMP(red, 0, 255);
        pixel[1] = (uint8_t)CLAMP(green, 0, 255);
        pixel[2] = (uint8_t)CLAMP(blue, 0, 255);
    }
}

static bool check_unsigned_range(const uint8_t *pixels, size_t bytes, size_t size, samepix_error *error) {
    uint8_t high_bytes = 0;
    for (size_t at = size - 1; at < bytes; at += size)
        high_bytes |= pixels[at];
    return high_bytes < 0x80 ||
           fail(error, SAMEPIX_UNAVAILABLE, "TIFF with unsigned samples of 2^%zu or more is not supported",
                8 * size - 1);
}

bool tiff_finish_pixels(const struct tiff_samples *samples, const struct picture *picture, uint8_t *pixels,
                        size_t count, samepix_error *error) {
    const size_t size = type_size(samples->type), channels = (size_t)samples->kept;
    if (samples->fills_byte || samples->inverts) {
        const uint8_t factor = (uint8_t)(255 / ((1 << samples->bits) - 1)), flip = samples->inverts ? 255 : 0;
        for (size_t x = 0; x < count; x++)
            pixels[x] = (uint8_t)(pixels[x] * factor) ^ flip;
    }
    if (samples->is_premultiplied)
        unpremultiply(pixels, count, channels, size, samples->narrows);
    if (samples->converts_ycbcr)
        convert_ycbcr(pixels, count);
    for (size_t x = samples->has_palette_and_alpha ? count : 0; x--;) {
        const uint8_t alpha = pixels[2 * x + 1];
        memcpy(pixels + 4 * x, picture->palette[pixels[2 * x]], 3);
        pixels[4 * x + 3] = alpha;
    }
    /* The file has a* and b* signed. */
    for (size_t x = 0; picture->model == MODEL_LAB && x < count; x++) {
        pixels[3 * x + 1] ^= 0x80;
        pixels[3 * x + 2] ^= 0x80;
    }
    return samples->is_signed || samples->type != SAMEPIX_I64 ||
           check_unsigned_range(pixels, count * channels * size, size, error);
}
#endif
