#include "codecs/expand.h"
#include "codecs/netpbm/netpbm.h"

/* A set bit is black. */
static bool encode_bits(const struct image *image, struct buffer *output, samepix_error *error) {
    const samepix_shape shape = image->picture.shape;
    const size_t stride = DIVIDE_UP((size_t)shape.width, 8);
    if (!buffer_printf(output, error, "P4\n%d %d\n", shape.width, shape.height) ||
        !buffer_reserve(output, output->size + stride * (size_t)shape.height, error))
        return false;
    for (size_t y = 0; y < (size_t)shape.height; y++, output->size += stride) {
        uint8_t *row = output->data + output->size;
        pack_bilevel_row(image->pixels + y * row_bytes(shape), shape.width, row);
        for (size_t at = 0; at < stride; at++)
            row[at] ^= (uint8_t)(0xff00 >> MIN((size_t)shape.width - 8 * at, 8));
    }
    return true;
}

bool netpbm_encode(const struct image *image, const struct encode_options *options, struct buffer *output,
                   samepix_error *error) {
    const samepix_shape shape = image->picture.shape;
    if (image->picture.model == MODEL_BILEVEL)
        return encode_bits(image, output, error);
    const bool is_gray = shape.channels == 1, is_real = shape.type == SAMEPIX_F32;
    const size_t stride = row_bytes(shape), height = (size_t)shape.height;
    if (!buffer_printf(output, error, "P%c\n%d %d\n%s\n", (is_real ? "Ff" : "65")[is_gray], shape.width,
                       shape.height,
                       is_real                     ? "-1.0"
                       : shape.type == SAMEPIX_U16 ? "65535"
                                                   : "255") ||
        !buffer_reserve(output, output->size + stride * height, error))
        return false;
    for (size_t y = 0; y < height; y++, output->size += stride) {
        const uint8_t *pixels = image->pixels + (is_real ? height - 1 - y : y) * stride;
        if (shape.type == SAMEPIX_U16)
            swap_16_bits(pixels, row_samples(shape), output->data + output->size);
        else
            memcpy(output->data + output->size, pixels, stride);
    }
    return true;
}
