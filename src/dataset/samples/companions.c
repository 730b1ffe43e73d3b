#include "dataset/samples/companions.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>

#include "dataset/common/hash_map.h"

struct search {
    struct companions *companions;
    struct dataset *dataset;
    const struct whole_options *options;
    struct hash_map stems; /* each with the last sample that has it */
    struct hash_map known; /* the paths of listed files, and of folders that have been read */
    int64_t *earlier;      /* for each sample, the one before it with its stem */
    samepix_error *error;
};

bool key_names_field(struct bytes key, struct bytes field) {
    const struct path name =
        path_of("%.*s", (int)MIN(field.size, NAME_MAX), field.size ? (const char *)field.data : "");
    const char *extension = extension_of(name.text);
    return is_same_field_name(key, field) ||
           (is_image_extension(extension) &&
            is_same_field_name(key, (struct bytes){field.data, (size_t)(extension - name.text)}));
}

const char *further_image_keys(const struct dataset *dataset) {
    const char *keys = dataset->request.inputs.shards.image_key;
    return keys ? strchr(keys, ',') : NULL;
}

bool keys_name_field(const char *keys, const char *field) {
    for (struct bytes key; next_key(&keys, &key);)
        if (key_names_field(key, bytes_of_text(field)))
            return true;
    return false;
}

static bool is_keyed(const struct search *search, const char *field) {
    const struct whole_options *options = search->options;
    return keys_name_field(options->masks ? NULL : options->mask_keys, field) ||
           keys_name_field(options->annotations_key, field) ||
           keys_name_field(further_image_keys(search->dataset), field);
}

static bool is_file(const struct dataset *dataset, size_t index) {
    return dataset->samples[index].kind == ENTRY_FILE &&
           !is_standard_stream(dataset_input(dataset, index)->path);
}

size_t sample_stem_length(const struct dataset *dataset, const char *path) {
    const struct bytes key = first_key(dataset->request.inputs.shards.image_key);
    for (const char *dot = base_name(path); key.size && (dot = strchr(dot, '.')); dot++)
        if (key_names_field(key, bytes_of_text(dot + 1)))
            return (size_t)(dot - path);
    return stem_length(path);
}

/* The longest stem wins, so a.b.txt goes with a.b.jpg if there is one, and else with a.jpg. */
static int64_t find_owner(const struct search *search, const char *path, const char **field) {
    const char *name = base_name(path);
    for (const char *dot = name + strlen(name); dot > name; dot--) {
        const int64_t owner = *dot == '.' && dot[1]
                                  ? hash_map_get(&search->stems, hash_bytes(path, (size_t)(dot - path), 0))
                                  : -1;
        if (owner >= 0) {
            *field = dot + 1;
            return owner;
        }
    }
    return -1;
}

/* By its name alone. An image is a sample of its own unless a key names it. */
static bool may_be_part(const struct search *search, const char *path) {
    for (const char *dot = base_name(path); (dot = strchr(dot, '.')); dot++)
        if (is_keyed(search, dot + 1))
            return true;
    const enum format format = format_of_path(path);
    return search->options->companions && (format == FORMAT_NPY || !is_image_extension(extension_of(path)));
}

static bool is_doubtful(const struct search *search, size_t index) {
    const char *path = dataset_input(search->dataset, index)->path;
    return is_file(search->dataset, index) && is_image_extension(extension_of(path)) &&
           may_be_part(search, path);
}

static bool index_stems(struct search *search, bool with_doubtful) {
    const struct dataset *dataset = search->dataset;
    hash_map_free(&search->stems);
    for (size_t index = 0; index < dataset->count; index++) {
        if (!is_file(dataset, index) || (!with_doubtful && is_doubtful(search, index)))
            continue;
        const char *path = dataset_input(dataset, index)->path;
        const uint64_t hash = hash_bytes(path, sample_stem_length(dataset, path), 0);
        search->earlier[index] = hash_map_get(&search->stems, hash);
        if (!hash_map_set(&search->stems, hash, (int64_t)index, search->error))
            return false;
    }
    return true;
}

static bool add_extra(struct search *search, struct input file) {
    file.path = strdup(file.path);
    file.name = file.path;
    if (file.path && buffer_append(&search->companions->extras, &file, sizeof file, search->error))
        return true;
    free(file.path);
    return fail_memory(search->error);
}

static bool take_out_parts(struct search *search) {
    struct dataset *dataset = search->dataset;
    size_t kept = 0;
    bool done = index_stems(search, false);
    for (size_t index = 0; done && index < dataset->count; index++) {
        const struct input *input = dataset_input(dataset, index);
        const char *field;
        if (is_doubtful(search, index) && find_owner(search, input->path, &field) >= 0)
            done = add_extra(search, *input);
        else
            dataset->samples[kept++] = dataset->samples[index];
    }
    dataset->count = done ? kept : 0;
    return done;
}

static bool read_folder(struct search *search, const char *path) {
    const int length = (int)(base_name(path) - path);
    const uint64_t hash = hash_bytes(path, (size_t)length, 0);
    if (hash_map_get(&search->known, hash) >= 0)
        return true;
    const struct path folder = folder_of(path);
    DIR *stream = opendir(folder.text);
    bool done = hash_map_set(&search->known, hash, 0, search->error) &&
                (stream || !is_folder(folder.text) || fail_file(search->error, folder.text, "cannot list"));
    while (done && stream) {
        errno = 0;
        const struct dirent *entry = readdir(stream);
        if (!entry) {
            done = !errno || fail_file(search->error, folder.text, "cannot list");
            break;
        }
        struct path sibling = path_of("%.*s%s", length, path, entry->d_name);
        const char *field;
        if (hash_map_get(&search->known, hash_text(sibling.text, 0)) < 0 &&
            find_owner(search, sibling.text, &field) >= 0 && may_be_part(search, sibling.text) &&
            file_size(sibling.text) >= 0)
            done = add_extra(search, (struct input){sibling.text});
    }
    if (stream)
        closedir(stream);
    return done;
}

static bool names_files(const struct input_request *request) {
    for (int index = 0; index < request->operand_count; index++)
        if (!is_folder(request->operands[index]))
            return true;
    return request->list;
}

/* Nothing has looked beside an image that was named, or was in a list. */
static bool find_unlisted(struct search *search) {
    const struct inputs *inputs = &search->dataset->inputs;
    bool done = true;
    for (size_t index = 0; done && index < inputs->count + inputs->other_count; index++) {
        const struct input *input =
            index < inputs->count ? &inputs->at[index] : &inputs->others[index - inputs->count];
        done = hash_map_set(&search->known, hash_text(input->path, 0), 0, search->error);
    }
    for (size_t index = 0; done && index < search->dataset->count; index++)
        if (is_file(search->dataset, index) && !dataset_input(search->dataset, index)->shard)
            done = read_folder(search, dataset_input(search->dataset, index)->path);
    return done;
}

static bool offer(struct search *search, struct input *file) {
    struct companion companion = {.file = file};
    int64_t owner = file->is_claimed ? -1 : find_owner(search, file->path, &companion.field);
    if (owner < 0 || !(search->options->companions || is_keyed(search, companion.field)))
        return true;
    file->is_claimed = true;
    for (; owner >= 0; owner = search->earlier[owner]) {
        companion.sample = (size_t)owner;
        if (!buffer_append(&search->companions->found, &companion, sizeof companion, search->error))
            return false;
    }
    return true;
}

static int compare_companions(const void *left, const void *right) {
    const struct companion *a = left, *b = right;
    return a->sample != b->sample ? (a->sample > b->sample) - (a->sample < b->sample)
                                  : strcmp(a->field, b->field);
}

bool companions_take_out(struct companions *companions, struct dataset *dataset,
                         const struct whole_options *options, samepix_error *error) {
    struct search search = {companions, dataset, options,
                            .earlier = calloc(dataset->count + 1, sizeof(int64_t)), .error = error};
    const bool done = (search.earlier || fail_memory(error)) && take_out_parts(&search);
    hash_map_free(&search.stems);
    free(search.earlier);
    return done;
}

bool companions_find(struct companions *companions, struct dataset *dataset,
                     const struct whole_options *options, samepix_error *error) {
    struct search search = {companions, dataset, options,
                            .earlier = calloc(dataset->count + 1, sizeof(int64_t)), .error = error};
    bool done = (search.earlier || fail_memory(error)) && index_stems(&search, true) &&
                (!names_files(&dataset->request.inputs) || find_unlisted(&search));
    for (size_t index = 0; done && index < dataset->inputs.other_count; index++)
        done = offer(&search, &dataset->inputs.others[index]);
    for (size_t index = 0; done && index < companions->extras.size / sizeof(struct input); index++)
        done = offer(&search, (struct input *)companions->extras.data + index);
    if (done && companions->found.size)
        qsort(companions->found.data, companions->found.size / sizeof(struct companion),
              sizeof(struct companion), compare_companions);
    hash_map_free(&search.stems);
    hash_map_free(&search.known);
    free(search.earlier);
    return done;
}

const struct companion *companions_of(const struct companions *companions, size_t sample, size_t *count) {
    const struct companion *all = (const struct companion *)companions->found.data;
    const size_t total = companions->found.size / sizeof *all;
    size_t first = 0;
    for (size_t end = total; first < end;) {
        const size_t middle = first + (end - first) / 2;
        if (all[middle].sample < sample)
            first = middle + 1;
        else
            end = middle;
    }
    for (*count = 0; first + *count < total && all[first + *count].sample == sample;)
        ++*count;
    return *count ? all + first : NULL;
}

void companions_free(struct companions *companions) {
    for (size_t index = 0; index < companions->extras.size / sizeof(struct input); index++)
        free(((struct input *)companions->extras.data)[index].path);
    buffer_free(&companions->extras);
    buffer_free(&companions->found);
}
