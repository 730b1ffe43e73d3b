#include "dataset/inputs/dataset.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/os.h"
#include "base/random.h"
#include "dataset/inputs/feeder.h"
#include "dataset/inputs/labels.h"

static bool add_samples(struct dataset *dataset, size_t index, struct buffer *samples, samepix_error *error) {
    const struct input *input = &dataset->inputs.at[index];
    const int64_t label = dataset->request.inputs.with_classes ? input->label : NO_LABEL;
    struct sample sample = {ENTRY_FILE, input->format, input->member, index, label};
    dataset->shard_count += input->shard && !input->member;
    if (!input->shard || !input->shard->kind.container || input->member)
        return buffer_append(samples, &sample, sizeof sample, error);
    size_t count;
    for (const struct entry *entry = contents_entries(&input->shard->contents, &count); count--; entry++) {
        sample = (struct sample){entry->kind, entry->format, entry->kind == ENTRY_FILE ? NULL : entry, index,
                                 label};
        if (entry_is_sample(entry) && !buffer_append(samples, &sample, sizeof sample, error))
            return false;
    }
    return true;
}

static bool read_labels(struct dataset *dataset, const char *path, samepix_error *error) {
    struct buffer file = {0};
    bool done = read_whole_file(path, &file, error);
    if (done && format_of_content(file.data, file.size) != FORMAT_NPY && format_of_path(path) != FORMAT_NPY) {
        dataset->label_table = file;
        return buffer_reserve(&dataset->label_table, 1, error);
    }
    done = done && labels_parse(bytes_of_buffer(&file), &dataset->label_array, error);
    buffer_free(&file);
    return done || fail_in(error, path);
}

/* A name that no sample has is a slip. */
static bool check_image_key(const struct dataset *dataset, samepix_error *error) {
    const struct bytes key = first_key(dataset->request.inputs.shards.image_key);
    const struct shard *example = NULL;
    for (size_t index = 0; key.size && index < dataset->inputs.count; index++) {
        const struct shard *shard = dataset->inputs.at[index].shard;
        if (shard && shard->contents.has_image_key)
            return true;
        example = !example && shard && shard->contents.field_names ? shard : example;
    }
    return !example || dataset->request.writes_image_key ||
           fail(error, SAMEPIX_BAD_REQUEST,
                "%.150s: --image-key: no sample has a field '%.*s'; the first has %s",
                input_name(example->path), (int)MIN(key.size, 80), key.data,
                contents_text(&example->contents, example->contents.field_names));
}

bool dataset_list(struct dataset *dataset, samepix_error *error) {
    struct dataset_request *request = &dataset->request;
    request->inputs.opens_shards = !request->takes_whole_files;
    request->inputs.opens_arrays = !request->takes_whole_files && !request->keeps_arrays_whole;
    struct buffer samples = {0};
    bool done = inputs_find(&request->inputs, &dataset->inputs, error) &&
                buffer_reserve(&samples, dataset->inputs.count * sizeof *dataset->samples, error);
    for (size_t index = 0; done && index < dataset->inputs.count; index++)
        done = add_samples(dataset, index, &samples, error);
    dataset->samples = (struct sample *)samples.data;
    dataset->count = samples.size / sizeof *dataset->samples;
    return done && check_image_key(dataset, error) &&
           (!request->labels_file || read_labels(dataset, request->labels_file, error));
}

bool dataset_apply_label_array(struct dataset *dataset, samepix_error *error) {
    const char *path = dataset->request.labels_file;
    const size_t count = dataset->label_array.size / sizeof(int64_t);
    if (!path || dataset->label_table.data)
        return true;
    if (count != dataset->count)
        return fail(error, SAMEPIX_BAD_INPUT, "%.300s: there are %zu labels for %zu samples", path, count,
                    dataset->count);
    for (size_t index = 0; index < count; index++)
        dataset->samples[index].label = ((const int64_t *)dataset->label_array.data)[index];
    return true;
}

/* Fisher-Yates. The docs give it, so a seed's order never changes. */
void dataset_shuffle(struct dataset *dataset, uint64_t seed) {
    struct sample *samples = dataset->samples;
    for (size_t count = dataset->count; count > 1; count--) {
        struct sample *other = &samples[splitmix64(&seed) % count];
        const struct sample last = samples[count - 1];
        samples[count - 1] = *other;
        *other = last;
    }
}

bool dataset_account(struct dataset *dataset, const char *none, samepix_error *error) {
    struct ledger *ledger = &dataset->ledger;
    if (!ledger_add_inputs(ledger, &dataset->inputs, &dataset->request.inputs.shards, error))
        return false;
    for (size_t index = 0; !dataset->count && index < ledger->count; index++)
        if (ledger->lines[index].kind != LEDGER_WARNING)
            return fail(error, SAMEPIX_BAD_INPUT, "%.200s; %.120s: %s", none,
                        ledger_place(&ledger->lines[index]).text, ledger->lines[index].text);
    return dataset->count || fail(error, SAMEPIX_BAD_INPUT, "%s", none);
}

bool dataset_begin_reading(struct dataset *dataset, size_t first, size_t end, samepix_error *error) {
    for (const struct shard *shard = dataset->inputs.shelf.first; shard; shard = shard->next)
        if (shard->kind.compression)
            return (dataset->feeder = feeder_create(dataset, first, end)) || fail_memory(error);
    return true;
}

bool dataset_open(struct dataset *dataset, samepix_error *error) {
    return dataset_list(dataset, error) && dataset_apply_label_array(dataset, error) &&
           dataset_account(dataset, "found no image", error) &&
           dataset_begin_reading(dataset, 0, dataset->count, error);
}

void dataset_close(struct dataset *dataset) {
    feeder_free(dataset->feeder);
    free(dataset->samples);
    buffer_free(&dataset->label_table);
    buffer_free(&dataset->label_array);
    ledger_free(&dataset->ledger);
    inputs_free(&dataset->inputs);
}

size_t dataset_memory(const struct dataset_request *request) {
    return (size_t)(request->memory_mib ? request->memory_mib << 20 : os_memory_limit() / 4);
}

bool is_container_file(const char *path) {
    int unread;
    return kind_of_file(path, &unread).container;
}

const char *dataset_member(const struct dataset *dataset, size_t index) {
    const struct entry *entry = dataset->samples[index].entry;
    return entry ? contents_text(&dataset_input(dataset, index)->shard->contents, entry->name) : NULL;
}

const char *dataset_file_name(const struct dataset *dataset, size_t index) {
    const char *member = dataset_member(dataset, index);
    return member ? member : dataset->samples[index].entry ? "" : dataset_input(dataset, index)->path;
}

struct path dataset_describe(const struct dataset *dataset, size_t index) {
    const struct sample *sample = &dataset->samples[index];
    const char *path = input_name(input_file(dataset_input(dataset, index)));
    const char *member = dataset_member(dataset, index);
    if (sample->kind == ENTRY_RECORD || sample->kind == ENTRY_ROW)
        return path_of("%s: %s %" PRId64, path, sample->kind == ENTRY_ROW ? "row" : "record",
                       sample->entry->number);
    return path_of("%s%s%s", path, member ? ": " : "", member ? member : "");
}

struct path skipped_field_place(const struct dataset *dataset, size_t index, const json_t *skipped) {
    const char *member = json_string_value(json_object_get(skipped, "member"));
    const char *field = json_string_value(json_object_get(skipped, "field"));
    return member ? path_of("%s: %s", input_name(dataset_input(dataset, index)->path), member)
                  : path_of("%s: %s", dataset_describe(dataset, index).text, field ? field : "");
}

struct path confined_name(const char *name) {
    struct path safe = path_of("%s", name);
    char *end = safe.text;
    for (const char *at = safe.text; *(at += strspn(at, "/"));) {
        const size_t length = strcspn(at, "/");
        const bool is_dots = length <= 2 && strspn(at, ".") == length;
        if (!is_dots || length == 2) {
            if (end > safe.text)
                *end++ = '/';
            memmove(end, is_dots ? "__" : at, length);
            end += length;
        }
        at += length;
    }
    *end = '\0';
    return safe;
}

struct path dataset_mirrored_name(const struct dataset *dataset, size_t index) {
    const struct sample *sample = &dataset->samples[index];
    const struct input *input = dataset_input(dataset, index);
    const char *name = is_standard_stream(input->path) ? "stdin" : input->name;
    if (sample->kind == ENTRY_MEMBERS)
        return confined_name(path_of("%.*s/%s", dataset->shard_count > 1 ? (int)stem_length(name) : 0, name,
                                     dataset_member(dataset, index))
                                 .text);
    if (sample_is_numbered(sample))
        return confined_name(
            path_of("%.*s/%06" PRId64, (int)stem_length(name), name, sample->entry->number).text);
    return confined_name(name);
}
