/* As Pillow reads it: 8 bits, and a turn or mirror as an orientation tag. */
#include "base/limits.h"
#include "codecs/avif/avif.h"
#include "codecs/exif.h"
#include "codecs/metadata.h"

#ifdef HAVE_AVIF
static int orientation_of(const avifImage *image) {
    struct avif_turn turn = {image->transformFlags & AVIF_TRANSFORM_IROT ? image->irot.angle & 3 : 0,
                             image->transformFlags & AVIF_TRANSFORM_IMIR ? 1 + (AVIF_MIRROR_AXIS(image) & 1)
                                                                         : 0};
    /* One mirror is the other and half a turn. */
    if (turn.mirror && turn.angle && (turn.mirror == 2 || turn.angle == 2))
        turn = (struct avif_turn){turn.angle ^ 2, 3 - turn.mirror};
    int orientation = 8;
    while (orientation > 1 && memcmp(&avif_turns[orientation], &turn, sizeof turn) != 0)
        orientation--;
    return orientation;
}

/* The container's turn counts, whatever its EXIF says. */
static bool read_metadata(struct avif_decoder *avif, samepix_error *error) {
    const avifImage *image = avif->handle->image;
    struct picture *picture = &avif->decoder.image.picture;
    const int orientation = orientation_of(image);
    if (orientation > 1)
        memset(picture->orientations, orientation, sizeof picture->orientations);
    else if (exif_orientation((struct bytes){image->exif.data, image->exif.size}, READER_PILLOW) == NO_TAG)
        picture_find_orientations(picture,
                                  &(struct orientation_blocks){.xmp = {image->xmp.data, image->xmp.size}});
    if (!buffer_append(&avif->icc, image->icc.data, image->icc.size, error))
        return false;
    picture->icc = avif->icc.data;
    picture->icc_size = avif->icc.size;
    picture_note_code_points(picture, image->colorPrimaries, image->transferCharacteristics);
    return true;
}

static bool read_timing(struct avif_decoder *avif, samepix_error *error) {
    struct decoder *decoder = &avif->decoder;
    for (uint32_t frame = 0; frame < decoder->image.picture.timing.count; frame++) {
        avifImageTiming timing;
        if (!avif_check(libavif.avifDecoderNthImageTiming(avif->handle, frame, &timing), "decode", error))
            return false;
        decoder_durations(decoder)[frame] =
            (uint32_t)round_into(1000 * timing.duration, ROUND_HALF_EVEN, 0, INT32_MAX);
    }
#if AVIF_VERSION_MAJOR
    decoder->image.picture.timing.plays =
        avif->handle->repetitionCount < 0 ? 0 : (uint32_t)avif->handle->repetitionCount + 1;
#endif
    return true;
}

bool avif_open(struct decoder *decoder, struct source *source, const struct decode_options *options,
               samepix_error *error) {
    struct avif_decoder *avif = (struct avif_decoder *)decoder;
    if (!libavif_load(error) || !source_fill_within_limit(source, "AVIF", error))
        return false;
    avifDecoder *handle = avif->handle = libavif.avifDecoderCreate();
    if (!handle)
        return fail_memory(error);
    handle->maxThreads = 1;
    handle->strictFlags &= ~(avifStrictFlags)(AVIF_STRICT_PIXI_REQUIRED | AVIF_STRICT_CLAP_VALID);
    if (!avif_check(libavif.avifDecoderSetIOMemory(handle, source->next, source->available), "decode",
                    error) ||
        !avif_check(libavif.avifDecoderParse(handle), "decode", error))
        return false;
    const avifImage *image = handle->image;
    struct picture *picture = &decoder->image.picture;
    picture->shape = (samepix_shape){side_from_real(image->width), side_from_real(image->height),
                                     handle->alphaPresent                           ? 4
                                     : image->yuvFormat == AVIF_PIXEL_FORMAT_YUV400 ? 1
                                                                                    : 3,
                                     SAMEPIX_U8};
    picture->model = model_for_channels(picture->shape.channels);
    picture->is_lossless_by_choice = image->matrixCoefficients == AVIF_MATRIX_COEFFICIENTS_IDENTITY;
    /* The coded frames might be larger than the header says. */
    handle->imageSizeLimit = (uint32_t)MIN(handle->imageSizeLimit, MAX(options->max_pixels, 1));
    return read_metadata(avif, error) && decoder_offer_frames(decoder, options, handle->imageCount, error) &&
           read_timing(avif, error);
}

/* For 8-bit RGB, libavif 1 cuts deeper planes to 8 bits before it converts them. Earlier releases do not. */
static bool narrow_planes(avifImage *frame, struct buffer *storage, samepix_error *error) {
    const bool halves_width = frame->yuvFormat != AVIF_PIXEL_FORMAT_YUV444,
               halves_height = frame->yuvFormat == AVIF_PIXEL_FORMAT_YUV420;
    const size_t count = (size_t)frame->width * frame->height;
    if (!buffer_reserve(storage, AVIF_PLANE_COUNT_YUV * count, error))
        return false;
    for (size_t plane = 0; plane < AVIF_PLANE_COUNT_YUV; plane++) {
        const uint32_t width = plane && halves_width ? DIVIDE_UP(frame->width, 2) : frame->width,
                       height = plane && halves_height ? DIVIDE_UP(frame->height, 2) : frame->height,
                       shift = frame->depth - 8;
        uint8_t *restrict narrow = storage->data + plane * count;
        for (size_t y = 0; y < height; y++) {
            const uint8_t *row = frame->yuvPlanes[plane] + y * frame->yuvRowBytes[plane];
            for (size_t x = 0; x < width; x++)
                narrow[y * width + x] = (uint8_t)(READ_AS(uint16_t, row + 2 * x) >> shift);
        }
        frame->yuvPlanes[plane] = narrow;
        frame->yuvRowBytes[plane] = width;
    }
    frame->depth = 8;
    return true;
}

static bool read_frame(struct avif_decoder *avif, uint8_t *pixels, samepix_error *error) {
    const samepix_shape shape = avif->decoder.image.picture.shape;
    const size_t count = (size_t)shape.width * (size_t)shape.height;
    const bool is_gray = shape.channels == 1;
    if (!avif_check(libavif.avifDecoderNextImage(avif->handle), "decode", error) ||
        (is_gray && !buffer_reserve(&avif->rgb, 3 * count, error)))
        return false;
    avifImage frame = *avif->handle->image;
    if (!AVIF_VERSION_MAJOR && frame.depth > 8 && shape.channels == 3 && frame.yuvPlanes[AVIF_CHAN_V] &&
        !frame.alphaPlane && frame.matrixCoefficients != AVIF_MATRIX_COEFFICIENTS_IDENTITY &&
        !narrow_planes(&frame, &avif->rgb, error))
        return false;
    avifRGBImage rgb;
    libavif.avifRGBImageSetDefaults(&rgb, &frame);
    if (rgb.width != (uint32_t)shape.width || rgb.height != (uint32_t)shape.height)
        return fail(error, SAMEPIX_BAD_INPUT,
                    "cannot decode AVIF: a frame has another size than its header says");
    rgb.depth = 8;
    rgb.format = shape.channels == 4 ? AVIF_RGB_FORMAT_RGBA : AVIF_RGB_FORMAT_RGB;
    rgb.pixels = is_gray ? avif->rgb.data : pixels;
    rgb.rowBytes = rgb.width * (shape.channels == 4 ? 4 : 3);
    if (!avif_check(libavif.avifImageYUVToRGB(&frame, &rgb), "decode", error))
        return false;
    for (size_t at = 0; is_gray && at < count; at++)
        pixels[at] = rgb.pixels[3 * at];
    return true;
}

bool avif_start(struct decoder *decoder, samepix_window window, samepix_error *error) {
    uint8_t *pixels = decoder_allocate(decoder, error);
    bool done = pixels;
    for (size_t frame = 0; done && frame < (size_t)decoder->image.count; frame++)
        done = read_frame((struct avif_decoder *)decoder,
                          pixels + frame * image_bytes(decoder->image.picture.shape), error);
    return done;
}

void avif_close(struct decoder *decoder) {
    struct avif_decoder *avif = (struct avif_decoder *)decoder;
    if (avif->handle)
        libavif.avifDecoderDestroy(avif->handle);
    buffer_free(&avif->icc);
    buffer_free(&avif->rgb);
}
#endif
