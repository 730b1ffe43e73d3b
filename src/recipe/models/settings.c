#include "recipe/models/settings.h"

#include <string.h>

#include "base/io/text.h"
#include "recipe/models/formula.h"

json_t *members_parse(const char *members) {
    struct text text = {0};
    text_add(&text, "{%s}", members);
    json_t *object = text.failed ? NULL : json_loads(text_string(&text), 0, NULL);
    text_free(&text);
    return object;
}

json_t *class_defaults(const struct model_class *class) {
    json_t *defaults = members_parse(common_defaults);
    if (!json_object_update_new(defaults, members_parse(class->defaults)) &&
        !json_object_set_new(defaults, "do_convert_rgb", json_boolean(class->traits & CONVERTS_TO_RGB)))
        return defaults;
    json_decref(defaults);
    return NULL;
}

bool class_reads(const struct model_class *class, const json_t *defaults, const char *key) {
    return json_object_get(defaults, key) || !strcmp(key, "processor_class") ||
           (class->traits & READS_PIXEL_BOUNDS && words_match("min_pixels max_pixels", key));
}

static bool is_on(const json_t *value) {
    return json_is_true(value) || json_number_value(value) != 0;
}

static json_t *size_of(json_t *height, json_t *width) {
    return json_pack("{sOsO}", "height", height, "width", width);
}

static bool has_size_keys(const json_t *size) {
    static const char *const sets[][2] = {{"height", "width"},
                                          {"shortest_edge"},
                                          {"longest_edge"},
                                          {"shortest_edge", "longest_edge"},
                                          {"max_height", "max_width"},
                                          {"min_pixels", "max_pixels"}};
    for (size_t index = 0; index < COUNT_OF(sets); index++) {
        const char *first = sets[index][0], *second = sets[index][1];
        if (json_object_size(size) == (second ? 2U : 1U) && json_object_get(size, first) &&
            (!second || json_object_get(size, second)))
            return true;
    }
    return false;
}

static bool expand_size(json_t *settings, const char *key, bool is_square, bool width_first,
                        samepix_error *error) {
    json_t *size = setting_of(settings, key);
    if (!size || has_size_keys(size))
        return true;
    if (json_is_number(size))
        return setting_put(settings, key,
                           is_square ? size_of(size, size) : json_pack("{sO}", "shortest_edge", size), error);
    if (json_array_size(size) == 2)
        return setting_put(settings, key,
                           size_of(json_array_get(size, width_first), json_array_get(size, !width_first)),
                           error);
    return fail(
        error, SAMEPIX_BAD_REQUEST,
        "%s must be a number, a pair, or an object with height and width, shortest_edge, longest_edge or "
        "both, max_height and max_width, or min_pixels and max_pixels",
        key);
}

static bool expand_sizes(const struct model_class *class, json_t *settings, json_t *defaults,
                         const json_t *given, samepix_error *error) {
    const bool width_first = class->traits & LISTS_WIDTH_FIRST && json_object_get(given, "size");
    /* The classes that expand `size` themselves take no default_to_square from the file. */
    const bool is_square = is_on(json_object_get(
        class->traits & (READS_MAX_SIZE | NULL_IS_DEFAULT) ? defaults : settings, "default_to_square"));
    const char *key;
    json_t *value;
    json_object_foreach (defaults, key, value) {
        const bool is_main = !strcmp(key, "size");
        const bool follows_main = words_match("size codebook_size high_res_size", key);
        if ((json_is_object(value) || words_match("size crop_size pad_size", key)) &&
            !expand_size(settings, key, is_square || !follows_main, is_main && width_first, error))
            return false;
    }
    return true;
}

static bool restore_nulls(const struct model_class *class, json_t *settings, const json_t *defaults,
                          samepix_error *error) {
    static const char *const keys[] = {"size", "crop_size", "image_mean", "image_std"};
    const size_t count = class->traits & NULL_IS_DEFAULT ? COUNT_OF(keys)
                         : class->traits & (READS_MAX_SIZE | READS_PIXEL_BOUNDS | LISTS_WIDTH_FIRST) ? 1
                                                                                                     : 0;
    for (size_t index = 0; index < count; index++)
        if (!setting_of(settings, keys[index]) &&
            !setting_put(settings, keys[index], json_deep_copy(json_object_get(defaults, keys[index])),
                         error))
            return false;
    return true;
}

static bool take_pixel_bounds(json_t *settings, const json_t *defaults, const json_t *given,
                              samepix_error *error) {
    static const char *const bounds[][2] = {{"min_pixels", "shortest_edge"}, {"max_pixels", "longest_edge"}};
    json_t *size = json_object_get(settings, "size");
    /* MiniMax's published file has a pair here, which its class drops. */
    if (json_array_size(size) == 2 && json_number_value(json_array_get(size, 0)) == 672 &&
        json_number_value(json_array_get(size, 1)) == 672)
        size = json_object_get(defaults, "size");
    if (!json_is_object(size))
        return true;
    size = json_deep_copy(size);
    if (!setting_put(settings, "size", size, error))
        return false;
    for (size_t index = 0; index < COUNT_OF(bounds); index++) {
        json_t *bound = setting_of(given, bounds[index][0]);
        if (bound && !setting_put(size, bounds[index][1], json_incref(bound), error))
            return false;
        if (bound)
            json_object_del(size, bounds[index][0]);
    }
    return true;
}

static bool take_max_size(json_t *settings, const json_t *defaults, const json_t *given,
                          samepix_error *error) {
    json_t *side = json_object_get(settings, "size"), *most = setting_of(settings, "max_size");
    /* Only the classes that have no default for it let it change the default size. */
    if (!setting_of(given, "size") && !setting_of(defaults, "max_size"))
        side = json_object_get(side, "shortest_edge");
    return !most || !json_is_number(side) ||
           setting_put(settings, "size", json_pack("{sOsO}", "shortest_edge", side, "longest_edge", most),
                       error);
}

static bool take_older_names(json_t *settings, const json_t *defaults, const json_t *given,
                             samepix_error *error) {
    static const struct {
        const char *old, *name;
        bool wins;
    } renamed[] = {{"pad_and_return_pixel_mask", "do_pad"},
                   {"norm_mean", "image_mean"},
                   {"norm_std", "image_std"},
                   {"rescale", "do_rescale", true}};
    for (size_t index = 0; index < COUNT_OF(renamed); index++) {
        json_t *value = setting_of(settings, renamed[index].old);
        if (value && (renamed[index].wins || !json_object_get(given, renamed[index].name)) &&
            !setting_put(settings, renamed[index].name, json_incref(value), error))
            return false;
        json_object_del(settings, renamed[index].old);
    }
    json_t *side = is_on(json_object_get(settings, "use_square_size"))
                       ? json_object_get(json_object_get(defaults, "size"), "shortest_edge")
                       : setting_of(settings, "image_size");
    return !side || setting_put(settings, "size", size_of(side, side), error);
}

bool settings_merge(const struct model_class *class, json_t *settings, const json_t *given,
                    samepix_error *error) {
    json_t *defaults = json_deep_copy(settings);
    const bool done =
        ((defaults && !json_object_update_existing(settings, (json_t *)given)) || fail_memory(error)) &&
        restore_nulls(class, settings, defaults, error) &&
        take_older_names(settings, defaults, given, error) &&
        (!(class->traits & READS_PIXEL_BOUNDS) || take_pixel_bounds(settings, defaults, given, error)) &&
        (!(class->traits & READS_MAX_SIZE) || take_max_size(settings, defaults, given, error)) &&
        expand_sizes(class, settings, defaults, given, error);
    json_decref(defaults);
    return done;
}
