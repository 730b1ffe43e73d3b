#include "codecs/codec.h"
#include "codecs/exif.h"
#include "codecs/jpeg/sink.h"

enum { ROWS_AT_ONCE = 16, MAX_ICC_BYTES = 255 * 65519 };

struct jpeg_encoder {
    struct jpeg_compress_struct info;
    struct jpeg_errors errors;
    struct jpeg_sink sink;
};

static void write_metadata(j_compress_ptr info, const struct picture *picture) {
    /* torchvision looks no further than the first APP1 marker. */
    if (picture->orientation > 1 && picture->orientation_place != PLACE_EXIF) {
        const struct xmp_packet packet = xmp_write(picture->orientation);
        uint8_t segment[sizeof XMP_PREFIX + sizeof packet] = XMP_PREFIX;
        memcpy(segment + sizeof XMP_PREFIX, packet.text, strlen(packet.text) + 1);
        jpeg_write_marker(info, JPEG_APP0 + 1, segment, (unsigned)(sizeof XMP_PREFIX + strlen(packet.text)));
    }
    if (picture->orientation > 1 && picture->orientation_place != PLACE_XMP) {
        uint8_t segment[EXIF_PREFIX_BYTES + EXIF_BLOCK_BYTES] = EXIF_PREFIX;
        exif_write(picture->orientation, segment + EXIF_PREFIX_BYTES);
        jpeg_write_marker(info, JPEG_APP0 + 1, segment, sizeof segment);
    }
    if (picture->icc_size && picture->icc_size <= MAX_ICC_BYTES)
        jpeg_write_icc_profile(info, picture->icc, (unsigned)picture->icc_size);
}

static bool compress(struct jpeg_encoder *encoder, const struct image *image,
                     const struct encode_options *options, struct buffer *output) {
    struct jpeg_compress_struct *info = &encoder->info;
    const samepix_shape shape = image->picture.shape;
    if (setjmp(encoder->errors.escape))
        return false;
    jpeg_create_compress(info);
    info->dest = jpeg_sink_init(&encoder->sink, output);
    info->image_width = (JDIMENSION)shape.width;
    info->image_height = (JDIMENSION)shape.height;
    info->input_components = shape.channels;
    info->in_color_space = shape.channels == 1 ? JCS_GRAYSCALE : JCS_RGB;
    jpeg_set_defaults(info);
    jpeg_set_quality(info, options->quality, TRUE);
    if (shape.channels == 3) {
        info->comp_info[0].h_samp_factor = options->subsampling == SUBSAMPLING_444 ? 1 : 2;
        info->comp_info[0].v_samp_factor = options->subsampling == SUBSAMPLING_420 ? 2 : 1;
    }
    jpeg_start_compress(info, TRUE);
    write_metadata(info, &image->picture);
    while (info->next_scanline < info->image_height) {
        JSAMPROW rows[ROWS_AT_ONCE];
        JDIMENSION count = MIN(ROWS_AT_ONCE, info->image_height - info->next_scanline);
        for (JDIMENSION row = 0; row < count; row++)
            rows[row] = (JSAMPROW)image->pixels + (info->next_scanline + row) * row_bytes(shape);
        jpeg_write_scanlines(info, rows, count);
    }
    jpeg_finish_compress(info);
    return true;
}

bool jpeg_encode(const struct image *image, const struct encode_options *options, struct buffer *output,
                 samepix_error *error) {
    struct jpeg_encoder encoder = {.errors.error = error};
    encoder.info.err = jpeg_errors_init(&encoder.errors);
    bool written = compress(&encoder, image, options, output);
    jpeg_destroy_compress(&encoder.info);
    return written;
}
