#include "dataset/job/settings.h"

#include <inttypes.h>
#include <stdio.h>

#include "dataset/job/whole.h"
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
