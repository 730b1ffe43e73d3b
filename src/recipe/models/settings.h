/* From what a file says to the settings that a class reads. */
#ifndef RECIPE_MODELS_SETTINGS_H
#define RECIPE_MODELS_SETTINGS_H

#include "base/io/json.h"
#include "recipe/models/classes.h"

/* An object, from JSON members. NULL for lack of memory. */
json_t *members_parse(const char *members);
/* All that the class reads, at their defaults. */
json_t *class_defaults(const struct model_class *class);
/* Whether the class reads this key, if only as an older name of another. */
bool class_reads(const struct model_class *class, const json_t *defaults, const char *key);
/* Puts `given` over the defaults in `settings`, as the class's constructor does. Each size becomes an object.
 */
bool settings_merge(const struct model_class *class, json_t *settings, const json_t *given,
                    samepix_error *error);

/* The settings of timm's config.json and of open_clip_config.json, under transformers' names. `overrides` has
 * the library's own. */
bool timm_settings(json_t *file, json_t *overrides, json_t **settings, samepix_error *error);
bool open_clip_settings(json_t *file, json_t *overrides, json_t **settings, samepix_error *error);

/* NULL for a null too. */
static inline json_t *setting_of(const json_t *settings, const char *key) {
    json_t *value = json_object_get(settings, key);
    return json_is_null(value) ? NULL : value;
}

/* Takes over `value`, which is NULL if its constructor failed. */
static inline bool setting_put(json_t *settings, const char *key, json_t *value, samepix_error *error) {
    return !json_object_set_new(settings, key, value) || fail_memory(error);
}

#endif
