/* Classes from the names of folders, numbered as torchvision's ImageFolder numbers them. */
#include <dirent.h>
#include <stdlib.h>

#include "dataset/inputs/finder.h"

/* The first `count` folders of a path below the root, with their slashes. Empty if it has fewer. */
static struct bytes leading_folders(const char *name, int count) {
    const char *end = name;
    while (count-- && end)
        end = (end = strchr(end, '/')) ? end + 1 : NULL;
    return (struct bytes){(const uint8_t *)name, end ? (size_t)(end - name) : 0};
}

/* Empty if the path does not go that deep. */
static struct bytes folder_at(const char *name, int level) {
    const size_t above = leading_folders(name, level - 1).size, end = leading_folders(name, level).size;
    return (struct bytes){(const uint8_t *)name + above, end ? end - above - 1 : 0};
}

static const char *name_in_root(const struct finder *finder, size_t index) {
    return finder->inputs->at[index].path + finder->root_length;
}

static uint64_t hash_of(struct bytes text, uint64_t seed) {
    return hash_bytes(text.data, text.size, seed);
}

bool classes_note_folder(struct finder *finder, struct bytes path) {
    const int length = (int)path.size - (path.size && path.data[path.size - 1] == '/');
    return !finder->request->with_classes || (size_t)length < finder->root_length ||
           buffer_printf(&finder->folders, finder->error, "%.*s/%c", length, path.data, 0);
}

static bool add_class(struct finder *finder, struct bytes name) {
    struct inputs *inputs = finder->inputs;
    if (inputs->class_count && bytes_equal(name, bytes_of_text(inputs->classes[inputs->class_count - 1])))
        return true;
    char *copy = strndup((const char *)name.data, name.size);
    if (!copy || !buffer_append(&finder->classes, &copy, sizeof copy, finder->error)) {
        free(copy);
        return fail_memory(finder->error);
    }
    inputs->classes = (char **)finder->classes.data;
    inputs->class_count++;
    return true;
}

static bool holds_only_output(const struct finder *finder, const char *folder) {
    const char *output = finder->request->output;
    const struct path root = path_of("%.*s.", (int)finder->root_length, folder);
    return (output && lies_within(absolute_path(output).text, absolute_path(folder).text)) ||
           holds_outputs_of(folder, root.text);
}

/* A class with no input keeps its index, so that splits agree. What tools leave behind is no class. */
static bool add_if_class(struct finder *finder, const char *folder, struct bytes name) {
    return !name.size || name.data[0] == '.' || bytes_equal(name, bytes_of_text("__MACOSX")) ||
           holds_only_output(finder, folder) ||
           (add_class(finder, name) && buffer_printf(&finder->inputs->class_folders, finder->error, "%s%c",
                                                     folder + MIN(finder->name_start, strlen(folder)), 0));
}

static bool add_members(struct finder *finder, int level) {
    for (size_t index = finder->first_input; index < finder->inputs->count; index++) {
        const struct bytes class = folder_at(name_in_root(finder, index), level);
        if (!add_class(finder, class) ||
            !buffer_append(&finder->members, &class, sizeof class, finder->error))
            return false;
    }
    return true;
}

/* What the inputs show of the folders at one level. */
struct census {
    int64_t folders, splits;
    bool has_loose_input; /* directly in one of them */
    bool has_shallow_input;
    int64_t shared_names; /* of their subfolders, which another of them has too */
    const char *example;
};

static bool take_census(const struct finder *finder, int level, struct census *census) {
    struct hash_map seen = {0};
    bool done = true;
    *census = (struct census){0};
    for (size_t index = finder->first_input; done && index < finder->inputs->count; index++) {
        const char *name = name_in_root(finder, index);
        const struct bytes folder = folder_at(name, level), below = folder_at(name, level + 1);
        const uint64_t own = hash_of(folder, 0), inner = hash_of(below, 1);
        const int64_t parent = hash_map_get(&seen, inner);
        census->has_shallow_input |= !folder.size;
        census->has_loose_input |= folder.size && !below.size;
        if (folder.size && hash_map_get(&seen, own) < 0) {
            census->folders++;
            census->splits += split_of_name(folder, true) != NO_SPLIT;
            census->example = finder->inputs->at[index].path;
            done = hash_map_set(&seen, own, 0, finder->error);
        }
        /* An inner name has its first parent, and then 0. */
        if (done && below.size && parent && parent != (int64_t)(own >> 1)) {
            census->shared_names += parent > 0;
            done = hash_map_set(&seen, inner, parent < 0 ? (int64_t)(own >> 1) : 0, finder->error);
        }
    }
    hash_map_free(&seen);
    return done;
}

static bool fail_level(const struct finder *finder, const struct census *census, int level) {
    const int length =
        (int)(finder->root_length + leading_folders(census->example + finder->root_length, level).size);
    if (census->has_loose_input && census->splits == census->folders)
        return fail(
            finder->error, SAMEPIX_BAD_REQUEST,
            "%.*s: it is named as a split, and has no folder for each class; give --labels a table, or "
            "add --class-level %d if such folders are the classes",
            MIN(length, 200), census->example, level);
    return fail(finder->error, SAMEPIX_BAD_REQUEST,
                "%.*s: it may be a class, or a split that holds them; add "
                "--class-level %d for the first, or --class-level %d for the second",
                MIN(length, 200), census->example, level, level + 1);
}

/* A lone folder is no choice of classes, and nor are splits. */
static bool find_level(const struct finder *finder, int *level) {
    if ((*level = finder->request->class_level))
        return true;
    for (*level = 1;; ++*level) {
        struct census census;
        if (!take_census(finder, *level, &census))
            return false;
        const bool are_splits = census.splits && (census.splits == census.folders || census.shared_names ||
                                                  !census.has_loose_input);
        if (!census.folders || (census.folders == 1 && (census.has_loose_input || census.has_shallow_input)))
            return true;
        if (!census.has_loose_input && (census.folders == 1 || 3 * census.splits >= census.folders))
            continue;
        return !(are_splits || (census.shared_names >= 2 && !census.has_loose_input)) ||
               fail_level(finder, &census, *level);
    }
}

/* They become other files, which the ledger names. */
static bool set_classless_aside(struct finder *finder, int level) {
    struct inputs *inputs = finder->inputs;
    size_t kept = finder->first_input;
    bool done = true;
    for (size_t index = kept; index < inputs->count; index++) {
        struct input input = inputs->at[index];
        if (folder_at(input.path + finder->root_length, level).size || !done) {
            inputs->at[kept++] = input;
            continue;
        }
        input.unread = input.is_closed_folder ? "a folder that cannot be opened" : "an image";
        input.lacks_class = !input.is_closed_folder;
        done = finder_add_other(finder, input.path, input);
        free(input.path);
    }
    finder->found.size = (inputs->count = kept) * sizeof *inputs->at;
    return done;
}

/* Those at the level of the classes that have no input, but lie beside one that has. */
static bool add_empty_classes(struct finder *finder, int level) {
    struct hash_map known = {0};
    bool done = true;
    for (size_t index = finder->first_input; done && index < finder->inputs->count; index++)
        done = hash_map_set(&known, hash_of(leading_folders(name_in_root(finder, index), level - 1), 0), 0,
                            finder->error) &&
               hash_map_set(&known, hash_of(leading_folders(name_in_root(finder, index), level), 0), 0,
                            finder->error);
    for (size_t at = 0; done && at < finder->folders.size;
         at += strlen((char *)finder->folders.data + at) + 1) {
        const char *path = (const char *)finder->folders.data + at, *name = path + finder->root_length;
        const struct bytes own = leading_folders(name, level);
        if (own.size && hash_map_get(&known, hash_of(own, 0)) < 0 &&
            (level == 1 || hash_map_get(&known, hash_of(leading_folders(name, level - 1), 0)) >= 0))
            done = hash_map_set(&known, hash_of(own, 0), 0, finder->error) &&
                   add_if_class(finder, path_of("%.*s", (int)(finder->root_length + own.size), path).text,
                                folder_at(name, level));
    }
    hash_map_free(&known);
    return done;
}

bool classes_end_walk(struct finder *finder) {
    int level = finder->class_level = finder->request->with_classes;
    finder_sort_root(finder);
    if (!level || !find_level(finder, &level))
        return !finder->request->with_classes;
    if ((finder->class_level = level) > 1)
        finder_sort_root(finder);
    return set_classless_aside(finder, level) && add_members(finder, level) &&
           add_empty_classes(finder, level);
}

static bool note_folders_in(struct finder *finder, struct bytes parent) {
    if (hash_map_get(&finder->listed_parents, hash_of(parent, 0)) >= 0)
        return true;
    DIR *stream = opendir(path_of("%.*s.", (int)parent.size, parent.data).text);
    bool done = hash_map_set(&finder->listed_parents, hash_of(parent, 0), 0, finder->error) &&
                (stream || fail_file(finder->error, path_of("%.*s.", (int)parent.size, parent.data).text,
                                     "cannot list the classes"));
    for (const struct dirent *entry; done && stream && (entry = readdir(stream));) {
        const struct path path = path_of("%.*s%s", (int)parent.size, parent.data, entry->d_name);
        done = entry->d_type == DT_REG || !is_folder(path.text) ||
               classes_note_folder(finder, bytes_of_text(path.text));
    }
    if (stream)
        closedir(stream);
    return done;
}

/* If a file lies in the very folder that holds them all, that folder is its class. */
static bool climb_to_classes(struct finder *finder) {
    const struct inputs *inputs = finder->inputs;
    size_t index = finder->first_input;
    while (index < inputs->count && strchr(name_in_root(finder, index), '/'))
        index++;
    if (index == inputs->count)
        return true;
    const struct input *input = &inputs->at[index];
    size_t start = finder->root_length - MIN(finder->root_length, 1);
    while (start && input->path[start - 1] != '/')
        start--;
    const struct bytes class = folder_at(input->path + start, 1);
    finder->root_length = start;
    return strspn(input->path + start, ".") < class.size ||
           fail(finder->error, SAMEPIX_BAD_REQUEST, "%.300s: %s", input->path,
                input->shard && input->shard->kind.container && !input->format
                    ? LABELS_IN_SHARD_MESSAGE
                    : "--labels dirs needs a class folder in the path");
}

bool classes_end_list(struct finder *finder) {
    int level;
    if (!finder->request->with_classes || finder->first_input == finder->inputs->count)
        return true;
    if (!climb_to_classes(finder) || !find_level(finder, &level))
        return false;
    for (size_t index = finder->first_input; index < finder->inputs->count; index++) {
        const char *path = finder->inputs->at[index].path, *name = name_in_root(finder, index);
        if (!folder_at(name, level).size)
            return fail(finder->error, SAMEPIX_BAD_REQUEST, "%.300s: it lies in no folder of level %d", path,
                        level);
        if (!note_folders_in(finder,
                             (struct bytes){(const uint8_t *)path,
                                            finder->root_length + leading_folders(name, level - 1).size}))
            return false;
    }
    const size_t mirrored = finder->inputs->class_folders.size;
    const bool done = add_members(finder, level) && add_empty_classes(finder, level);
    /* A tree repeats none of the folders above those that hold all the files. */
    if (finder->root_length < finder->name_start)
        finder->inputs->class_folders.size = mirrored;
    return done;
}

static int compare_with_class(const void *name, const void *class) {
    return bytes_compare(*(const struct bytes *)name, bytes_of_text(*(char *const *)class));
}

void classes_number(struct finder *finder) {
    struct inputs *inputs = finder->inputs;
    const struct bytes *members = (const struct bytes *)finder->members.data;
    if (!finder->members.size)
        return;
    qsort(inputs->classes, inputs->class_count, sizeof *inputs->classes, compare_texts);
    size_t distinct = 1;
    for (size_t index = 1; index < inputs->class_count; index++) {
        if (strcmp(inputs->classes[index], inputs->classes[distinct - 1]) != 0)
            inputs->classes[distinct++] = inputs->classes[index];
        else
            free(inputs->classes[index]);
    }
    inputs->class_count = distinct;
    for (size_t index = 0; index < inputs->count; index++) {
        char **class = bsearch(&members[index], inputs->classes, distinct, sizeof *class, compare_with_class);
        inputs->at[index].label = (int32_t)(class - inputs->classes);
    }
}
