/* Each frame is whole, with a palette of its own. */
#include <stdlib.h>

#include "codecs/gif/gif.h"
#include "codecs/gif/quantize.h"

#ifdef HAVE_GIF
struct gif_encoder {
    const struct image *image;
    struct buffer *output;
    samepix_error *error;
    GifFileType *handle;
    uint8_t *indices;
    bool failed; /* giflib does not report every write that fails */
};

static bool append(struct gif_encoder *encoder, const void *bytes, size_t count) {
    encoder->failed = encoder->failed || !buffer_append(encoder->output, bytes, count, encoder->error);
    return !encoder->failed;
}

static int write_bytes(GifFileType *handle, const GifByteType *bytes, int count) {
    return append(handle->UserData, bytes, (size_t)count) ? count : 0;
}

static bool write_screen(struct gif_encoder *encoder, const ColorMapObject *map) {
    const struct picture *picture = &encoder->image->picture;
    const uint32_t repeats = MIN(MAX(picture->timing.plays, 1) - 1, UINT16_MAX);
    giflib.EGifSetGifVersion(encoder->handle, true);
    return giflib.EGifPutScreenDesc(encoder->handle, picture->shape.width, picture->shape.height, 8, 0,
                                    map) &&
           (encoder->image->count == 1 || picture->timing.plays == 1 ||
            (append(encoder, "!\377\13NETSCAPE2.0\3\1", 16) &&
             append(encoder, (const uint8_t[]){(uint8_t)repeats, (uint8_t)(repeats >> 8), 0}, 3)));
}

/* A frame with transparency is cleared afterwards, or it would show through the next. */
static bool write_control(struct gif_encoder *encoder, int64_t frame, int transparent) {
    const bool is_animated = encoder->image->count > 1, is_clear = transparent >= 0;
    const uint64_t hundredths =
        is_animated
            ? MIN((frame_milliseconds(&encoder->image->picture, frame) + UINT64_C(5)) / 10, UINT16_MAX)
            : 0;
    const int disposal = !is_animated ? DISPOSAL_UNSPECIFIED : is_clear ? DISPOSE_BACKGROUND : DISPOSE_DO_NOT;
    const uint8_t block[] = {'!',
                             GRAPHICS_EXT_FUNC_CODE,
                             4,
                             (uint8_t)(disposal << 2 | is_clear),
                             (uint8_t)hundredths,
                             (uint8_t)(hundredths >> 8),
                             (uint8_t)MAX(transparent, 0),
                             0};
    return (!is_animated && !is_clear) || append(encoder, block, sizeof block);
}

static bool write_frame(struct gif_encoder *encoder, int64_t frame) {
    const struct image still = image_frame(encoder->image, frame);
    const samepix_shape shape = still.picture.shape;
    const bool needs_clear =
        encoder->image->count > 1 && (model_has_alpha(still.picture.model) || still.picture.has_key);
    struct gif_colors colors;
    if (!quantize(&still, needs_clear, &colors, encoder->indices, encoder->error))
        return false;
    ColorMapObject map = {2, 1, false, (GifColorType *)colors.rgb};
    for (; map.ColorCount < colors.count; map.ColorCount *= 2)
        map.BitsPerPixel++;
    bool done =
        (frame || write_screen(encoder, &map)) && write_control(encoder, frame, colors.transparent) &&
        giflib.EGifPutImageDesc(encoder->handle, 0, 0, shape.width, shape.height, false, frame ? &map : NULL);
    for (size_t y = 0; done && y < (size_t)shape.height; y++)
        done = giflib.EGifPutLine(encoder->handle, encoder->indices + y * (size_t)shape.width, shape.width);
    return done;
}

bool gif_encode(const struct image *image, const struct encode_options *options, struct buffer *output,
                samepix_error *error) {
    const samepix_shape shape = image->picture.shape;
    if (MAX(shape.width, shape.height) > UINT16_MAX)
        return fail(error, SAMEPIX_TOO_LARGE,
                    "GIF holds sides of up to %d pixels, and this is %dx%d; write PNG", UINT16_MAX,
                    shape.width, shape.height);
    if (!giflib_load(error))
        return false;
    struct gif_encoder encoder = {image, output, error,
                                  .indices = malloc((size_t)shape.width * (size_t)shape.height)};
    encoder.handle = giflib.EGifOpen(&encoder, write_bytes, NULL);
    bool done = encoder.handle && encoder.indices;
    for (int64_t frame = 0; done && frame < image->count; frame++)
        done = write_frame(&encoder, frame);
    if (encoder.handle)
        giflib.EGifCloseFile(encoder.handle, NULL);
    free(encoder.indices);
    return (done && !encoder.failed) || fail_memory(error);
}
#endif
