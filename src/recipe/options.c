#include "recipe/options.h"

#include "base/limits.h"
#include "engine/kernels/kernel.h"

enum { DEFAULT_QUALITY = 95, DEFAULT_PNG_LEVEL = 6 };

void options_init(struct options *recipe) {
    memset(recipe, 0, sizeof *recipe);
    SAMEPIX_SPEC_INIT(&recipe->method);
    recipe->decode.max_pixels = DEFAULT_MAX_PIXELS;
    recipe->encode.quality = DEFAULT_QUALITY;
    recipe->encode.png_level = DEFAULT_PNG_LEVEL;
}

bool options_apply(struct options *recipe, const char *const *arguments, samepix_error *error) {
    while (*arguments) {
        const char *name = *arguments++;
        const struct option_spec *option = NULL;
        bool negated = false;
        for (const struct option_group *const *group = recipe_groups;
             *group && !option && !strncmp(name, "--", 2); group++)
            option = option_find(*group, name + 2, &negated);
        if (!option)
            return fail(error, SAMEPIX_BAD_REQUEST, "unknown option '%.80s'", name);
        if (option->value_name && !*arguments)
            return fail(error, SAMEPIX_BAD_REQUEST, "%s needs a value", name);
        if (!option_apply(option, negated, option->value_name ? *arguments++ : NULL, recipe, error))
            return false;
    }
    return true;
}

static bool check_geometry(const struct geometry *geometry, samepix_error *error) {
    if (geometry->fit != FIT_STRETCH &&
        !(geometry->sizing == SIZING_FRAME && geometry->frame.width && geometry->frame.height))
        return fail(error, SAMEPIX_BAD_REQUEST, "--fit needs a --size with both sides");
    if (geometry->max_size && (geometry->sizing != SIZING_SHORT || geometry->max_size <= geometry->side))
        return fail(error, SAMEPIX_BAD_REQUEST, "--max-size needs a --short that is smaller than it");
    if (geometry->sizing == SIZING_CROP_FRACTION && !geometry->crop.width)
        return fail(error, SAMEPIX_BAD_REQUEST, "--crop-fraction needs --crop");
    return true;
}

static bool finish_values(struct options *recipe, samepix_error *error) {
    if (recipe->no_normalize) {
        recipe->mean = recipe->std = (struct values){0};
        recipe->range = RANGE_NONE;
        recipe->range_first = recipe->normalize_first = false;
    }
    for (int channel = 0; channel < recipe->std.count; channel++)
        if ((float)recipe->std.at[channel] == 0)
            return fail(error, SAMEPIX_BAD_REQUEST, "--std cannot be 0");
    if (!recipe->range && (recipe->mean.count || recipe->std.count || recipe->range_first))
        recipe->range = RANGE_UNIT;
    if (recipe->normalize_first && !recipe->range)
        return fail(error, SAMEPIX_BAD_REQUEST, "--normalize-first needs --range, --mean or --std");
    recipe->range_first |= recipe->normalize_first;
    if (recipe->range_first && recipe->color_last == SAMEPIX_ON)
        return fail(error, SAMEPIX_BAD_REQUEST,
                    "--color-last needs 8-bit samples, so they cannot be scaled first; add --no-color-last");
    return true;
}

bool options_finish(struct options *recipe, samepix_error *error) {
    recipe->mode_was_given = recipe->method.mode != SAMEPIX_MODE_DEFAULT;
    return dialect_resolve(&recipe->method, error) && check_geometry(&recipe->geometry, error) &&
           finish_values(recipe, error) && isa_resolve(&recipe->method.isa, error);
}

bool recipe_check_format(const struct options *recipe, enum format format, samepix_error *error) {
    const char *name = format == FORMAT_PNG ? "PNG" : "JPEG";
    if (format == FORMAT_NPY && recipe->dtype == SAMEPIX_BF16)
        return fail(error, SAMEPIX_BAD_REQUEST, "NumPy has no bf16; write .safetensors or raw instead");
    if (!format_is_picture(format))
        return true;
    if (recipe->range)
        return fail(error, SAMEPIX_BAD_REQUEST,
                    "%s cannot hold normalised values; write .npy, or add --no-normalize", name);
    if (recipe->dtype && recipe->dtype != SAMEPIX_U8 &&
        !(recipe->dtype == SAMEPIX_U16 && format == FORMAT_PNG))
        return fail(error, SAMEPIX_BAD_REQUEST, "%s cannot hold %s samples; write .npy instead", name,
                    name_of(type_names, (int)recipe->dtype));
    return true;
}

enum format recipe_default_format(const struct options *recipe, enum format input) {
    samepix_error unread;
    return recipe_check_format(recipe, input, &unread) ? input : FORMAT_NPY;
}
