/* The configuration files of timm and open_clip. */
#include "base/names.h"
#include "recipe/models/formula.h"
#include "recipe/models/settings.h"

/* The numbers are Pillow's, as in `resample`. */
static const struct name timm_filters[] = {{"nearest", 0}, {"lanczos", 1}, {"bilinear", 2}, {"bicubic", 3},
                                           {"box", 4},     {"hamming", 5}, {NULL, 0}};
static const struct name open_clip_filters[] = {{"bilinear", 2}, {"bicubic", 3}, {"random", 3}, {NULL, 0}};
static const struct name crop_modes[] = {{"center", 0}, {"squash", 1}, {"border", 2}, {NULL, 0}};
static const struct name resize_modes[] = {{"shortest", 0}, {"squash", 1}, {"longest", 2}, {NULL, 0}};

struct translation {
    json_t *from, *to;
    samepix_error *error;
};

static bool copy(const struct translation *work, const char *from, const char *to) {
    json_t *value = setting_of(work->from, from);
    return !value || setting_put(work->to, to, json_incref(value), work->error);
}

/* Leaves `choice` below 0 if the key is missing. */
static bool choose(const struct translation *work, const char *key, const struct name *names, int *choice) {
    const json_t *value = setting_of(work->from, key);
    const char *text = json_is_string(value) ? json_string_value(value) : "";
    *choice = -1;
    if (!value || name_parse(names, text, choice, work->error))
        return true;
    error_prefix(work->error, "%s", key);
    return false;
}

static bool copy_common(const struct translation *work, const struct name *filters, const char *mode_key,
                        const struct name *modes) {
    int filter, mode;
    return choose(work, "interpolation", filters, &filter) && choose(work, mode_key, modes, &mode) &&
           (filter < 0 || setting_put(work->to, "resample", json_integer(filter), work->error)) &&
           (mode < 0 ||
            setting_put(work->to, "crop_mode", json_string(crop_modes[mode].text), work->error)) &&
           copy(work, "mean", "image_mean") && copy(work, "std", "image_std");
}

/* Puts the overrides over a copy of `section`. */
static bool start(struct translation *work, json_t *section, json_t *overrides, const char *keys) {
    const char *key;
    json_t *value;
    if (section && !json_is_object(section))
        return fail(work->error, SAMEPIX_BAD_REQUEST, "the preprocessing settings must be an object");
    json_object_foreach (overrides, key, value) {
        if (!words_match(keys, key))
            return fail(work->error, SAMEPIX_BAD_REQUEST, "--model-setting %.60s is none of: %s", key, keys);
    }
    work->from = section ? json_copy(section) : json_object();
    work->to = json_object();
    return (work->to && !json_object_update(work->from, overrides)) || fail_memory(work->error);
}

static bool copy_input_size(const struct translation *work, const char *key) {
    const json_t *size = setting_of(work->from, key);
    if (size && (json_array_size(size) != 3 || json_number_value(json_array_get(size, 0)) != 3))
        return fail(work->error, SAMEPIX_BAD_REQUEST, "%s must be [3, height, width]", key);
    return !size ||
           setting_put(work->to, "size", json_pack("[OO]", json_array_get(size, 1), json_array_get(size, 2)),
                       work->error);
}

/* The arguments that the weights were made with come before the size that their architecture started from. */
static bool copy_arguments(const struct translation *work, const json_t *arguments, bool size_was_set) {
    const json_t *channels = setting_of(arguments, "in_chans");
    json_t *size = setting_of(arguments, "img_size");
    const bool is_fixed = json_is_true(json_object_get(work->from, "fixed_input_size")) &&
                          !json_is_true(json_object_get(arguments, "dynamic_img_size")) &&
                          !json_is_false(json_object_get(arguments, "strict_img_size")) &&
                          !json_is_true(json_object_get(arguments, "use_naflex"));
    if (channels && json_number_value(channels) != 3)
        return fail(work->error, SAMEPIX_BAD_REQUEST, "in_chans must be 3");
    return !size || !is_fixed || size_was_set ||
           setting_put(work->to, "size", json_incref(size), work->error);
}

bool timm_settings(json_t *file, json_t *overrides, json_t **settings, samepix_error *error) {
    struct translation work = {.error = error};
    json_t *section = json_object_get(file, "pretrained_cfg");
    const bool done =
        start(&work, section ? section : file, overrides,
              "input_size interpolation crop_pct crop_mode mean std use_test_size") &&
        copy_common(&work, timm_filters, "crop_mode", crop_modes) && copy(&work, "crop_pct", "crop_pct") &&
        copy_input_size(&work, "input_size") &&
        copy_arguments(&work, json_object_get(file, "model_args"), setting_of(overrides, "input_size")) &&
        (!json_is_true(json_object_get(overrides, "use_test_size")) ||
         ((setting_of(overrides, "crop_pct") || copy(&work, "test_crop_pct", "crop_pct")) &&
          (setting_of(overrides, "input_size") || copy_input_size(&work, "test_input_size"))));
    json_decref(work.from);
    *settings = work.to;
    return done;
}

bool open_clip_settings(json_t *file, json_t *overrides, json_t **settings, samepix_error *error) {
    struct translation work = {.error = error};
    json_t *size =
        setting_of(json_object_get(json_object_get(file, "model_cfg"), "vision_cfg"), "image_size");
    const bool done =
        start(&work, setting_of(file, "preprocess_cfg"), overrides,
              "size interpolation resize_mode fill_color mean std") &&
        copy_common(&work, open_clip_filters, "resize_mode", resize_modes) &&
        copy(&work, "fill_color", "fill_color") &&
        (setting_of(overrides, "size") ? copy(&work, "size", "size")
                                       : !size || setting_put(work.to, "size", json_incref(size), error));
    json_decref(work.from);
    *settings = work.to;
    return done;
}
