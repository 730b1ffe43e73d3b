/* Interleaved strips under Deflate, so that whatever was read from a TIFF can be written as one. */
#include <stdlib.h>

#include "codecs/exif.h"
#include "codecs/expand.h"
#include "codecs/tiff/tiff.h"

#ifdef HAVE_TIFF
enum { STRIP_BYTES = 256 << 10 };

struct tiff_encoder {
    struct tiff_file file;
    const struct image *image;
    bool splits_bands; /* into a page for each */
    bool expands;      /* a TIFF has transparency only as alpha */
    enum color_model model;
    samepix_shape shape;
    size_t row_bytes;
    uint32_t strip_rows;
};

static bool set_palette(TIFF *handle, const struct picture *picture) {
    uint16_t colors[3][256];
    for (int index = 0; index < 256; index++)
        for (int channel = 0; channel < 3; channel++)
            colors[channel][index] = (uint16_t)(picture->palette[index][channel] * 257);
    return libtiff.TIFFSetField(handle, TIFFTAG_COLORMAP, colors[0], colors[1], colors[2]);
}

static bool set_color(const struct tiff_encoder *encoder) {
    TIFF *handle = encoder->file.handle;
    const struct band_meanings *bands = &encoder->image->picture.bands;
    const bool is_plain = encoder->model == MODEL_CHANNELS;
    const bool is_rgb = encoder->model == MODEL_RGB || encoder->model == MODEL_RGBA ||
                        encoder->model == MODEL_BGR || (is_plain && bands->start_with_rgb);
    const int extra_count = encoder->shape.channels - (is_rgb ? 3 : 1);
    uint16_t *extras = calloc((size_t)extra_count + 1, sizeof *extras);
    if (extras)
        extras[0] = model_has_alpha(encoder->model) ? EXTRASAMPLE_UNASSALPHA
                    : is_plain                      ? bands->first_extra
                                                    : 0;
    const bool done =
        extras &&
        libtiff.TIFFSetField(handle, TIFFTAG_PHOTOMETRIC,
                             is_rgb                            ? PHOTOMETRIC_RGB
                             : encoder->model == MODEL_PALETTE ? PHOTOMETRIC_PALETTE
                             : bands->have_white_as_zero       ? PHOTOMETRIC_MINISWHITE
                                                               : PHOTOMETRIC_MINISBLACK) &&
        (!extra_count || libtiff.TIFFSetField(handle, TIFFTAG_EXTRASAMPLES, extra_count, extras)) &&
        (encoder->model != MODEL_PALETTE || set_palette(handle, &encoder->image->picture));
    free(extras);
    return done;
}

static bool set_metadata(TIFF *handle, const struct picture *picture) {
    const struct xmp_packet packet = xmp_write(picture->orientation);
    if (picture->icc_size &&
        !libtiff.TIFFSetField(handle, TIFFTAG_ICCPROFILE, (uint32_t)picture->icc_size, picture->icc))
        return false;
    return picture->orientation <= 1 ||
           (picture->orientation_place == PLACE_XMP
                ? libtiff.TIFFSetField(handle, TIFFTAG_XMLPACKET, (uint32_t)strlen(packet.text), packet.text)
                : libtiff.TIFFSetField(handle, TIFFTAG_ORIENTATION, picture->orientation));
}

static bool set_tags(const struct tiff_encoder *encoder) {
    const samepix_shape shape = encoder->shape;
    const bool has_indices = encoder->model == MODEL_BILEVEL || encoder->model == MODEL_PALETTE;
    const bool is_unsigned = type_is_unsigned(shape.type);
    const uint32_t tags[][2] = {
        {TIFFTAG_IMAGEWIDTH, (uint32_t)shape.width},
        {TIFFTAG_IMAGELENGTH, (uint32_t)shape.height},
        {TIFFTAG_SAMPLESPERPIXEL, (uint32_t)shape.channels},
        {TIFFTAG_BITSPERSAMPLE, encoder->model == MODEL_BILEVEL ? 1 : 8 * (uint32_t)type_size(shape.type)},
        {TIFFTAG_SAMPLEFORMAT, is_unsigned                   ? SAMPLEFORMAT_UINT
                               : type_is_integer(shape.type) ? SAMPLEFORMAT_INT
                                                             : SAMPLEFORMAT_IEEEFP},
        {TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG},
        {TIFFTAG_ROWSPERSTRIP, encoder->strip_rows},
        {TIFFTAG_COMPRESSION, COMPRESSION_ADOBE_DEFLATE},
        {TIFFTAG_PREDICTOR, is_unsigned && !has_indices ? PREDICTOR_HORIZONTAL : PREDICTOR_NONE},
    };
    for (size_t index = 0; index < COUNT_OF(tags); index++)
        if (!libtiff.TIFFSetField(encoder->file.handle, tags[index][0], tags[index][1]))
            return false;
    return set_color(encoder) && set_metadata(encoder->file.handle, &encoder->image->picture);
}

static void serialise_row(const struct tiff_encoder *encoder, size_t page, size_t y, uint8_t *row) {
    const struct picture *picture = &encoder->image->picture;
    const size_t size = type_size(picture->shape.type);
    const uint8_t *pixels = encoder->image->pixels + y * row_bytes(picture->shape) +
                            page * (encoder->splits_bands ? size : image_bytes(picture->shape));
    if (encoder->splits_bands)
        for (size_t x = 0; x < (size_t)picture->shape.width; x++)
            memcpy(row + x * size, pixels + x * pixel_bytes(picture->shape), size);
    else if (encoder->expands)
        expand_row_to_rgba(picture, pixels, row);
    else if (encoder->model == MODEL_BILEVEL)
        pack_bilevel_row(pixels, picture->shape.width, row);
    else
        memcpy(row, pixels, encoder->row_bytes);
}

static bool write_strips(const struct tiff_encoder *encoder, size_t page, uint8_t *strip) {
    const uint32_t height = (uint32_t)encoder->shape.height;
    for (uint32_t top = 0, number = 0; top < height; top += encoder->strip_rows, number++) {
        const size_t rows = MIN(encoder->strip_rows, height - top);
        for (size_t row = 0; row < rows; row++)
            serialise_row(encoder, page, top + row, strip + row * encoder->row_bytes);
        if (libtiff.TIFFWriteEncodedStrip(encoder->file.handle, number, strip,
                                          (tmsize_t)(rows * encoder->row_bytes)) < 0)
            return false;
    }
    return libtiff.TIFFWriteDirectory(encoder->file.handle);
}

bool tiff_encode(const struct image *image, const struct encode_options *options, struct buffer *output,
                 samepix_error *error) {
    const struct picture *picture = &image->picture;
    struct tiff_encoder encoder = {
        {.output = output}, image, .model = picture->model, .shape = picture->shape};
    if (picture->shape.channels > UINT16_MAX)
        return fail(error, SAMEPIX_TOO_LARGE, "TIFF holds up to %d channels; write .npy", UINT16_MAX);
    encoder.splits_bands = picture->bands.are_pages && image->count == 1;
    const size_t pages = (size_t)(encoder.splits_bands ? picture->shape.channels : image->count);
    if (encoder.splits_bands)
        encoder.shape.channels = 1;
    encoder.expands =
        picture->has_key || (picture->model == MODEL_PALETTE && picture_has_transparency(picture));
    if (encoder.expands) {
        encoder.model = MODEL_RGBA;
        encoder.shape.channels = 4;
    }
    encoder.row_bytes =
        encoder.model == MODEL_BILEVEL ? DIVIDE_UP((size_t)encoder.shape.width, 8) : row_bytes(encoder.shape);
    encoder.strip_rows = (uint32_t)CLAMP(STRIP_BYTES / encoder.row_bytes, 1, (size_t)encoder.shape.height);
    uint8_t *strip = malloc(encoder.strip_rows * encoder.row_bytes);
    if (!strip)
        return fail_memory(error);
    /* BigTIFF, which fewer programs read, only where offsets might pass 32 bits. */
    bool done = tiff_file_open(
        &encoder.file, pages * image_bytes(encoder.shape) > UINT32_MAX / 10 * 9 ? "w8l" : "wl", error);
    for (size_t page = 0; done && page < pages; page++)
        done = (set_tags(&encoder) && write_strips(&encoder, page, strip)) || tiff_fail(&encoder.file, error);
    tiff_file_close(&encoder.file);
    free(strip);
    return done;
}
#endif
