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
    struct item sample = {ENTRY_FILE, input->format, input->member, (uint32_t)index, .label = label};
    dataset->shard_count += input->shard && !input->member;
    if (!input->shard || !input->shard->kind.container || input->member)
        return buffer_append(samples, &sample, sizeof sample, error);
    size_t count;
    for (const struct entry *entry = contents_entries(&input->shard->contents, &count); count--; entry++) {
        sample = (struct item){entry->kind, entry->format, entry->kind == ENTRY_FILE ? NULL : entry,
                               (uint32_t)index, .label = label};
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

/* A name that no sample has is a slip, unless it is meant for the output or for a table. Otherwise no other
 * field stands in for it. */
static bool check_key(const struct dataset *dataset, bool is_label, bool *is_needed, samepix_error *error) {
    const struct dataset_request *request = &dataset->request;
    const struct bytes key =
        first_key(is_label ? request->inputs.shards.label_key : request->inputs.shards.image_key);
    const struct shard *example = NULL;
    for (size_t index = 0; key.size && index < dataset->inputs.count; index++) {
        const struct shard *shard = dataset->inputs.at[index].member ? NULL : dataset->inputs.at[index].shard;
        *is_needed |= shard && (is_label ? shard->contents.has_label_key : shard->contents.has_image_key);
        example = !example && shard && shard->contents.field_names ? shard : example;
    }
    *is_needed &= !is_label || !(request->labels_file || request->inputs.with_classes);
    return !example || *is_needed || request->writes_keys ||
           (is_label && (request->labels_file || request->inputs.with_classes)) ||
           fail(error, SAMEPIX_BAD_REQUEST,
                "%.150s: --%s-key: no sample has a field '%.*s'; the first has %s", input_name(example->path),
                is_label ? "label" : "image", (int)MIN(key.size, 80), key.data,
                contents_text(&example->contents, example->contents.field_names));
}

bool dataset_list(struct dataset *dataset, samepix_error *error) {
    struct dataset_request *request = &dataset->request;
    request->inputs.opens_shards = !request->takes_whole_files;
    request->inputs.opens_arrays = !request->takes_whole_files && !request->keeps_arrays_whole;
    struct buffer samples = {0};
    bool done = inputs_find(&request->inputs, &dataset->inputs, error) &&
                buffer_reserve(&samples, dataset->inputs.count * sizeof *dataset->items, error);
    for (size_t index = 0; done && index < dataset->inputs.count; index++)
        done = add_samples(dataset, index, &samples, error);
    dataset->items = (struct item *)samples.data;
    dataset->count = samples.size / sizeof *dataset->items;
    if (done && MAX(dataset->count, dataset->inputs.count) >= INT32_MAX)
        return fail(error, SAMEPIX_TOO_LARGE, "the inputs are past the limit of %d samples", INT32_MAX - 1);
    if (done && dataset->items)
        dataset_drop_claimed(dataset);
    return done && check_key(dataset, false, &request->inputs.shards.needs_image_key, error) &&
           check_key(dataset, true, &request->inputs.shards.needs_label_key, error) &&
           (!request->labels_file || read_labels(dataset, request->labels_file, error));
}

void dataset_drop_claimed(struct dataset *dataset) {
    size_t count, kept = 0;
    struct side_file *sides = dataset_all_sides(dataset, &count);
    for (size_t index = 0; index < dataset->count; index++)
        dataset->items[index].number = (uint32_t)(dataset_input(dataset, index)->is_claimed ? kept : kept++);
    for (size_t side = 0; dataset->count && side < count; side++)
        sides[side].number = dataset->items[sides[side].number].number;
    for (size_t index = 0; kept < dataset->count && index < dataset->count; index++)
        if (!dataset_input(dataset, index)->is_claimed)
            dataset->items[dataset->items[index].number] = dataset->items[index];
    dataset->count = kept;
}

const struct side_file *dataset_sides(const struct dataset *dataset, size_t index, size_t *count) {
    const uint32_t number = dataset->items[index].number;
    size_t total, first = 0;
    const struct side_file *all = dataset_all_sides(dataset, &total);
    for (size_t end = total; first < end;) {
        const size_t middle = first + (end - first) / 2;
        if (all[middle].number < number)
            first = middle + 1;
        else
            end = middle;
    }
    for (*count = 0; first + *count < total && all[first + *count].number == number;)
        ++*count;
    return *count ? all + first : NULL;
}

bool dataset_shares_draws(const struct dataset *dataset, size_t index) {
    return dataset->leaders.count &&
           hash_map_get(&dataset->leaders, hash_number(dataset->items[index].number, 0)) != -1;
}

uint64_t dataset_sample_hash(const struct dataset *dataset, size_t index) {
    const struct item *item = &dataset->items[index];
    if (dataset_shares_draws(dataset, index))
        return (uint64_t)hash_map_get(&dataset->leaders, hash_number(item->number, 0));
    const uint64_t name = hash_text(dataset_input(dataset, index)->name, 0);
    return item->kind == ENTRY_FILE      ? name
           : item->kind == ENTRY_MEMBERS ? hash_text(dataset_member(dataset, index), name)
                                         : hash_number(item->entry->number, name);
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
        dataset->items[index].label = ((const int64_t *)dataset->label_array.data)[index];
    return true;
}

/* Fisher-Yates. The docs give it, so a seed's order never changes. */
void dataset_shuffle(struct dataset *dataset, uint64_t seed) {
    struct item *samples = dataset->items;
    for (size_t count = dataset->count; count > 1; count--) {
        struct item *other = &samples[splitmix64(&seed) % count];
        const struct item last = samples[count - 1];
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
    size_t count;
    bool is_compressed = false;
    for (const struct shard *shard = dataset->inputs.shelf.first; shard; shard = shard->next)
        is_compressed |= shard->kind.compression != NULL;
    for (const struct side_file *side = dataset_all_sides(dataset, &count); count--; side++)
        is_compressed |= side_is_compressed(side);
    feeder_free(dataset->feeder);
    dataset->feeder = is_compressed ? feeder_create(dataset, first, end) : NULL;
    return !is_compressed || dataset->feeder || fail_memory(error);
}

bool dataset_open(struct dataset *dataset, samepix_error *error) {
    return dataset_list(dataset, error) && dataset_apply_label_array(dataset, error) &&
           dataset_account(dataset, "found no image", error) &&
           dataset_begin_reading(dataset, 0, dataset->count, error);
}

void dataset_close(struct dataset *dataset) {
    feeder_free(dataset->feeder);
    free(dataset->items);
    buffer_free(&dataset->sides);
    hash_map_free(&dataset->leaders);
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
    const struct entry *entry = dataset->items[index].entry;
    return entry ? contents_text(&dataset_input(dataset, index)->shard->contents, entry->name) : NULL;
}

const char *dataset_file_name(const struct dataset *dataset, size_t index) {
    const char *member = dataset_member(dataset, index);
    return member ? member : dataset->items[index].entry ? "" : dataset_input(dataset, index)->path;
}

struct path dataset_describe(const struct dataset *dataset, size_t index) {
    const struct item *sample = &dataset->items[index];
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
    const struct item *sample = &dataset->items[index];
    const struct input *input = dataset_input(dataset, index);
    const char *name = is_standard_stream(input->path) ? "stdin" : input->name;
    if (sample->kind == ENTRY_MEMBERS)
        return confined_name(path_of("%.*s/%s", dataset->shard_count > 1 ? (int)stem_length(name) : 0, name,
                                     dataset_member(dataset, index))
                                 .text);
    if (item_is_numbered(sample))
        return confined_name(
            path_of("%.*s/%06" PRId64, (int)stem_length(name), name, sample->entry->number).text);
    return confined_name(name);
}
