#include "codecs/icc/srgb.h"

#include <stdlib.h>

#include "codecs/icc/transform.h"
#include "codecs/metadata.h"

/* Stands in front of another decoder, and converts its rows as they are asked for. */
struct srgb_decoder {
    struct decoder decoder;
    struct codec codec; /* the other's abilities, with these functions */
    struct decoder *inner;
    struct transform *transform;
    bool narrows; /* 16-bit colour to its high bytes first, as Pillow opens it */
    samepix_window window;
    struct buffer row, frames;
};

static bool pass_on(struct srgb_decoder *srgb, bool done) {
    srgb->decoder.warning = srgb->inner->warning;
    notices_add_all(&srgb->decoder.notices, &srgb->inner->notices);
    return done;
}

static bool shrink_inner(struct decoder *decoder, int denominator, samepix_error *error) {
    struct decoder *inner = ((struct srgb_decoder *)decoder)->inner;
    const bool done = decoder_shrink(inner, denominator, error);
    decoder->image.picture.shape.width = inner->image.picture.shape.width;
    decoder->image.picture.shape.height = inner->image.picture.shape.height;
    return done;
}

static void convert_row(struct srgb_decoder *srgb, const uint8_t *row, uint8_t *room) {
    const size_t width = (size_t)srgb->window.width,
                 channels = (size_t)srgb->inner->image.picture.shape.channels;
    for (size_t index = 0; srgb->narrows && index < width * channels; index++)
        srgb->row.data[index] = (uint8_t)(READ_AS(uint16_t, row + 2 * index) >> 8);
    transform_run(srgb->transform, srgb->narrows ? srgb->row.data : row, room, width);
}

static const uint8_t *read_converted(struct decoder *decoder, int32_t y, uint8_t *room,
                                     samepix_error *error) {
    struct srgb_decoder *srgb = (struct srgb_decoder *)decoder;
    const struct image *image = &srgb->inner->image;
    const samepix_shape shape = image->picture.shape;
    const uint8_t *row = image->pixels ? image->pixels + (size_t)y * row_bytes(shape) +
                                             (size_t)srgb->window.x * pixel_bytes(shape)
                                       : decoder_read(srgb->inner, y, srgb->row.data, error);
    if (row)
        convert_row(srgb, row, room);
    return pass_on(srgb, row) ? room : NULL;
}

/* Frames come whole, one below the other. */
static bool convert_frames(struct srgb_decoder *srgb, samepix_error *error) {
    struct image *image = &srgb->decoder.image;
    const samepix_shape shape = image->picture.shape;
    srgb->window = (samepix_window){0, 0, shape.width, shape.height};
    if (!buffer_reserve(&srgb->frames, image_total_bytes(image), error))
        return false;
    image->pixels = srgb->frames.data;
    for (int64_t y = 0; y < image->count * shape.height; y++)
        convert_row(srgb, srgb->inner->image.pixels + (size_t)y * row_bytes(srgb->inner->image.picture.shape),
                    srgb->frames.data + (size_t)y * row_bytes(shape));
    return pass_on(srgb, true);
}

static bool start_inner(struct decoder *decoder, samepix_window window, samepix_error *error) {
    struct srgb_decoder *srgb = (struct srgb_decoder *)decoder;
    srgb->window = window;
    return buffer_reserve(&srgb->row, row_bytes(srgb->inner->image.picture.shape), error) &&
           decoder_start(srgb->inner, window, error) &&
           (decoder->image.count == 1 || convert_frames(srgb, error));
}

static bool finish_inner(struct decoder *decoder, uint8_t *room, samepix_error *error) {
    struct srgb_decoder *srgb = (struct srgb_decoder *)decoder;
    return pass_on(srgb, decoder_finish(srgb->inner, srgb->row.data, error));
}

static void close_inner(struct decoder *decoder) {
    struct srgb_decoder *srgb = (struct srgb_decoder *)decoder;
    decoder_close(srgb->inner);
    transform_release(srgb->transform);
    buffer_free(&srgb->row);
    buffer_free(&srgb->frames);
}

static bool wrap(struct decoder **decoder, struct transform *transform, bool narrows, samepix_error *error) {
    struct srgb_decoder *srgb = malloc(sizeof *srgb);
    if (!srgb) {
        transform_release(transform);
        return fail_memory(error);
    }
    *srgb = (struct srgb_decoder){**decoder, *(*decoder)->codec, *decoder, transform, narrows};
    srgb->codec.shrink = srgb->codec.shrink ? shrink_inner : NULL;
    srgb->codec.start = start_inner;
    srgb->codec.read = read_converted;
    srgb->codec.finish = finish_inner;
    srgb->codec.close = close_inner;
    srgb->decoder.codec = &srgb->codec;
    srgb->decoder.durations = (struct buffer){0};
    struct picture *picture = &srgb->decoder.image.picture;
    picture->shape.channels = model_has_alpha(picture->model) ? 4 : 3;
    picture->model = model_for_channels(picture->shape.channels);
    picture->shape.type = narrows ? SAMEPIX_U8 : picture->shape.type;
    *decoder = &srgb->decoder;
    return true;
}

/* A picture that says nothing about its colour is sRGB. So is one whose profile is for other pixels, or is no
 * profile at all, since that is how viewers show it. */
static bool leave_unconverted(struct decoder *decoder, samepix_error *error) {
    const struct picture *picture = &decoder->image.picture;
    if (picture->model == MODEL_LAB)
        return fail_memory(error);
    if (profile_describes(picture, picture->model))
        return fail(error, SAMEPIX_BAD_INPUT,
                    "%s; without --to-srgb the image keeps its values and its profile",
                    type_size(picture->shape.type) > 2 || !type_is_unsigned(picture->shape.type)
                        ? "only unsigned samples of 8 or 16 bits can be converted to sRGB"
                        : "its ICC profile is damaged");
    if (has_unusual_color_chunks(picture))
        return fail(error, SAMEPIX_UNAVAILABLE,
                    "the image has its own gamma or primaries, and only ICC profiles are converted; without "
                    "--to-srgb a PNG keeps them");
    if (picture->model == MODEL_CMYK)
        notices_add(&decoder->notices,
                    "--to-srgb found CMYK with no ICC profile, which is converted by Pillow's plain formula");
    else if (picture->icc_size)
        notices_add(&decoder->notices,
                    "--to-srgb takes an image for sRGB if its ICC profile does not fit its pixels");
    return true;
}

bool decoder_convert_to_srgb(struct decoder **decoder, bool to_8_bits, samepix_error *error) {
    struct picture *picture = &(*decoder)->image.picture;
    const bool has_levels = picture->shape.type == SAMEPIX_U8 || picture->shape.type == SAMEPIX_U16;
    const bool narrows = to_8_bits && picture->shape.type == SAMEPIX_U16 && !model_is_gray(picture->model);
    struct transform *transform = NULL;
    if ((picture->model == MODEL_LAB || (has_levels && profile_describes(picture, picture->model))) &&
        !transform_find(picture, narrows ? SAMEPIX_U8 : picture->shape.type, &transform, error))
        return false;
    if (!transform)
        return leave_unconverted(*decoder, error);
    picture->icc_size = 0;
    memset(picture->color_chunks, 0, sizeof picture->color_chunks);
    if (picture->model != MODEL_PALETTE)
        return wrap(decoder, transform, narrows, error);
    transform_run(transform, picture->palette, picture->palette, (size_t)picture->palette_size);
    transform_release(transform);
    return true;
}
