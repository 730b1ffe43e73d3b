#include "dataset/samples/part_folder.h"

#include <strings.h>

enum { PROBED_FILES = 64 };

static bool is_of_type(const struct part_folder *folder, const struct input *file) {
    return !is_litter(file->name) &&
           (file->is_named || (*extension_of(file->name) && !strcasecmp(extension_of(file->name) + 1,
                                                                        annotation_extension(folder->type))));
}

/* The first file that shows a type decides. */
static bool find_type(struct part_folder *folder, samepix_error *error) {
    const struct inputs *inputs = &folder->inputs;
    struct looker looker = {0};
    bool done = true;
    for (size_t index = 0;
         done && !folder->type && index < MIN(inputs->count + inputs->other_count, PROBED_FILES); index++) {
        done = look_for_annotations(&looker,
                                    index < inputs->other_count ? &inputs->others[index]
                                                                : &inputs->at[index - inputs->other_count],
                                    &folder->type, error);
        folder->type = folder->type && folder->type->scope == SCOPE_IMAGE ? folder->type : NULL;
    }
    looker_free(&looker);
    folder->type = folder->type ? folder->type : annotation_type_named("", (struct bytes){0});
    return done;
}

/* Only a file that is known to be absent may be taken as such. */
static bool check_readable(const struct inputs *inputs, samepix_error *error) {
    for (const struct input *input = inputs->at; inputs->count && input < inputs->at + inputs->count; input++)
        if (input->is_closed_folder)
            return fail(error, SAMEPIX_IO_ERROR, "%.300s: cannot list: Permission denied", input->path);
    for (const struct shard *shard = inputs->shelf.first; shard; shard = shard->next) {
        size_t count;
        const struct entry *entries = contents_entries(&shard->contents, &count);
        if (count && entries[count - 1].kind == ENTRY_DAMAGE)
            return fail(error, SAMEPIX_BAD_INPUT, "%.200s: %s", shard->path,
                        contents_text(&shard->contents, entries[count - 1].text));
    }
    return true;
}

static bool add_file(struct part_folder *folder, const struct input *input, bool holds_text,
                     samepix_error *error) {
    const struct part_file file = {input, folder->stems.size};
    const size_t length =
        holds_text ? (size_t)(extension_of(input->name) - input->name) : strlen(input->name);
    return buffer_append(&folder->files, &file, sizeof file, error) &&
           buffer_append(&folder->stems, input->name, length, error) &&
           buffer_append(&folder->stems, "", 1, error);
}

/* A mask in a format that samepix does not read must be named as that, and not as missing. */
static bool list_files(struct part_folder *folder, bool holds_text, samepix_error *error) {
    const struct inputs *inputs = &folder->inputs;
    for (size_t index = 0; index < inputs->count + inputs->other_count; index++) {
        const bool is_input = index < inputs->count;
        const struct input *input = is_input ? &inputs->at[index] : &inputs->others[index - inputs->count];
        if ((holds_text ? is_of_type(folder, input) : is_input || input->unread) &&
            !add_file(folder, input, holds_text, error))
            return false;
    }
    return true;
}

static const char *stem_of(const void *context, size_t entry) {
    const struct part_folder *folder = context;
    return (const char *)folder->stems.data + ((const struct part_file *)folder->files.data)[entry].stem +
           folder->top_length;
}

/* Samples, named from below the folders that hold them all. */
struct lowered {
    const struct sample_names *samples;
    size_t top_length;
};

static size_t name_lowered(const void *context, size_t sample, struct path *path) {
    const struct lowered *lowered = context;
    return lowered->samples->get(lowered->samples->context, sample, path) + lowered->top_length;
}

/* Of the first `length` bytes of `first`, those that are whole folders of `name` too. */
static size_t shared_folders(const char *first, size_t length, const char *name) {
    while (length && (first[length - 1] != '/' || strncmp(first, name, length) != 0))
        length--;
    return length;
}

static size_t top_of_samples(const struct sample_names *samples) {
    struct path first, path;
    const char *name = first.text + samples->get(samples->context, 0, &first);
    size_t length = strlen(name);
    for (size_t sample = 0; length && sample < samples->count; sample++)
        length = shared_folders(name, length, path.text + samples->get(samples->context, sample, &path));
    return length;
}

static size_t top_of_files(const struct part_folder *folder) {
    size_t length =
        part_folder_count(folder) && part_folder_file(folder, 0)->member ? strlen(stem_of(folder, 0)) : 0;
    for (size_t entry = 0; length && entry < part_folder_count(folder); entry++)
        length = shared_folders(stem_of(folder, 0), length, stem_of(folder, entry));
    return length;
}

/* `zip -r` adds a top folder. While nothing pairs, an archive's names are read from below that. */
static bool match_files(struct part_folder *folder, bool holds_text, const struct sample_names *samples,
                        samepix_error *error) {
    const struct entry_names entries = {part_folder_count(folder), folder, stem_of, .are_stems = holds_text};
    const struct lowered lowered = {samples, samples->are_packed ? top_of_samples(samples) : 0};
    const struct sample_names ways[] = {*samples, {samples->count, &lowered, name_lowered}};
    for (const size_t top = top_of_files(folder);;
         folder->top_length += strcspn(stem_of(folder, 0), "/") + 1) {
        for (int way = 0; way < (lowered.top_length ? 2 : 1); way++) {
            matches_free(&folder->matches);
            if (!match_names(&ways[way], &entries, &folder->matches, error))
                return false;
            if (matches_any(&folder->matches, samples->count))
                return true;
        }
        if (folder->top_length == top)
            return true;
    }
}

bool part_folder_open(struct part_folder *folder, const char *path, bool holds_text, const char *zip_encoding,
                      const struct sample_names *samples, samepix_error *error) {
    struct stat status;
    if (stat(path, &status))
        return fail_file(error, path, "cannot open");
    const struct input_request request = {(char *const *)&path, 1, .opens_shards = true,
                                          .shards = {.archive = ARCHIVE_FILES, .zip_encoding = zip_encoding},
                                          .threads = 1};
    if (!inputs_find(&request, &folder->inputs, error) || !check_readable(&folder->inputs, error) ||
        (holds_text && !find_type(folder, error)) || !list_files(folder, holds_text, error) ||
        !match_files(folder, holds_text, samples, error))
        return false;
    if (samples->count == 1 && part_folder_count(folder) == 1 &&
        !strcmp(part_folder_file(folder, 0)->path, path)) {
        folder->matches.entries[0] = 0;
        folder->matches.is_used[0] = true;
    }
    folder->path = path;
    return true;
}

void part_folder_close(struct part_folder *folder) {
    inputs_free(&folder->inputs);
    buffer_free(&folder->files);
    buffer_free(&folder->stems);
    matches_free(&folder->matches);
}
