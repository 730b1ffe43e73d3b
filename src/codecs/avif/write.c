/* At Pillow's speed, on one thread. */
#include <stdlib.h>

#include "codecs/avif/avif.h"
#include "codecs/expand.h"

#ifdef HAVE_AVIF
enum { SPEED = 6, LONGEST_SIDE = 32768, MILLISECONDS = 1000 };

static avifPixelFormat pixel_format(const struct picture *picture, const struct encode_options *options) {
    static const avifPixelFormat formats[] = {[SUBSAMPLING_420] = AVIF_PIXEL_FORMAT_YUV420,
                                              [SUBSAMPLING_422] = AVIF_PIXEL_FORMAT_YUV422,
                                              [SUBSAMPLING_444] = AVIF_PIXEL_FORMAT_YUV444};
    return model_is_gray(picture->model)            ? AVIF_PIXEL_FORMAT_YUV400
           : encodes_without_loss(options, picture) ? AVIF_PIXEL_FORMAT_YUV444
                                                    : formats[options->subsampling];
}

/* The profile is borrowed, and must be taken back before the frame is destroyed. */
static void describe(const struct picture *picture, bool is_lossless, avifImage *frame) {
    const struct color_chunk *points = &picture->color_chunks[CHUNK_CICP];
    const struct avif_turn turn = avif_turns[picture->orientation];
    frame->icc = (avifRWData){picture->icc_size ? (uint8_t *)picture->icc : NULL, picture->icc_size};
    if (!picture->icc_size) {
        frame->colorPrimaries = points->size ? points->data[0] : AVIF_COLOR_PRIMARIES_BT709;
        frame->transferCharacteristics = points->size ? points->data[1] : AVIF_TRANSFER_CHARACTERISTICS_SRGB;
    }
    frame->matrixCoefficients = is_lossless && !model_is_gray(picture->model)
                                    ? AVIF_MATRIX_COEFFICIENTS_IDENTITY
                                    : AVIF_MATRIX_COEFFICIENTS_BT601;
    frame->transformFlags =
        (turn.angle ? AVIF_TRANSFORM_IROT : 0U) | (turn.mirror ? AVIF_TRANSFORM_IMIR : 0U);
    frame->irot.angle = turn.angle;
    AVIF_MIRROR_AXIS(frame) = turn.mirror == 2;
}

static bool add_frame(avifEncoder *encoder, const struct image *image, int64_t index,
                      const struct encode_options *options, uint8_t *rgba, samepix_error *error) {
    const struct image still = image_frame(image, index);
    const struct picture *picture = &still.picture;
    const uint32_t width = (uint32_t)picture->shape.width, height = (uint32_t)picture->shape.height;
    avifImage *frame = libavif.avifImageCreate(width, height, 8, pixel_format(picture, options));
    if (!frame)
        return fail_memory(error);
    describe(picture, encodes_without_loss(options, picture), frame);
    for (size_t y = 0; y < height; y++)
        expand_row_to_rgba(picture, still.pixels + y * row_bytes(picture->shape), rgba + 4 * y * width);
    avifRGBImage rgb;
    libavif.avifRGBImageSetDefaults(&rgb, frame);
    rgb.ignoreAlpha = !picture->has_key && !picture_has_transparency(picture);
    rgb.pixels = rgba;
    rgb.rowBytes = 4 * width;
    const bool done =
        avif_check(libavif.avifImageRGBToYUV(frame, &rgb), "encode", error) &&
        avif_check(libavif.avifEncoderAddImage(encoder, frame, MAX(frame_milliseconds(picture, index), 1),
                                               image->count == 1 ? AVIF_ADD_IMAGE_FLAG_SINGLE
                                                                 : AVIF_ADD_IMAGE_FLAG_NONE),
                   "encode", error);
    frame->icc = (avifRWData){0};
    libavif.avifImageDestroy(frame);
    return done;
}

static void configure(avifEncoder *encoder, const struct picture *picture,
                      const struct encode_options *options) {
    const int quality = encodes_without_loss(options, picture) ? 100 : options->quality;
    encoder->maxThreads = 1;
    encoder->speed = SPEED;
    encoder->timescale = MILLISECONDS;
#if AVIF_VERSION_MAJOR
    encoder->quality = quality;
    encoder->qualityAlpha = AVIF_QUALITY_LOSSLESS;
    encoder->repetitionCount = (int)MIN(picture->timing.plays, INT32_MAX) - 1;
#else
    encoder->minQuantizer = encoder->maxQuantizer =
        ((100 - quality) * AVIF_QUANTIZER_WORST_QUALITY + 50) / 100;
#endif
}

bool avif_encode(const struct image *image, const struct encode_options *options, struct buffer *output,
                 samepix_error *error) {
    const samepix_shape shape = image->picture.shape;
    if (MAX(shape.width, shape.height) > LONGEST_SIDE)
        return fail(error, SAMEPIX_TOO_LARGE,
                    "libavif reads sides of up to %d pixels, and this is %dx%d; write PNG", LONGEST_SIDE,
                    shape.width, shape.height);
    if (!libavif_load(error))
        return false;
    avifEncoder *encoder = libavif.avifEncoderCreate();
    uint8_t *rgba = malloc(4 * (size_t)shape.width * (size_t)shape.height);
    avifRWData file = {0};
    bool done = (encoder && rgba) || fail_memory(error);
    if (done)
        configure(encoder, &image->picture, options);
    for (int64_t frame = 0; done && frame < image->count; frame++)
        done = add_frame(encoder, image, frame, options, rgba, error);
    done = done && avif_check(libavif.avifEncoderFinish(encoder, &file), "encode", error) &&
           buffer_append(output, file.data, file.size, error);
    libavif.avifRWDataFree(&file);
    if (encoder)
        libavif.avifEncoderDestroy(encoder);
    free(rgba);
    return done;
}
#endif
