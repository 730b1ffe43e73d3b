#include "steps/conversion.h"

#include <assert.h>

#include "engine/kernels/pixel_rules.h"

static bool add_mapping(struct chain *chain, enum pixel_op op, int32_t channels, const void *table,
                        size_t bytes, samepix_error *error) {
    return stage_set_table(chain_add_pixel_op(chain, op, channels), table, bytes, error);
}

/* Red, green, blue and alpha from 1 to 4 values. */
static void spread_color(const struct values *color, double rgba[4]) {
    for (int channel = 0; channel < 3; channel++)
        rgba[channel] = color->at[color->count >= 3 ? channel : 0];
    rgba[3] = color->count % 2 ? 255 : color->at[color->count - 1];
}

static void color_bytes(const struct values *color, uint8_t bytes[4]) {
    double rgba[4];
    spread_color(color, rgba);
    for (int channel = 0; channel < 4; channel++)
        store_sample(SAMEPIX_U8, &bytes[channel], rgba[channel], ROUND_HALF_EVEN);
}

static bool check_levels(const struct values *color, samepix_error *error) {
    for (int index = 0; index < color->count; index++)
        if (color->at[index] < 0 || color->at[index] > 255)
            return fail(error, SAMEPIX_BAD_INPUT,
                        "a colour for this image needs values from 0 to 255, not %g", color->at[index]);
    return true;
}

void add_eight_bits(struct chain *chain, struct picture *picture) {
    if (chain->output.type == SAMEPIX_U8)
        return;
    picture->has_key = false;
    if (chain->output.type == SAMEPIX_U16) {
        chain_add_pixel_op(chain, PIXEL_HIGH_BYTE, chain->output.channels);
    } else {
        chain_add_cast(chain, SAMEPIX_U8);
        chain_last(chain)->rounding = ROUND_TOWARD_ZERO;
    }
}

static bool add_swizzle(struct chain *chain, struct picture *picture, enum color_model target,
                        samepix_error *error) {
    const enum color_model model = picture->model;
    const int32_t channels = target == MODEL_GRAY ? 1 : target == MODEL_RGBA ? 4 : 3;
    uint8_t from[4] = {0, 0, 0,
                       model_has_alpha(model) ? (uint8_t)(chain->output.channels - 1) : SWIZZLE_OPAQUE};
    for (uint8_t channel = 0; channel < 3 && !model_is_gray(model); channel++)
        from[channel] = target == MODEL_BGR ? 2 - channel : channel;
    picture->model = target;
    return model == target || (model == MODEL_BILEVEL && target == MODEL_GRAY) ||
           add_mapping(chain, PIXEL_SWIZZLE, channels, from, sizeof from, error);
}

static bool blend_key(struct chain *chain, struct picture *picture, const struct values *background,
                      samepix_error *error) {
    uint8_t colors[3 + 4];
    for (int channel = 0; channel < 3; channel++)
        colors[channel] = (uint8_t)picture->key[model_is_gray(picture->model) ? 0 : channel];
    color_bytes(background, colors + 3);
    return check_levels(background, error) && add_swizzle(chain, picture, MODEL_RGB, error) &&
           add_mapping(chain, PIXEL_REPLACE, 3, colors, sizeof colors, error);
}

bool add_color_conversion(struct chain *chain, struct picture *picture, enum color target,
                          const struct values *background, samepix_library library, samepix_error *error) {
    if (picture->model == MODEL_CHANNELS)
        return fail(
            error, SAMEPIX_BAD_INPUT,
            "--color needs 1 to 4 channels, and this has %d; check --input-layout, or give --color keep",
            chain->output.channels);
    const bool blends = background->count && target != COLOR_RGBA;
    add_eight_bits(chain, picture);
    if (blends && picture->has_key && !blend_key(chain, picture, background, error))
        return false;
    picture->has_key = false;
    if (picture->model == MODEL_PALETTE) {
        picture->model = target == COLOR_RGBA || blends ? MODEL_RGBA : MODEL_RGB;
        if (!add_mapping(chain, PIXEL_PALETTE, picture->model == MODEL_RGBA ? 4 : 3, picture->palette,
                         sizeof picture->palette, error))
            return false;
    } else if (picture->model == MODEL_CMYK) {
        picture->model = MODEL_RGB;
        chain_add_pixel_op(chain, PIXEL_CMYK, 3);
    }
    if (blends && model_has_alpha(picture->model)) {
        uint8_t behind[4];
        color_bytes(background, behind);
        if (!check_levels(background, error) || !add_swizzle(chain, picture, MODEL_RGBA, error) ||
            !add_mapping(chain, PIXEL_FLATTEN, 3, behind, sizeof behind, error))
            return false;
        picture->model = MODEL_RGB;
    }
    if (target == COLOR_GRAY && !model_is_gray(picture->model)) {
        picture->model = MODEL_GRAY;
        dialect_add_luma(library, chain);
    }
    return add_swizzle(chain, picture, model_of_color(target), error);
}

/* One number is an index, as for a label mask. A colour is found in the palette or added to it. */
static bool palette_index(const struct values *color, struct picture *picture, uint8_t *index,
                          samepix_error *error) {
    uint8_t wanted[4];
    color_bytes(color, wanted);
    int found = color->count == 1 ? wanted[0] : 0;
    while (color->count > 1 && found < picture->palette_size &&
           memcmp(picture->palette[found], wanted, 4) != 0)
        found++;
    if (found == 256)
        return fail(error, SAMEPIX_BAD_INPUT,
                    "the palette is full and lacks the padding colour; give an index, or --color rgb");
    if (color->count > 1 && found == picture->palette_size)
        memcpy(picture->palette[picture->palette_size++], wanted, 4);
    *index = (uint8_t)found;
    return true;
}

bool pixel_for_color(const struct values *color, struct picture *picture, samepix_shape shape, bool is_16_bit,
                     uint8_t *pixel, samepix_error *error) {
    const enum color_model model = picture->model;
    memset(pixel, 0, pixel_bytes(shape));
    if (!color->count)
        return true;
    if (model == MODEL_CHANNELS ? color->count != 1 && color->count != shape.channels : color->count > 4)
        return fail(error, SAMEPIX_BAD_INPUT, "the padding colour has %d values for %d channels",
                    color->count, shape.channels);
    if ((shape.type == SAMEPIX_U8 || is_16_bit) && !check_levels(color, error))
        return false;
    if (model == MODEL_PALETTE)
        return palette_index(color, picture, pixel, error);

    assert(model == MODEL_CHANNELS || shape.channels <= (model == MODEL_BGR ? 3 : 4));
    double rgba[4];
    uint8_t bytes[4];
    spread_color(color, rgba);
    color_bytes(color, bytes);
    for (int32_t channel = 0; channel < shape.channels; channel++) {
        double value = model == MODEL_CHANNELS                ? color->at[color->count > 1 ? channel : 0]
                       : model == MODEL_BGR                   ? rgba[2 - channel]
                       : model == MODEL_GRAY_ALPHA && channel ? rgba[3]
                       : model_is_gray(model) && color->count >= 3
                           ? pixel_op_sample(PIXEL_LUMA, NULL, bytes, 3, 0)
                           : rgba[channel];
        store_sample(shape.type, pixel + (size_t)channel * type_size(shape.type),
                     is_16_bit ? value * 257 : value, ROUND_HALF_EVEN);
    }
    if (model == MODEL_BILEVEL && *pixel % 255)
        picture->model = MODEL_GRAY;
    return true;
}
