#include "codecs/expand.h"

void expand_row_to_rgba(const struct picture *picture, const uint8_t *row, uint8_t *rgba) {
    const size_t size = type_size(picture->shape.type), pixel = pixel_bytes(picture->shape);
    const size_t step = picture->shape.channels >= 3 ? size : 0;
    for (int32_t x = 0; x < picture->shape.width; x++, row += pixel, rgba += 4 * size) {
        if (picture->model == MODEL_PALETTE) {
            memcpy(rgba, picture->palette[*row], 4);
            continue;
        }
        bool is_key = picture->has_key;
        for (size_t channel = 0; channel < 3; channel++) {
            memcpy(rgba + channel * size, row + channel * step, size);
            is_key = is_key && load_sample(picture->shape.type, row + channel * step) ==
                                   picture->key[step ? channel : 0];
        }
        if (model_has_alpha(picture->model))
            memcpy(rgba + 3 * size, row + pixel - size, size);
        else
            memset(rgba + 3 * size, is_key ? 0 : 0xff, size);
    }
}

void pack_bilevel_row(const uint8_t *row, int32_t width, uint8_t *bits) {
    memset(bits, 0, DIVIDE_UP((size_t)width, 8));
    for (int32_t x = 0; x < width; x++)
        bits[x / 8] |= (uint8_t)((row[x] & 0x80) >> x % 8);
}

int palette_entries_needed(const struct image *image) {
    uint8_t highest = 0;
    for (size_t at = 0, count = image_total_bytes(image); at < count; at++)
        highest = MAX(highest, image->pixels[at]);
    return MAX(image->picture.palette_size, highest + 1);
}

ALWAYS_INLINE uint8_t packed_at(const uint8_t *row, size_t index, size_t bits, uint8_t factor) {
    return (uint8_t)((row[index * bits / 8] >> (8 - bits - index * bits % 8) & ((1 << bits) - 1)) * factor);
}

ALWAYS_INLINE void unpack(const uint8_t *restrict row, size_t first, size_t count, size_t bits,
                          uint8_t factor, uint8_t *restrict samples) {
    const size_t each = 8 / bits, lead = MIN(ROUND_UP(first, each) - first, count),
                 whole = (count - lead) / each;
    for (size_t index = 0; index < lead; index++)
        samples[index] = packed_at(row, first + index, bits, factor);
    const uint8_t *bytes = row + (first + lead) / each;
    for (size_t byte = 0; byte < whole; byte++) {
        UNROLLED
        for (size_t index = 0; index < each; index++)
            samples[lead + byte * each + index] = packed_at(bytes + byte, index, bits, factor);
    }
    for (size_t index = lead + whole * each; index < count; index++)
        samples[index] = packed_at(row, first + index, bits, factor);
}

void unpack_bits(const uint8_t *row, size_t first, size_t count, int bits, uint8_t factor, uint8_t *samples) {
    switch (bits) {
    case 1: unpack(row, first, count, 1, factor, samples); break;
    case 2: unpack(row, first, count, 2, factor, samples); break;
    default: unpack(row, first, count, 4, factor, samples);
    }
}

void swap_16_bits(const uint8_t *restrict samples, size_t count, uint8_t *restrict swapped) {
    for (size_t at = 0; at < 2 * count; at += 2) {
        const uint16_t sample = READ_AS(uint16_t, samples + at);
        WRITE_AS(uint16_t, swapped + at, sample << 8 | sample >> 8);
    }
}

void key_to_alpha(const uint16_t key[3], samepix_shape shape, size_t count, uint8_t *pixels) {
    const size_t size = type_size(shape.type), colors = (size_t)shape.channels - 1;
    for (size_t x = count; x--;) {
        uint8_t *pixel = memmove(pixels + x * (colors + 1) * size, pixels + x * colors * size, colors * size);
        bool is_key = true;
        for (size_t channel = 0; channel < colors; channel++)
            is_key &= (size == 1 ? pixel[channel] : READ_AS(uint16_t, pixel + 2 * channel)) == key[channel];
        memset(pixel + colors * size, is_key ? 0 : 0xff, size);
    }
}
