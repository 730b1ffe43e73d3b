/* Uncompressed. Only a file with transparency gets the later header, whose masks say that it has alpha. */
#include "codecs/bmp/bmp.h"
#include "codecs/expand.h"

static void write_header(uint8_t *file, samepix_shape shape, size_t header_bytes, size_t bits,
                         size_t colors) {
    enum { PIXELS_A_METRE = 3780, SRGB = 0x73524742 };
    const uint32_t start = (uint32_t)(BMP_FILE_HEADER_BYTES + header_bytes + 4 * colors),
                   bytes = (uint32_t)(bmp_stride(shape.width, bits) * (size_t)shape.height);
    // clang-format off
    const uint32_t words[3 + BMP_V4_BYTES / 4] = {
        start + bytes, 0, start,
        (uint32_t)header_bytes, (uint32_t)shape.width, (uint32_t)shape.height, 1 | (uint32_t)bits << 16,
        bits == 32 ? BMP_MASKED : BMP_PLAIN, bytes, PIXELS_A_METRE, PIXELS_A_METRE, (uint32_t)colors, (uint32_t)colors,
        0xff0000, 0xff00, 0xff, 0xff000000, SRGB};
    // clang-format on
    file[0] = 'B';
    file[1] = 'M';
    memcpy(file + 2, words, BMP_FILE_HEADER_BYTES - 2 + header_bytes);
}

static void write_row(const struct picture *picture, const uint8_t *pixels, size_t bits, uint8_t *row) {
    const size_t width = (size_t)picture->shape.width;
    switch (bits) {
    case 1: pack_bilevel_row(pixels, picture->shape.width, row); break;
    case 8: memcpy(row, pixels, width); break;
    case 24: bmp_swap_colors(pixels, 3, width, row); break;
    default:
        expand_row_to_rgba(picture, pixels, row);
        for (uint8_t *pixel = row; pixel < row + 4 * width; pixel += 4) {
            const uint8_t red = pixel[0];
            pixel[0] = pixel[2];
            pixel[2] = red;
        }
    }
}

bool bmp_encode(const struct image *image, const struct encode_options *options, struct buffer *output,
                samepix_error *error) {
    const struct picture *picture = &image->picture;
    const samepix_shape shape = picture->shape;
    const size_t bits = picture->has_key || picture_has_transparency(picture) ? 32
                        : picture->model == MODEL_BILEVEL                     ? 1
                                                                              : 8 * (size_t)shape.channels;
    const bool has_palette = bits == 8 && picture->model == MODEL_PALETTE;
    /* Two entries could be taken for a one-bit image. */
    const size_t colors = has_palette ? (size_t)MAX(palette_entries_needed(image), 3)
                          : bits <= 8 ? (size_t)1 << bits
                                      : 0;
    const size_t header_bytes = bits == 32 ? BMP_V4_BYTES : BMP_INFO_BYTES,
                 stride = bmp_stride(shape.width, bits);
    const size_t start = BMP_FILE_HEADER_BYTES + header_bytes + 4 * colors,
                 size = start + stride * (size_t)shape.height;
    if (size > UINT32_MAX)
        return fail(error, SAMEPIX_TOO_LARGE, "BMP holds up to 4 GiB; write TIFF");
    if (!buffer_reserve(output, output->size + size, error))
        return false;
    uint8_t *file = memset(output->data + output->size, 0, size);
    output->size += size;
    write_header(file, shape, header_bytes, bits, colors);
    for (size_t index = 0; index < colors; index++) {
        uint8_t *entry = file + start - 4 * (colors - index);
        if (has_palette)
            bmp_swap_colors(picture->palette[index], 4, 1, entry);
        else
            memset(entry, (int)(index * 255 / (colors - 1)), 3);
    }
    for (size_t y = 0; y < (size_t)shape.height; y++)
        write_row(picture, image->pixels + y * row_bytes(shape), bits, file + size - (y + 1) * stride);
    return true;
}
