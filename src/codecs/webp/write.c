/* With Pillow's settings, but that a lossless file keeps the colour of transparent pixels. */
#include <stdlib.h>

#include "codecs/exif.h"
#include "codecs/expand.h"
#include "codecs/webp/webp.h"

#ifdef HAVE_WEBP
/* Without loss, libwebp's quality says how hard to try. */
enum { LOSSLESS_EFFORT = 80 };

static int append_bytes(const uint8_t *bytes, size_t count, const WebPPicture *frame) {
    samepix_error unread;
    return buffer_append(frame->custom_ptr, bytes, count, &unread);
}

static uint32_t *to_argb(const struct image *image) {
    const samepix_shape shape = image->picture.shape;
    uint32_t *pixels = malloc((size_t)shape.width * (size_t)shape.height * sizeof *pixels);
    for (size_t y = 0; pixels && y < (size_t)shape.height; y++) {
        uint32_t *row = pixels + y * (size_t)shape.width;
        const uint8_t *rgba = (uint8_t *)row;
        expand_row_to_rgba(&image->picture, image->pixels + y * row_bytes(shape), (uint8_t *)row);
        for (int32_t x = 0; x < shape.width; x++, rgba += 4)
            row[x] = (uint32_t)rgba[3] << 24 | (uint32_t)(rgba[0] << 16 | rgba[1] << 8 | rgba[2]);
    }
    return pixels;
}

static bool compress(const struct image *image, const struct encode_options *options, struct buffer *plain,
                     samepix_error *error) {
    const bool is_lossless = encodes_without_loss(options, &image->picture);
    WebPConfig config;
    WebPPicture frame;
    if (!webp_writing.WebPConfigInitInternal(&config, WEBP_PRESET_DEFAULT,
                                             (float)(is_lossless ? LOSSLESS_EFFORT : options->quality),
                                             WEBP_ENCODER_ABI_VERSION) ||
        !webp_writing.WebPPictureInitInternal(&frame, WEBP_ENCODER_ABI_VERSION))
        return fail(error, SAMEPIX_UNAVAILABLE,
                    "libwebp is of a release that this samepix was not built for");
    config.lossless = config.exact = is_lossless;
    uint32_t *pixels = frame.argb = to_argb(image);
    frame.use_argb = 1;
    frame.width = frame.argb_stride = image->picture.shape.width;
    frame.height = image->picture.shape.height;
    frame.writer = append_bytes;
    frame.custom_ptr = plain;
    const bool done = pixels && webp_writing.WebPEncode(&config, &frame);
    const bool is_too_long = frame.error_code == VP8_ENC_ERROR_PARTITION0_OVERFLOW ||
                             frame.error_code == VP8_ENC_ERROR_PARTITION_OVERFLOW ||
                             frame.error_code == VP8_ENC_ERROR_FILE_TOO_BIG;
    webp_writing.WebPPictureFree(&frame);
    free(pixels);
    if (is_too_long)
        return fail(error, SAMEPIX_TOO_LARGE,
                    "the image has more detail than WebP holds; lower --quality, or write PNG");
    return done || fail_memory(error);
}

static bool set_chunk(WebPMux *chunks, const char *name, const void *bytes, size_t size) {
    return webp_writing.WebPMuxSetChunk(chunks, name, &(WebPData){bytes, size}, 1) == WEBP_MUX_OK;
}

static bool set_orientation(WebPMux *chunks, const struct picture *picture) {
    const struct xmp_packet packet = xmp_write(picture->orientation);
    uint8_t block[EXIF_BLOCK_BYTES];
    exif_write(picture->orientation, block);
    return picture->orientation_place == PLACE_XMP
               ? set_chunk(chunks, "XMP ", packet.text, strlen(packet.text))
               : set_chunk(chunks, "EXIF", block, sizeof block);
}

/* Each frame is whole, and replaces the one before. */
static bool add_frames(WebPMux *chunks, const struct image *image, const struct encode_options *options,
                       samepix_error *error) {
    enum { LONGEST_MILLISECONDS = (1 << 24) - 1 };
    const WebPMuxAnimParams animation = {0, (int)MIN(image->picture.timing.plays, UINT16_MAX)};
    struct buffer plain = {0};
    bool done = true;
    for (int64_t index = 0; done && index < image->count; index++) {
        const struct image still = image_frame(image, index);
        plain.size = 0;
        done = compress(&still, options, &plain, error);
        const WebPMuxFrameInfo frame = {
            {plain.data, plain.size},
            .duration = (int)MIN(frame_milliseconds(&image->picture, index), LONGEST_MILLISECONDS),
            .id = WEBP_CHUNK_ANMF,
            .blend_method = WEBP_MUX_NO_BLEND};
        done = done && ((image->count > 1
                             ? webp_writing.WebPMuxPushFrame(chunks, &frame, 1)
                             : webp_writing.WebPMuxSetImage(chunks, &frame.bitstream, 1)) == WEBP_MUX_OK ||
                        fail_memory(error));
    }
    buffer_free(&plain);
    return done &&
           (image->count == 1 || webp_writing.WebPMuxSetAnimationParams(chunks, &animation) == WEBP_MUX_OK ||
            fail_memory(error));
}

static bool assemble(WebPMux *chunks, const struct picture *picture, struct buffer *output,
                     samepix_error *error) {
    WebPData file = {0};
    const bool done = (!picture->icc_size || set_chunk(chunks, "ICCP", picture->icc, picture->icc_size)) &&
                      (picture->orientation <= 1 || set_orientation(chunks, picture)) &&
                      webp_writing.WebPMuxAssemble(chunks, &file) == WEBP_MUX_OK &&
                      buffer_append(output, file.bytes, file.size, error);
    webp_writing.WebPFree((void *)file.bytes);
    return done || fail_memory(error);
}

bool webp_encode(const struct image *image, const struct encode_options *options, struct buffer *output,
                 samepix_error *error) {
    const struct picture *picture = &image->picture;
    if (MAX(picture->shape.width, picture->shape.height) > WEBP_MAX_DIMENSION)
        return fail(error, SAMEPIX_TOO_LARGE,
                    "WebP holds sides of up to %d pixels, and this is %dx%d; write PNG", WEBP_MAX_DIMENSION,
                    picture->shape.width, picture->shape.height);
    if (!webp_writing_load(error))
        return false;
    if (!picture->icc_size && picture->orientation <= 1 && image->count == 1)
        return compress(image, options, output, error);
    WebPMux *chunks = webp_writing.WebPNewInternal(WEBP_MUX_ABI_VERSION);
    const bool done = (chunks || fail_memory(error)) && add_frames(chunks, image, options, error) &&
                      assemble(chunks, picture, output, error);
    webp_writing.WebPMuxDelete(chunks);
    return done;
}
#endif
