#include "dataset/resume/settings.h"

#include <inttypes.h>

#include "dataset/job/files.h"
#include "recipe/settings.h"

static struct path when(bool is_given, struct path text) {
    return is_given ? text : path_of("%s", "");
}

static bool set(json_t *settings, const char *name, const char *text, samepix_error *error) {
    return !text || !*text || json_set_text(settings, name, text) || fail_memory(error);
}

json_t *settings_describe(const struct batch_request *request, samepix_error *error) {
    static const char *const embeddings[] = {[EMBEDDING_LIST] = "list", [EMBEDDING_TENSOR] = "tensor"};
    json_t *settings = json_object();
    if ((settings || fail_memory(error)) && options_describe(request->options, settings, error) &&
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
