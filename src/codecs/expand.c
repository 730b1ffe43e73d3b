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
