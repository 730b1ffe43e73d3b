/* Recipe files: {"version": 1, "options": {NAME: VALUE}, "steps": [{"step": NAME, KEY: VALUE}]}. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#include "recipe/models/folder.h"
#include "recipe/options.h"
#include "recipe/settings.h"
#include "steps/arguments.h"

enum { RECIPE_VERSION = 1 };

/* As the command line would have it. */
static bool add_value(const json_t *value, bool is_inner, struct text *text, samepix_error *error) {
    if (json_is_string(value) && !is_inner)
        text_add(text, "%s", json_string_value(value));
    else if (json_is_boolean(value) && !is_inner)
        text_add(text, json_is_true(value) ? "true" : "false");
    else if (json_is_integer(value))
        text_add(text, "%" JSON_INTEGER_FORMAT, json_integer_value(value));
    else if (json_is_real(value))
        text_add_reals(text, &(double){json_real_value(value)}, 1, "");
    else if (is_inner || !json_array_size(value))
        return fail(error, SAMEPIX_BAD_REQUEST,
                    "a value is a text, a number, true, false or a list of numbers");
    for (size_t index = 0; index < json_array_size(value); index++) {
        text_add(text, "%s", index ? "," : "");
        if (!add_value(json_array_get(value, index), true, text, error))
            return false;
    }
    return text_check(text, error);
}

static bool take_option(struct options *options, const char *name, const char *value, samepix_error *error) {
    bool negated;
    const struct option_spec *option = find_recipe_option(name, &negated);
    if (option && (option->goes_first || option->parse == parse_step || !strcmp(option->name, "isa")))
        return fail(error, SAMEPIX_BAD_REQUEST, "a recipe cannot hold this option");
    if (option && !strcmp(option->name, "model")) {
        if ((size_t)snprintf(options->steps.model, sizeof options->steps.model, "%s", value) >=
            sizeof options->steps.model)
            return fail(error, SAMEPIX_BAD_REQUEST, "the model's text is too long");
        value = options->steps.model;
    }
    /* A file that was sent from elsewhere must not choose other files to be read. */
    if (option && (value == options->steps.model ? !is_model_text(value)
                                                 : !strcmp(option->name, "releases") && !strchr(value, '\n')))
        return fail(error, SAMEPIX_BAD_REQUEST, "a recipe holds the text itself, and no path");
    return options_apply(options, &(samepix_option){name, value}, 1, error);
}

/* Gives each member to the step, or else to the options. */
static bool take_members(json_t *object, struct options *options, struct step *step, samepix_error *error) {
    const char *key;
    json_t *value;
    json_object_foreach (object, key, value) {
        const bool is_repeated = !step && json_is_string(json_array_get(value, 0));
        for (size_t index = 0; index < (is_repeated ? json_array_size(value) : 1); index++) {
            struct text text = {0};
            const bool is_value =
                add_value(is_repeated ? json_array_get(value, index) : value, false, &text, error);
            const bool done =
                is_value && (step ? !strcmp(key, "step") || step_set(step, key, text_string(&text), error)
                                  : take_option(options, key, text_string(&text), error));
            text_free(&text);
            if (!done && (!is_value || !step))
                error_prefix(error, "%.40s", key);
            if (!done)
                return false;
        }
    }
    return true;
}

static bool take_step(json_t *object, struct options *options, samepix_error *error) {
    const char *name = json_string_value(json_object_get(object, "step"));
    struct step step;
    return (name || fail(error, SAMEPIX_BAD_REQUEST, "a step is an object whose \"step\" is its name")) &&
           step_start(&step, name, strlen(name), error) && take_members(object, NULL, &step, error) &&
           step_finish(&step, error) && given_steps_add(&options->steps, &step, error);
}

static bool take_recipe(json_t *recipe, struct options *options, samepix_error *error) {
    json_t *version = json_object_get(recipe, "version"), *settings = json_object_get(recipe, "options"),
           *steps = json_object_get(recipe, "steps"), *value;
    const char *key;
    if (json_integer_value(version) < 1)
        return fail(error, SAMEPIX_BAD_REQUEST, "version: a recipe is an object with \"version\": %d",
                    RECIPE_VERSION);
    if (json_integer_value(version) > RECIPE_VERSION)
        return fail(error, SAMEPIX_BAD_REQUEST,
                    "version: it is %" JSON_INTEGER_FORMAT
                    ", and this samepix reads up to %d; upgrade samepix",
                    json_integer_value(version), RECIPE_VERSION);
    json_object_foreach (recipe, key, value) {
        if (value != version && !(value == settings && json_is_object(value)) &&
            !(value == steps && json_is_array(value)))
            return fail(error, SAMEPIX_BAD_REQUEST,
                        "%.40s: a recipe has a version, an object of options and a list of steps", key);
    }
    if (settings && !take_members(settings, options, NULL, error)) {
        error_prefix(error, "options");
        return false;
    }
    for (size_t index = 0; index < json_array_size(steps); index++) {
        if (!take_step(json_array_get(steps, index), options, error)) {
            error_prefix(error, "steps[%zu]", index);
            return false;
        }
    }
    return true;
}

bool recipe_file_read(const char *path, struct buffer *text, samepix_error *error) {
    struct source file = {0};
    const bool done = source_open(&file, strcmp(path, "-") != 0 ? path : "./-", error) &&
                      source_fill(&file, MAX_RECIPE_FILE_BYTES + 1, error);
    const size_t mark = done && has_magic(file.next, file.available, 0, "\xef\xbb\xbf") ? 3 : 0;
    const bool is_read = done && buffer_append(text, file.next + mark,
                                               MIN(file.available, MAX_RECIPE_FILE_BYTES + 1) - mark, error);
    source_free(&file);
    return is_read;
}

static bool take_text(const char *text, size_t size, struct options *options, samepix_error *error) {
    json_error_t fault;
    if (size > MAX_RECIPE_FILE_BYTES - 3)
        return fail(error, SAMEPIX_BAD_REQUEST, "a recipe has less than %d KiB", MAX_RECIPE_FILE_BYTES >> 10);
    /* Jansson calls some failed allocations bad syntax. */
    errno = 0;
    json_t *recipe = json_loadb(size ? text : "", size, JSON_REJECT_DUPLICATES, &fault);
    const bool done = recipe            ? take_recipe(recipe, options, error)
                      : errno == ENOMEM ? fail_memory(error)
                                        : fail(error, SAMEPIX_BAD_REQUEST, "line %d, column %d: not JSON: %s",
                                               fault.line, fault.column, fault.text);
    json_decref(recipe);
    return done;
}

bool parse_recipe(void *field, const char *text, samepix_error *error) {
    struct buffer file = {0};
    if (text[strspn(text, " \t\r\n")] == '{')
        return take_text(text, strlen(text), field, error);
    const bool done =
        recipe_file_read(text, &file, error) && take_text((const char *)file.data, file.size, field, error);
    if (!done)
        error_prefix(error, "%.160s", text);
    buffer_free(&file);
    return done;
}

/* Numbers and truths are written as such, in the digits that the text has. */
static void write_member(struct text *file, const char *before, const char *key, const char *value) {
    double numbers[MAX_LIST_VALUES];
    int count;
    samepix_error unread;
    text_add(file, "%s", before);
    if (key)
        text_add(file, "\"%s\": ", key);
    if (!strcmp(value, "on") || !strcmp(value, "off")) {
        text_add(file, value[1] == 'n' ? "true" : "false");
    } else if (parse_real_list(value, numbers, MAX_LIST_VALUES, &count, &unread)) {
        text_add(file, count > 1 ? "[%s]" : "%s", value);
    } else {
        json_t *string = json_text(value);
        char *quoted = string ? json_dumps(string, JSON_ENCODE_ANY) : NULL;
        text_add(file, "%s", quoted ? quoted : "");
        file->failed |= !quoted;
        free(quoted);
        json_decref(string);
    }
}

static void write_argument(void *context, const char *key, const struct text *value) {
    ((struct text *)context)->failed |= value->failed;
    write_member(context, ", ", key, text_string(value));
}

static void write_steps(struct recipe *recipe, struct text *file) {
    const char *before = "";
    for (struct step *step = recipe->steps; step < recipe->steps + recipe->step_count; step++) {
        /* A given step may be a member of a group, which counts it. */
        if (step_is_idle(step) && !step->is_given)
            continue;
        if (step_type_of(step)->does & RESAMPLES)
            snprintf(step->resize.like, sizeof step->resize.like, "%.63s",
                     like_of(&step->resize.method).text);
        if (step->kind == STEP_FRAME && step->frame.anchor != ANCHOR_LETTERBOX)
            step->frame.sizing.library = SAMEPIX_ANY_LIBRARY;
        text_add(file, "%s\n    {\"step\": \"%s\"", before, step_name(step));
        step_each_argument(step, write_argument, file);
        text_add(file, "}");
        before = ",";
    }
}

static bool is_listed(const char *name, const char *const *names) {
    while (*names && strcmp(*names, name) != 0)
        names++;
    return *names;
}

static bool write_options(const struct options *options, const char *const *only, struct text *file,
                          samepix_error *error) {
    json_t *settings = json_object(), *value;
    const char *key;
    const bool done = (settings || fail_memory(error)) && options_describe(options, settings, error);
    json_object_foreach (settings, key, value) {
        if (!only || is_listed(key, only))
            write_member(file, ",\n    ", key, json_string_value(value));
    }
    json_decref(settings);
    return done;
}

/* A model's steps follow from its configuration, so the file has that and the options as they were given. */
static bool write_model(const struct options *given, struct options *finished, struct text *file,
                        samepix_error *error) {
    struct buffer model = {0}, releases = {0};
    json_t *overrides = json_loads(*given->model.overrides ? given->model.overrides : "{}", 0, NULL), *value;
    const char *key, *before = ",\n    \"model-setting\": [";
    releases_note(&finished->releases, &finished->method);
    const bool done =
        (overrides || fail_memory(error)) &&
        model_files_pack(given->model.text ? given->model.text : given->model.source, &model, error) &&
        buffer_append(&model, "", 1, error) && releases_write(&finished->releases, &releases, error) &&
        buffer_append(&releases, "\n", 2, error) && write_options(given, NULL, file, error);
    if (done) {
        write_member(file, ",\n    ", "model", (const char *)model.data);
        write_member(file, ",\n    ", "releases", (const char *)releases.data);
    }
    if (!given->model.backend)
        write_member(file, ",\n    ", "model-backend", name_of(backend_names, (int)finished->model.backend));
    /* For a model, these two differ from leaving the option out. */
    if (given->given.crop && !given->geometry.crop.width)
        write_member(file, ",\n    ", "crop", "none");
    if (given->given.crop_offset && given->geometry.crop_offset == ANCHOR_ROUND)
        write_member(file, ",\n    ", "crop-offset", "round");
    json_object_foreach (overrides, key, value) {
        struct text setting = {0};
        char *json = json_dumps(value, JSON_ENCODE_ANY);
        text_add(&setting, "%s=%s", key, json ? json : "");
        file->failed |= !json || setting.failed;
        write_member(file, before, NULL, text_string(&setting));
        before = ", ";
        text_free(&setting);
        free(json);
    }
    text_add(file, "%s", json_object_size(overrides) ? "]" : "");
    json_decref(overrides);
    buffer_free(&releases);
    buffer_free(&model);
    return done;
}

bool recipe_file_write(const struct options *options, struct buffer *file, samepix_error *error) {
    static const char *const beside_steps[] = {
        "like",      "min-size", "background",   "draft",           "seed",       "to-srgb", "mask",
        "mask-fill", "jpeg-dct", "input-layout", "allow-truncated", "max-pixels", "dtype",   "layout",
        "quality",   "lossless", "subsampling",  "png-level",       "strip",      NULL};
    struct {
        struct options options, given;
        struct recipe recipe;
    } *made = malloc(sizeof *made);
    struct text text = {0};
    if (!made)
        return fail_memory(error);
    made->options = made->given = *options;
    made->given.exif = EXIF_IGNORE;
    bool done =
        options_finish(&made->options, error) && recipe_from_options(&made->recipe, &made->options, error);
    const bool is_model = made->options.model.class;
    text_add(&text, "{\n  \"version\": %d,\n  \"options\": {", RECIPE_VERSION);
    if (done)
        write_member(&text, "\n    ", "exif",
                     name_of(exif_names, made->recipe.turns_untagged ? EXIF_KEEP : (int)made->recipe.exif));
    done = done && (is_model ? write_model(&made->given, &made->options, &text, error)
                             : write_options(&made->options, beside_steps, &text, error));
    text_add(&text, "\n  },\n  \"steps\": [");
    /* A mask's steps are made from an image's when the file is read. */
    made->options.mask = SAMEPIX_UNSET;
    if ((done = done && recipe_from_options(&made->recipe, &made->options, error)) && !is_model)
        write_steps(&made->recipe, &text);
    text_add(&text, "\n  ]\n}\n");
    done = done && text_check(&text, error) && buffer_append(file, text.bytes.data, text.bytes.size, error);
    text_free(&text);
    free(made);
    return done;
}
