#include "dataset/resume/settings.h"

#include <inttypes.h>

#include "dataset/job/files.h"

static struct path list_text(const double *values, int count) {
    struct path text = {""};
    for (int index = 0; index < count; index++)
        text = path_of("%s%s%.17g", text.text, index ? "," : "", values[index]);
    return text;
}

static struct path when(bool is_given, struct path text) {
    return is_given ? text : path_of("%s", "");
}

/* An option with a parser of its own has no layout that its table tells of. False for an unknown one. */
static bool custom_text(const struct options *recipe, const struct option_spec *option, struct path *text) {
    const struct geometry *geometry = &recipe->geometry;
    const samepix_spec *method = &recipe->method;
    const enum sizing sizing = geometry->sizing;
    const char *name = option->name;
    const struct values *values = (const void *)((const char *)recipe + option->offset);
    if (!strcmp(name, "size"))
        *text = when(sizing == SIZING_FRAME, path_of("%dx%d", geometry->frame.width, geometry->frame.height));
    else if (!strcmp(name, "short") || !strcmp(name, "long"))
        *text = when(sizing == (*name == 's' ? SIZING_SHORT : SIZING_LONG), path_of("%d", geometry->side));
    else if (!strcmp(name, "scale"))
        *text = when(sizing == SIZING_SCALE, path_of("%.17gx%.17g", geometry->scale_x, geometry->scale_y));
    else if (!strcmp(name, "crop-fraction"))
        *text = list_text(&geometry->crop_fraction, sizing == SIZING_CROP_FRACTION);
    else if (!strcmp(name, "crop"))
        *text = when(geometry->crop.width, path_of("%dx%d", geometry->crop.width, geometry->crop.height));
    else if (!strcmp(name, "box"))
        *text = list_text(method->box, spec_has_box(method) ? 4 : 0);
    else if (!strcmp(name, "cubic-coeff"))
        *text = list_text(&method->cubic_coefficient, method->has_cubic_coefficient == SAMEPIX_ON);
    else if (values == &recipe->background || values == &recipe->fill || values == &recipe->clamp ||
             values == &recipe->mean || values == &recipe->std)
        *text = list_text(values->at, values->count);
    else
        return false;
    return true;
}

static bool option_text(const struct options *recipe, const struct option_spec *option, struct path *text) {
    const void *field = (const char *)recipe + option->offset;
    const char *word = NULL;
    switch (option->kind) {
    case OPTION_INT32: *text = path_of("%" PRId32, *(const int32_t *)field); return true;
    case OPTION_INT64: *text = path_of("%" PRId64, *(const int64_t *)field); return true;
    case OPTION_REAL: *text = list_text(field, 1); return true;
    case OPTION_FLAG: word = *(const bool *)field ? "on" : NULL; break;
    case OPTION_CHOICE: word = name_of(option->choices, *(const int *)field); break;
    case OPTION_SWITCH:
        word = (const char *[]){[SAMEPIX_OFF] = "off", [SAMEPIX_ON] = "on"}[*(const samepix_switch *)field];
        break;
    default: return custom_text(recipe, option, text);
    }
    *text = path_of("%s", word ? word : "");
    return true;
}

static bool set(json_t *settings, const char *name, const char *text, samepix_error *error) {
    return !text || !*text || json_set_text(settings, name, text) || fail_memory(error);
}

static bool describe_recipe(json_t *settings, const struct options *recipe, samepix_error *error) {
    struct options defaults;
    struct path text, usual;
    options_init(&defaults);
    for (const struct option_group *const *group = recipe_groups; *group; group++) {
        for (const struct option_spec *option = (*group)->options; option->name; option++) {
            /* A preset has become ordinary options by now. */
            if (!strcmp(option->name, "isa") || !strcmp(option->name, "preset"))
                continue;
            if (!option_text(recipe, option, &text) || !option_text(&defaults, option, &usual))
                return fail(error, SAMEPIX_UNAVAILABLE, "resume state cannot hold --%s", option->name);
            if (strcmp(text.text, usual.text) != 0 && !set(settings, option->name, text.text, error))
                return false;
        }
    }
    return true;
}

json_t *settings_describe(const struct batch_request *request, samepix_error *error) {
    static const char *const embeddings[] = {[EMBEDDING_LIST] = "list", [EMBEDDING_TENSOR] = "tensor"};
    json_t *settings = json_object();
    if ((settings || fail_memory(error)) && describe_recipe(settings, request->recipe, error) &&
        set(settings, "format", name_of(format_names, (int)request->format), error) &&
        set(settings, request->format ? "image-format" : "format",
            name_of(format_names, (int)request->image_format), error) &&
        set(settings, "reencode", request->must_encode ? "on" : NULL, error) &&
        set(settings, "labels",
            request->labels_file           ? "FILE"
            : request->inputs.with_classes ? "dirs"
                                           : NULL,
            error) &&
        set(settings, "image-key", request->image_key, error) &&
        set(settings, "label-key", request->label_key, error) &&
        set(settings, "embedding-key", request->embedding_key, error) &&
        set(settings, "embedding", embeddings[request->embedding], error) &&
        set(settings, "shard-size", when(request->shard_size, path_of("%" PRId64, request->shard_size)).text,
            error) &&
        set(settings, "shuffle",
            when(request->shuffle != NO_SHUFFLE, path_of("%" PRId64, request->shuffle)).text, error))
        return settings;
    json_decref(settings);
    return NULL;
}

static const char *value_text(const json_t *settings, const char *name) {
    const char *text = json_string_value(json_object_get(settings, name));
    return text ? text : "the default";
}

bool settings_compare(json_t *before, json_t *now, samepix_error *error) {
    for (int side = 0; side < 2; side++) {
        const char *name;
        json_t *value;
        json_object_foreach (side ? before : now, name, value)
            if (!json_equal(value, json_object_get(side ? now : before, name)))
                return fail(
                    error, SAMEPIX_BAD_REQUEST,
                    "the settings have changed: --%.40s was %.60s and is now %.60s; restore it, or start "
                    "again with --overwrite",
                    name, value_text(before, name), value_text(now, name));
    }
    return true;
}
