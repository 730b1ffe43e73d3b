#include "dataset/resume/settings.h"

#include <inttypes.h>
#include <stdio.h>

#include "dataset/samples/whole.h"
#include "recipe/settings.h"

static bool set(json_t *settings, const char *name, const char *text, samepix_error *error) {
    return !text || !*text || json_set_text(settings, name, text) || fail_memory(error);
}

static bool set_number(json_t *settings, const char *name, int64_t number, samepix_error *error) {
    char digits[24];
    snprintf(digits, sizeof digits, "%" PRId64, number);
    return set(settings, name, digits, error);
}

static bool describe_job(json_t *settings, const struct batch_request *request, samepix_error *error) {
    static const char *const embeddings[] = {[EMBEDDING_LIST] = "list", [EMBEDDING_TENSOR] = "tensor"};
    const struct dataset_request *reading = &request->reading;
    const struct shard_options *shards = &reading->inputs.shards;
    const char *format = request->format      ? name_of(format_names, (int)request->format)
                         : request->container ? request->container->name
                                              : NULL;
    const struct {
        const char *name, *text;
    } texts[] = {
        {"format", format},
        {format ? "image-format" : "format", name_of(format_names, (int)request->image_format)},
        {"reencode", request->must_encode ? "on" : NULL},
        {"labels", reading->labels_file           ? "FILE"
                   : reading->inputs.with_classes ? "dirs"
                                                  : NULL},
        {"image-key", shards->image_key},
        {"label-key", shards->label_key},
        {"embedding-key", shards->embedding_key},
        {"embedding", embeddings[shards->embedding]},
        {"archive", shards->archive == ARCHIVE_FILES ? "files" : NULL},
    };
    for (size_t index = 0; index < COUNT_OF(texts); index++)
        if (!set(settings, texts[index].name, texts[index].text, error))
            return false;
    return (!request->shard_size || set_number(settings, "shard-size", request->shard_size, error)) &&
           (request->shuffle == NO_SHUFFLE || set_number(settings, "shuffle", request->shuffle, error));
}

/* The options tell all there is to tell, unless they name a model, whose files may change. */
static bool describe_steps(json_t *settings, const struct recipe *recipe, samepix_error *error) {
    return !json_object_get(settings, "model") ||
           !json_object_set_new(settings, "steps", recipe_describe(recipe)) || fail_memory(error);
}

json_t *settings_describe(const struct batch_request *request, samepix_error *error) {
    json_t *settings = json_object();
    if ((settings || fail_memory(error)) && options_describe(request->options, settings, error) &&
        describe_job(settings, request, error) && whole_describe(settings, request, error) &&
        describe_steps(settings, request->recipe, error))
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
            if (strcmp(name, "steps") != 0 && !json_equal(value, json_object_get(side ? now : before, name)))
                return fail(
                    error, SAMEPIX_BAD_REQUEST,
                    "the settings have changed: --%.40s was %.60s and is now %.60s; restore it, or start "
                    "again with --overwrite",
                    name, value_text(before, name), value_text(now, name));
    }
    json_t *steps = json_object_get(before, "steps");
    return !steps || json_equal(steps, json_object_get(now, "steps")) ||
           fail(error, SAMEPIX_BAD_REQUEST,
                "the settings have changed: the model's configuration asks for other steps; restore it, or "
                "start "
                "again with --overwrite");
}
