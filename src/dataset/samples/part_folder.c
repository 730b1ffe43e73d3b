#include "dataset/samples/part_folder.h"

#include <strings.h>

static bool is_text_name(const char *name) {
    return !strcasecmp(extension_of(name), ".txt") && !is_litter(base_name(name));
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
        if ((holds_text ? is_text_name(input->name) : is_input || input->unread) &&
            !add_file(folder, input, holds_text, error))
            return false;
    }
    return true;
}

static const char *stem_of(const void *context, size_t entry) {
    const struct part_folder *folder = context;
    return (const char *)folder->stems.data + ((const struct part_file *)folder->files.data)[entry].stem;
}

bool part_folder_open(struct part_folder *folder, const char *path, bool holds_text,
                      const struct sample_names *samples, samepix_error *error) {
    struct stat status;
    if (stat(path, &status))
        return fail_file(error, path, "cannot open");
    const struct input_request request = {(char *const *)&path, 1, .opens_shards = true,
                                          .shards = {.archive = ARCHIVE_FILES}, .threads = 1};
    if (!inputs_find(&request, &folder->inputs, error) || !list_files(folder, holds_text, error) ||
        !match_names(samples, &(struct entry_names){part_folder_count(folder), folder, stem_of},
                     &folder->matches, error))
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
