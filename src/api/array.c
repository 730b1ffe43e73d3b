#include "api/array.h"

#include "base/limits.h"

enum { BATCH, ROWS, COLUMNS, CHANNELS, AXES };

/* Where each axis stands among the array's; -1 if it has none. */
static int place_of(int axis, const struct image *image) {
    static const int planar[AXES] = {0, 2, 3, 1};
    return image->rank == 2 ? (axis == CHANNELS ? -1 : axis - 1)
                            : (image->planar ? planar[axis] : axis) - (AXES - image->rank);
}

static int64_t length_of(int axis, const samepix_input *input, const struct image *image) {
    return place_of(axis, image) < 0 ? 1 : input->dims[place_of(axis, image)];
}

static bool take_color(const samepix_input *input, struct picture *picture, samepix_error *error) {
    static const int32_t channels[] = {
        0, 1, 2, 3, 4, [SAMEPIX_BILEVEL] = 1, [SAMEPIX_PALETTE] = 1, [SAMEPIX_CMYK] = 4};
    const samepix_shape shape = picture->shape;
    if ((unsigned)input->color >= COUNT_OF(channels) ||
        (input->color && channels[input->color] != shape.channels) ||
        (input->color >= SAMEPIX_BILEVEL && shape.type != SAMEPIX_U8))
        return fail(error, SAMEPIX_BAD_REQUEST, "the array's colour does not suit its type and %d channels",
                    shape.channels);
    if (input->color == SAMEPIX_PALETTE &&
        (!input->palette || input->palette_size < 1 || input->palette_size > 256))
        return fail(error, SAMEPIX_BAD_REQUEST, "a palette needs from 1 to 256 colours");
    if (input->orientation < 0 || input->orientation > 8)
        return fail(error, SAMEPIX_BAD_REQUEST, "an orientation is from 1 to 8, not %d", input->orientation);
    picture->model = input->color ? (enum color_model)input->color : model_for_channels(shape.channels);
    picture->orientation = input->orientation;
    picture->icc = input->profile;
    picture->icc_size = input->profile ? input->profile_size : 0;
    picture->has_key =
        (input->color == SAMEPIX_GRAY || input->color == SAMEPIX_BILEVEL || input->color == SAMEPIX_RGB) &&
        shape.type == SAMEPIX_U8 && input->palette && input->palette_size == 1;
    for (int channel = 0; picture->has_key && channel < 3; channel++)
        picture->key[channel] = input->palette[channel];
    if (input->color == SAMEPIX_PALETTE) {
        for (int index = 0; index < 256; index++)
            picture->palette[index][3] = 255;
        picture->palette_size = input->palette_size;
        memcpy(picture->palette, input->palette, (size_t)input->palette_size * sizeof *picture->palette);
    }
    return true;
}
_Static_assert((int)SAMEPIX_CMYK == (int)MODEL_CMYK, "a samepix_color is a color_model");

bool array_describe(const samepix_input *input, const struct decode_options *options, struct image *image,
                    samepix_error *error) {
    if (!name_of(type_names, (int)input->type))
        return fail(error, SAMEPIX_BAD_REQUEST, "the array has no valid type");
    if (input->rank < 2 || input->rank > AXES)
        return fail(error, SAMEPIX_BAD_INPUT, "the array has %d axes; an image has 2 or 3, and a batch 4",
                    input->rank);
    enum layout layout = input->rank == 2 || input->color ? LAYOUT_HWC : options->layout;
    if (!layout && !layout_settle(&layout, input->dims + input->rank - 3, error))
        return false;
    *image = (struct image){.rank = input->rank, .planar = layout == LAYOUT_CHW};
    image->count = length_of(BATCH, input, image);
    const samepix_shape shape = image->picture.shape =
        (samepix_shape){side_from_real((double)length_of(COLUMNS, input, image)),
                        side_from_real((double)length_of(ROWS, input, image)),
                        (int32_t)CLAMP(length_of(CHANNELS, input, image), 0, INT32_MAX), input->type};
    if (!check_shape(shape, "the array", error) ||
        !check_pixel_count(shape.width, shape.height, options->max_pixels, "the array", error))
        return false;
    const struct tensor tensor = image_tensor(image);
    size_t bytes;
    if (image->count < 1 || !tensor_bytes(&tensor, &bytes))
        return fail(error, SAMEPIX_BAD_INPUT, "the array is %s", image->count < 1 ? "empty" : "too large");
    return take_color(input, &image->picture, error);
}

ALWAYS_INLINE void gather_row(const uint8_t *row, const int64_t *strides, samepix_shape shape,
                              uint8_t *target, size_t size) {
    for (int32_t channel = 0; channel < shape.channels; channel++) {
        const uint8_t *from = row + channel * strides[CHANNELS];
        uint8_t *to = target + (size_t)channel * size;
        for (int32_t x = 0; x < shape.width; x++)
            memcpy(to + (size_t)x * (size_t)shape.channels * size, from + x * strides[COLUMNS], size);
    }
}

bool array_gather(const samepix_input *input, struct image *image, struct buffer *room,
                  samepix_error *error) {
    const samepix_shape shape = image->picture.shape;
    const size_t size = type_size(shape.type);
    int64_t own[AXES], strides[AXES], dense = (int64_t)size;
    for (int place = input->rank - 1; place >= 0; dense *= input->dims[place--])
        own[place] = input->has_strides == SAMEPIX_ON ? input->strides[place] : dense;
    int dense_from = AXES;
    dense = (int64_t)size;
    for (int axis = CHANNELS; axis >= BATCH; dense *= length_of(axis--, input, image)) {
        strides[axis] = length_of(axis, input, image) > 1 ? own[place_of(axis, image)] : dense;
        dense_from -= dense_from == axis + 1 && strides[axis] == dense;
    }
    image->pixels = input->array;
    if (dense_from == BATCH)
        return true;
    if (!buffer_reserve(room, image_total_bytes(image), error))
        return false;
    for (int64_t y = 0; y < image->count * shape.height; y++) {
        const uint8_t *row =
            image->pixels + y / shape.height * strides[BATCH] + y % shape.height * strides[ROWS];
        uint8_t *target = room->data + (size_t)y * row_bytes(shape);
        if (dense_from <= COLUMNS)
            memcpy(target, row, row_bytes(shape));
        else if (size == 1)
            gather_row(row, strides, shape, target, 1);
        else if (size == 4)
            gather_row(row, strides, shape, target, 4);
        else
            gather_row(row, strides, shape, target, size);
    }
    image->pixels = room->data;
    return true;
}
