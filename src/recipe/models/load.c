/* Reading a model: its class, its back end, and its settings. */
#include <stdio.h>

#include "recipe/models/folder.h"
#include "recipe/models/formula.h"
#include "recipe/models/older.h"
#include "recipe/models/overrides.h"
#include "recipe/models/settings.h"

struct loader {
    struct options *options;
    struct model *model;
    struct model_files files;
    json_t *overrides, *given, *settings;
    const char *type; /* as the files name the class; NULL if they do not */
    samepix_error *error;
};

enum warning { OF_THE_FILES, OF_THE_WRAPPER, OF_THE_BACKEND, OF_THE_RELEASE };

#define WARN(loader, which, ...)                                                                             \
    (void)snprintf((loader)->model->warnings[which], sizeof *(loader)->model->warnings, __VA_ARGS__)

static bool has_own_code(const json_t *file) {
    const json_t *map = json_object_get(file, "auto_map");
    return json_object_get(map, "AutoImageProcessor") || json_object_get(map, "AutoFeatureExtractor");
}

static bool find_class(struct loader *loader) {
    const json_t *config = loader->files.config;
    const char *model_type = json_string_value(json_object_get(config, "model_type"));
    const bool is_custom = has_own_code(loader->given) || has_own_code(config);
    loader->type = processor_type(loader->given) ? processor_type(loader->given) : processor_type(config);
    if (!loader->type && !model_type)
        return fail(loader->error, SAMEPIX_BAD_REQUEST,
                    "no image_processor_type names the class, and no config.json gives a model_type; add "
                    "--model-setting image_processor_type=NAME");
    loader->model->class = loader->type ? class_named(loader->type) : class_of_model_type(model_type);
    if (!loader->model->class)
        return fail(loader->error, SAMEPIX_BAD_REQUEST,
                    "%s%.80s is %s; samepix libraries lists those that are",
                    loader->type ? "" : "the image processor of the model_type ",
                    loader->type ? loader->type : model_type,
                    is_custom ? "Python code of the model's own, and is not reproduced" : "not reproduced");
    if (is_custom)
        WARN(loader, OF_THE_FILES,
             "the model has an image processor of its own in auto_map; this is transformers' "
             "%sImageProcessor, which runs without trust_remote_code",
             loader->model->class->name);
    else if (loader->files.has_open_clip_too)
        WARN(loader, OF_THE_FILES,
             "this is transformers' preprocessing; for open_clip's, name the folder's open_clip_config.json");
    return true;
}

static bool is_same_setting(const json_t *a, const json_t *b) {
    return (json_is_true(a) ? 1 : json_number_value(a)) == (json_is_true(b) ? 1 : json_number_value(b));
}

/* AutoProcessor's settings come before the file's, and after the user's. */
static bool follow_wrapper(struct loader *loader) {
    const json_t *name = json_object_get(loader->given, "processor_class");
    const char *text =
        json_string_value(name ? name : json_object_get(loader->files.wrapper, "processor_class"));
    const struct wrapper *wrapper = wrappers;
    while (wrapper->names && !(text && words_match(wrapper->names, text)))
        wrapper++;
    json_t *forced = members_parse(wrapper->names ? wrapper->settings : ""), *value;
    const char *key;
    bool done = forced || fail_memory(loader->error);
    json_object_foreach (forced, key, value) {
        const json_t *own = setting_of(loader->given, key);
        if (json_object_get(loader->overrides, key) || !json_object_get(loader->settings, key))
            continue;
        if (own && !is_same_setting(own, value))
            WARN(loader, OF_THE_WRAPPER,
                 "%s sets %s itself, over the file; for the image processor alone, add --model-setting "
                 "processor_class=null",
                 text, key);
        done = done && setting_put(loader->given, key, json_incref(value), loader->error);
    }
    json_decref(forced);
    return done;
}

static bool check_overrides(const struct loader *loader) {
    const char *key;
    json_t *value;
    json_object_foreach (loader->overrides, key, value) {
        if (!class_reads(loader->model->class, loader->settings, key) &&
            strcmp(key, "image_processor_type") != 0)
            return fail(loader->error, SAMEPIX_BAD_REQUEST,
                        "%sImageProcessor has no setting %.60s that changes pixels; samepix explain --json "
                        "lists them",
                        loader->model->class->name, key);
    }
    return true;
}

static bool take_defaults(struct loader *loader) {
    loader->settings = class_defaults(loader->model->class);
    return loader->settings || fail_memory(loader->error);
}

/* A size that the user sets also takes the place of the file's older ways to write one. */
static bool read_transformers(struct loader *loader) {
    static const char *const older_sizes[] = {"min_pixels", "max_pixels", "use_square_size", "image_size"};
    json_t *own = processor_settings(loader->files.main);
    if (!json_is_object(own))
        return fail(loader->error, SAMEPIX_BAD_REQUEST, "image_processor must be an object");
    loader->given = json_copy(own);
    for (size_t index = 0; json_object_get(loader->overrides, "size") && index < COUNT_OF(older_sizes);
         index++)
        json_object_del(loader->given, older_sizes[index]);
    return (!json_object_update(loader->given, loader->overrides) || fail_memory(loader->error)) &&
           find_class(loader) && take_defaults(loader) && check_overrides(loader) && follow_wrapper(loader);
}

static bool read_settings(struct loader *loader) {
    json_t *file = loader->files.main;
    const bool is_timm = is_timm_config(file);
    if (!is_timm && !is_open_clip_config(file))
        return read_transformers(loader);
    loader->model->class = is_timm ? class_of_model_type("timm_wrapper") : &open_clip_class;
    return (is_timm ? timm_settings : open_clip_settings)(file, loader->overrides, &loader->given,
                                                          loader->error) &&
           take_defaults(loader);
}

struct model_package model_package_of(const struct options *options) {
    const struct model_class *class = options->model.class;
    const struct releases *releases = &options->releases;
    if (class == &open_clip_class)
        return (struct model_package){"open_clip_torch", releases->open_clip, SAMEPIX_RELEASE(4, 3, 0),
                                      SAMEPIX_RELEASE(4, 3, 0)};
    if (class->traits & IGNORES_EXIF)
        return (struct model_package){"timm", releases->timm, SAMEPIX_RELEASE(1, 0, 32),
                                      SAMEPIX_RELEASE(1, 0, 32)};
    return (struct model_package){"transformers", releases->transformers, SAMEPIX_RELEASE(5, 27, 1),
                                  SAMEPIX_RELEASE(5, 0, 0), SAMEPIX_RELEASE(4, 46, 0)};
}

static bool is_before(samepix_release release, samepix_release limit) {
    return release > 0 && release < limit;
}

static bool prefers_pil(const struct loader *loader) {
    const struct releases *releases = &loader->options->releases;
    const struct model_class *class = loader->model->class;
    const samepix_release torchvision = releases->of[SAMEPIX_TORCHVISION];
    const bool asks_for_fast =
        (loader->type && words_match("*Fast", loader->type)) ||
        (!strcmp(class->name, "Qwen2VL") && !is_before(releases->transformers, SAMEPIX_RELEASE(4, 54, 0)));
    return (releases->transformers && !torchvision) ||
           (is_before(releases->transformers, SAMEPIX_RELEASE(5, 0, 0)) && !asks_for_fast) ||
           (class->traits & PREFERS_PIL_TO_BICUBIC && is_before(torchvision, SAMEPIX_RELEASE(0, 27, 0)));
}

static bool choose_backend(struct loader *loader) {
    struct model *model = loader->model;
    const unsigned traits = model->class->traits;
    const enum backend asked = model->backend;
    const bool wants_pil = asked ? asked == BACKEND_PIL : prefers_pil(loader);
    if (wants_pil && traits & OMITS_PIL)
        return fail(
            loader->error, SAMEPIX_BAD_REQUEST,
            "%s is not reproduced on the pil back end; for the other, add --model-backend torchvision",
            model->class->name);
    model->backend =
        (wants_pil && traits & HAS_PIL) || !(traits & HAS_TORCHVISION) ? BACKEND_PIL : BACKEND_TORCHVISION;
    if (asked && asked != model->backend)
        WARN(loader, OF_THE_BACKEND, "%s has no %s back end, so this is its %s one", model->class->name,
             name_of(backend_names, (int)asked), name_of(backend_names, (int)model->backend));
    return true;
}

static bool check_release(struct loader *loader) {
    const struct model_package package = model_package_of(loader->options);
    const samepix_release release = package.installed, series = release - release % SAMEPIX_RELEASE(0, 1, 0);
    const struct release_text known = release_text(package.known);
    /* To samepix 1.1, every release had the newest rules. */
    if (loader->options->releases.is_frozen)
        return true;
    if (is_before(release, package.oldest))
        return fail(
            loader->error, SAMEPIX_BAD_REQUEST,
            "%s %s is older than any release that samepix knows; for the pixels of %s, add --releases latest",
            package.name, release_text(release).text, known.text);
    if (release == RELEASE_UNPINNED || release == RELEASE_AMBIGUOUS)
        return fail(loader->error, SAMEPIX_BAD_REQUEST,
                    "%s is listed without one exact release; pin it with == in a file for --releases",
                    package.name);
    if (series > package.known)
        WARN(loader, OF_THE_RELEASE,
             "%s %s is newer than any release that samepix knows; it gets the rules of %s, and its pixels "
             "may differ",
             package.name, release_text(release).text, known.text);
    loader->model->is_older |= is_before(release, package.first_alike);
    return true;
}

static const struct older_rule *next_rule(const struct model *model, const struct older_rule *rule) {
    return model->is_older ? next_older_rule(rule, model->class,
                                             model->backend == BACKEND_PIL ? HAS_PIL : HAS_TORCHVISION)
                           : NULL;
}

static bool follow_older_rules(struct loader *loader) {
    for (const struct older_rule *rule = NULL; (rule = next_rule(loader->model, rule));) {
        loader->model->follows_older_rule |= !rule->refused_when;
        if (rule->ignored && !json_object_get(loader->overrides, rule->ignored))
            json_object_del(loader->given, rule->ignored);
        if (rule->defaults && json_object_update_new(loader->settings, members_parse(rule->defaults)))
            return fail_memory(loader->error);
    }
    return true;
}

static bool refuse_by_older_rules(const struct loader *loader) {
    if (!next_rule(loader->model, NULL))
        return true;
    const struct model_package package = model_package_of(loader->options);
    json_t *all = json_copy(loader->settings);
    struct formulas formulas = {all, loader->error};
    formulas.failed = json_object_update_missing(all, loader->given) && !fail_memory(loader->error);
    for (const struct older_rule *rule = NULL; !formulas.failed && (rule = next_rule(loader->model, rule));)
        if (rule->refused_when && (!rule->before || is_before(package.installed, rule->before)) &&
            formulas_hold(&formulas, rule->refused_when))
            formulas_refuse(&formulas,
                            "%s %s gives other outputs for it than %s, and only those are reproduced; for "
                            "them, add --releases latest",
                            package.name, release_text(package.installed).text,
                            release_text(package.known).text);
    json_decref(all);
    return !formulas.failed;
}

static bool keep_settings(const struct loader *loader) {
    char *text = loader->model->settings;
    const size_t size = json_dumpb(loader->settings, text, SETTINGS_SIZE, JSON_COMPACT | JSON_SORT_KEYS);
    if (size >= SETTINGS_SIZE)
        return fail(loader->error, SAMEPIX_BAD_REQUEST, "the settings are longer than %d bytes",
                    SETTINGS_SIZE - 1);
    text[size] = '\0';
    loader->model->rescales = json_is_true(json_object_get(loader->settings, "do_rescale"));
    return size || fail_memory(loader->error);
}

static bool load(struct loader *loader) {
    struct model *model = loader->model;
    const char *overrides = model->overrides[0] ? model->overrides : "{}";
    if (!parse_json_object(overrides, strlen(overrides), &loader->overrides, loader->error) ||
        !read_settings(loader))
        return false;
    return choose_backend(loader) && check_release(loader) && follow_older_rules(loader) &&
           settings_merge(model->class, loader->settings, loader->given, loader->error) &&
           refuse_by_older_rules(loader) && apply_options(loader->options, loader->settings, loader->error) &&
           keep_settings(loader);
}

bool model_load(struct options *options, samepix_error *error) {
    struct model *model = &options->model;
    struct loader loader = {options, model, .error = error};
    if (model->class)
        return true;
    if (!model->source[0])
        return (!model->backend && !model->overrides[0]) ||
               fail(error, SAMEPIX_BAD_REQUEST, "--model-%s needs --model",
                    model->backend ? "backend" : "setting");
    const bool done =
        model_files_read(model->text ? model->text : model->source, &loader.files, error) && load(&loader);
    if (!done)
        error_prefix(error, "--model %.160s", model->source);
    model->text = NULL;
    model_files_free(&loader.files);
    json_decref(loader.overrides);
    json_decref(loader.given);
    json_decref(loader.settings);
    return done;
}

void model_take_decoded_pictures(struct options *options) {
    options->model.takes_pictures = true;
    if (!options->model.class || options->model.class->traits & IGNORES_EXIF)
        return;
    if (!options->given.exif)
        options->exif = EXIF_IGNORE;
    options->model.implies_background = !options->background.count;
    if (!options->background.count && !(options->model.class->traits & BLENDS_ON_CHECKERS) &&
        (!options->model.is_older || blends_in_version_4(options->model.class)))
        options->background = (struct values){1, {255}};
}

void model_take_stored(struct options *options, const char *class, const char *backend) {
    int found;
    if (!options->model.source[0] || !class || !backend)
        return;
    if (!options->model.backend && name_find(backend_names, backend, &found))
        options->model.backend = (enum backend)found;
    options->model.is_older = strstr(class, OLDER_MARK);
}
