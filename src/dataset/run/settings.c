#include "dataset/run/settings.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/number.h"
#include "recipe/settings.h"

static bool set(json_t *settings, const char *name, const char *text, samepix_error *error) {
    return !text || !*text || json_set_text(settings, name, text) || fail_memory(error);
}

static bool set_number(json_t *settings, const char *name, int64_t number, samepix_error *error) {
    char digits[24];
    snprintf(digits, sizeof digits, "%" PRId64, number);
    return set(settings, name, digits, error);
}

static bool describe_job(json_t *settings, const struct job *job, samepix_error *error) {
    const struct request *request = &job->request;
    static const char *const embeddings[] = {[EMBEDDING_LIST] = "list", [EMBEDDING_TENSOR] = "tensor"};
    const struct dataset_request *reading = &request->reading;
    const struct shard_options *shards = &reading->inputs.shards;
    const char *format = job->format      ? name_of(format_names, (int)job->format)
                         : job->container ? job->container->name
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
        {"zip-encoding", shards->zip_encoding},
        {"embedding", embeddings[shards->embedding]},
        {"archive", shards->archive == ARCHIVE_FILES ? "files" : NULL},
        {OLD_DEFAULTS_SETTING, request->options.releases.is_frozen ? "1.1" : NULL},
    };
    for (size_t index = 0; index < COUNT_OF(texts); index++)
        if (!set(settings, texts[index].name, texts[index].text, error))
            return false;
    return (!reading->inputs.class_level ||
            set_number(settings, "class-level", reading->inputs.class_level, error)) &&
           (!request->shard_size || set_number(settings, "shard-size", request->shard_size, error)) &&
           (request->shuffle == NO_SHUFFLE || set_number(settings, "shuffle", request->shuffle, error));
}

/* The options tell all there is to tell, unless they name a model, whose files may change. */
static bool describe_steps(json_t *settings, const struct recipe *recipe, samepix_error *error) {
    return !json_object_get(settings, "model") ||
           !json_object_set_new(settings, "steps", recipe_describe(recipe)) || fail_memory(error);
}

static bool describe_parts(json_t *settings, const struct request *request, samepix_error *error) {
    static const char *const switches[] = {[SAMEPIX_OFF] = "off", [SAMEPIX_ON] = "on"};
    const struct whole_options *options = &request->whole;
    const struct keypoint_options *keypoints = &options->reading.keypoints;
    const bool fills = whole_options_has_masks(options) ||
                       (request->options.mask_fill != 0 && !request->options.releases.is_frozen);
    struct text shape = {0}, order = {0};
    char fill[REAL_TEXT_SIZE];
    if (keypoints->shape.count)
        text_add(&shape, keypoints->shape.count > 0 ? "%dx%d" : "none", keypoints->shape.count,
                 keypoints->shape.values);
    for (int index = 0; index < keypoints->mirrored.count; index++)
        text_add(&order, "%s%d", index ? "," : "", keypoints->mirrored.at[index]);
    const char *const texts[][2] = {
        {"masks", options->masks ? "DIR" : NULL},
        {"mask-key", options->mask_keys},
        {"mask-fill", fills ? format_real(request->options.mask_fill, false, fill) : NULL},
        {"masks-output", options->masks_output},
        {"annotations", options->annotations ? "PATH" : NULL},
        {"annotations-key", options->annotations_key},
        {"annotations-output", options->annotations_output},
        {"companions", switches[options->companions]},
        {"box-format", name_of(box_format_names, (int)options->reading.box_format)},
        {"drawn-on", name_of(drawn_on_names, (int)options->reading.drawn_on)},
        {"keypoints", text_string(&shape)},
        {"keypoint-flip", text_string(&order)},
    };
    bool done = text_check(&shape, error) && text_check(&order, error);
    for (size_t index = 0; done && index < COUNT_OF(texts); index++)
        done = set(settings, texts[index][0], texts[index][1], error);
    text_free(&shape);
    text_free(&order);
    return done;
}

static bool set_hash(json_t *object, const char *name, uint64_t hash, samepix_error *error) {
    return set(object, name, path_of("%016" PRIx64, hash).text, error);
}

/* Names below their folders, as machines may mount those in different places. */
static bool describe_listing(json_t *settings, const struct dataset *dataset, samepix_error *error) {
    uint64_t hash = 0;
    for (size_t index = 0; index < dataset->count; index++) {
        const struct entry *entry = dataset->items[index].entry;
        hash = hash_number(entry ? entry->offset : 0, hash_text(dataset_input(dataset, index)->name, hash));
    }
    return set_hash(settings, LISTING_SETTING, hash, error);
}

static bool add_input(json_t *list, const char *folder, const char *path, uint64_t *origin) {
    enum { LISTED_INPUTS = 16 };
    const bool is_listed = json_array_size(list) < LISTED_INPUTS;
    const struct path way = is_listed ? path_from(folder, absolute_path(path).text) : path_of("%s", path);
    *origin = hash_text(way.text, *origin);
    return !is_listed || (!json_array_append_new(list, json_object()) &&
                          json_set_text(json_array_get(list, json_array_size(list) - 1), "path", way.text));
}

static bool describe_inputs(const struct job *job, samepix_error *error) {
    const struct input_request *request = &job->dataset.request.inputs;
    const struct inputs *inputs = &job->dataset.inputs;
    const struct path folder = absolute_path(folder_of(job->state.text).text);
    json_t *list = json_array();
    uint64_t origin = 0;
    bool done = !json_object_set_new(job->header, JOURNAL_INPUTS, list);
    for (int index = 0; done && index < request->operand_count; index++)
        done = add_input(list, folder.text, request->operands[index], &origin);
    for (size_t index = 0; done && request->list && index < inputs->count; index++)
        done = !inputs->at[index].is_named || add_input(list, folder.text, inputs->at[index].path, &origin);
    return (done || fail_memory(error)) && set_hash(job->header, JOURNAL_ORIGIN, origin, error);
}

bool settings_describe(struct job *job, samepix_error *error) {
    if (!*job->state.text)
        return true;
    if (!(job->header = json_pack("{s:{}}", "settings")))
        return fail_memory(error);
    json_t *settings = job_settings(job);
    return (options_describe(&job->request.options, settings, error) && describe_job(settings, job, error) &&
            describe_parts(settings, &job->request, error) && describe_steps(settings, &job->recipe, error) &&
            (job->request.part.count <= 1 || describe_listing(settings, &job->dataset, error)) &&
            describe_inputs(job, error));
}
