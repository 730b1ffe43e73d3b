#include "recipe/models/overrides.h"

#include "recipe/models/settings.h"

static bool refuse_others(const struct options *options, samepix_error *error) {
    const struct {
        bool is_given;
        const char *option;
    } others[] = {
        {options->color > COLOR_DEFAULT && options->color != COLOR_RGB && options->color != COLOR_BGR,
         "a --color other than rgb or bgr"},
        {options->range == RANGE_SIGNED, "--range -1:1, which is --mean 0.5 --std 0.5 there,"},
        {options->range_by_reciprocal != SAMEPIX_UNSET, "--reciprocal"},
        {options->range_first || options->normalize_first,
         options->range_first ? "--range-first" : "--normalize-first"},
        {options->geometry.modcrop, "--modcrop"},
        {spec_has_box(&options->method), "--box, unlike --region,"},
    };
    for (size_t index = 0; index < COUNT_OF(others); index++)
        if (others[index].is_given)
            return fail(error, SAMEPIX_BAD_REQUEST, "%s cannot go with a model", others[index].option);
    return true;
}

static bool put_switch(json_t *settings, const char *key, bool is_on, samepix_error *error) {
    return !json_object_get(settings, key) || setting_put(settings, key, json_boolean(is_on), error);
}

/* A model that does not normalise gets a mean of 0 or a deviation of 1 for the one that is not given. */
static bool put_statistics(json_t *settings, const char *key, struct values *values, int neutral,
                           samepix_error *error) {
    if (!values->count)
        return json_is_true(json_object_get(settings, "do_normalize")) ||
               json_number_value(json_object_get(settings, "do_normalize")) != 0 ||
               setting_put(settings, key, json_integer(neutral), error);
    json_t *list = json_array();
    for (int channel = 0; channel < values->count; channel++)
        json_push(&list, json_real(values->at[channel]));
    return setting_put(settings, key, list, error);
}

static bool move_values(struct options *options, json_t *settings, samepix_error *error) {
    static const char *const switches[] = {"do_rescale", "do_normalize", "include_top", "offset"};
    for (size_t index = 0; options->no_normalize && index < COUNT_OF(switches); index++)
        if (!put_switch(settings, switches[index], false, error))
            return false;
    if (options->no_normalize)
        return true;
    if (options->range && !(put_switch(settings, "do_rescale", true, error) &&
                            setting_put(settings, "rescale_factor", json_real(1.0 / 255), error)))
        return false;
    return !(options->mean.count || options->std.count) ||
           (put_statistics(settings, "image_mean", &options->mean, 0, error) &&
            put_statistics(settings, "image_std", &options->std, 1, error) &&
            put_switch(settings, "do_normalize", true, error));
}

/* Without --crop, the share is of the model's own crop. */
static bool move_crop_fraction(struct options *options, json_t *settings, samepix_error *error) {
    struct geometry *geometry = &options->geometry;
    if (geometry->sizing != SIZING_CROP_FRACTION || options->given.crop ||
        !json_object_get(settings, "crop_pct"))
        return true;
    geometry->sizing = SIZING_NONE;
    return setting_put(settings, "crop_pct", json_real(geometry->crop_fraction), error);
}

samepix_mode mode_of_filter(const struct options *options, double filter) {
    static const samepix_mode modes[] = {SAMEPIX_NEAREST, SAMEPIX_LANCZOS, SAMEPIX_BILINEAR,
                                         SAMEPIX_BICUBIC, SAMEPIX_BOX,     SAMEPIX_HAMMING};
    const samepix_mode mode = filter >= 0 && filter <= 5 ? modes[(int)filter] : SAMEPIX_MODE_DEFAULT;
    const samepix_release release = options->releases.of[SAMEPIX_TORCHVISION];
    if (options->model.backend == BACKEND_PIL || options->given.like)
        return mode;
    if (mode == SAMEPIX_LANCZOS && release > 0 && release < SAMEPIX_RELEASE(0, 27, 0))
        return SAMEPIX_BICUBIC;
    return mode == SAMEPIX_NEAREST                          ? SAMEPIX_NEAREST_EXACT
           : mode == SAMEPIX_BOX || mode == SAMEPIX_HAMMING ? SAMEPIX_MODE_DEFAULT
                                                            : mode;
}

bool apply_options(struct options *options, json_t *settings, samepix_error *error) {
    struct model *model = &options->model;
    if (!refuse_others(options, error))
        return false;
    model->asked = options->method;
    if (!options->given.like)
        options->method.library = model->backend == BACKEND_PIL ? SAMEPIX_PILLOW : SAMEPIX_TORCHVISION;
    if (!options->method.mode && setting_of(settings, "resample"))
        options->method.mode = mode_of_filter(options, json_number_value(setting_of(settings, "resample")));
    if (!options->given.exif)
        options->exif = model->class->traits & IGNORES_EXIF ? EXIF_IGNORE : EXIF_APPLY;
    if (!options->color_last && model->class->traits & CONVERTS_LAST)
        options->color_last = SAMEPIX_ON;
    options_for_stacked_pictures(options);
    return move_values(options, settings, error) && move_crop_fraction(options, settings, error);
}
