#include "dataset/inputs/finder.h"

#include <stdlib.h>

#include "base/os.h"

static bool add_to(struct finder *finder, struct buffer *list, const char *path, struct input input) {
    if (!(input.path = strdup(path)))
        return fail_memory(finder->error);
    input.name = input.path + finder->name_start;
    input.label = -1;
    if (!buffer_append(list, &input, sizeof input, finder->error)) {
        free(input.path);
        return false;
    }
    struct inputs *inputs = finder->inputs;
    inputs->at = (struct input *)finder->found.data;
    inputs->count = finder->found.size / sizeof input;
    inputs->others = (struct input *)finder->others.data;
    inputs->other_count = finder->others.size / sizeof input;
    return true;
}

bool finder_add_input(struct finder *finder, const char *path, struct input input) {
    return add_to(finder, &finder->found, path, input);
}

bool finder_add_other(struct finder *finder, const char *path, struct input other) {
    return add_to(finder, &finder->others, path, other);
}

bool finder_add_file(struct finder *finder, const char *path, struct file_kind kind, struct shard *shard) {
    const struct input_request *request = finder->request;
    if (kind.format == FORMAT_NPY && request->opens_arrays)
        kind.container = &array_container;
    if (!request->opens_shards)
        kind = (struct file_kind){kind.format};
    if (shard)
        shard->kind = kind;
    else if (kind.container && !(shard = shelf_add_file(&finder->inputs->shelf, path, kind, finder->error)))
        return false;
    return finder_add_input(finder, path, (struct input){.format = kind.format, .shard = shard});
}

bool finder_is_archive(const struct finder *finder, const struct shard *shard) {
    return finder->request->opens_shards && shard_is_folder(shard, &finder->request->shards);
}

bool finder_remark(struct finder *finder, const char *path, const char *text) {
    return buffer_printf(&finder->inputs->remarks, finder->error, "%s%c%s%c", path, 0, text, 0);
}

const char *member_name(const struct shard *archive, const struct entry *entry) {
    const char *name = contents_text(&archive->contents, entry->name);
    while (*name == '/' || (*name == '.' && (name[1] == '/' || !name[1])))
        name++;
    return name;
}

void finder_begin_root(struct finder *finder, size_t name_start, size_t root_length) {
    finder->first_input = finder->inputs->count;
    finder->first_other = finder->inputs->other_count;
    finder->name_start = name_start;
    finder->root_length = root_length;
    finder->folders.size = 0;
}

static size_t drop_from(struct buffer *list, size_t first,
                        bool (*is_dropped)(void *context, const struct input *input), void *context) {
    struct input *all = (struct input *)list->data;
    size_t kept = first;
    for (size_t index = first; index < list->size / sizeof *all; index++) {
        if (is_dropped(context, &all[index]))
            free(all[index].path);
        else
            all[kept++] = all[index];
    }
    list->size = kept * sizeof *all;
    return kept;
}

void finder_drop(struct finder *finder, bool (*is_dropped)(void *context, const struct input *input),
                 void *context) {
    finder->inputs->count = drop_from(&finder->found, finder->first_input, is_dropped, context);
    finder->inputs->other_count = drop_from(&finder->others, finder->first_other, is_dropped, context);
}

static struct bytes folder_part(const char *path) {
    return (struct bytes){(const uint8_t *)path, (size_t)MAX(base_name(path) - path - 1, 0)};
}

/* ImageFolder sorts by class, then by folder, then by name. Two members may have one name. */
static int compare_inputs(const void *left, const void *right, void *context) {
    const struct finder *finder = context;
    const struct input *one = left, *other = right;
    const char *a = one->path + finder->root_length, *b = other->path + finder->root_length;
    int order = 0;
    for (int level = 0; level < finder->class_level && !order; level++) {
        const size_t length = first_component(a).size;
        order = bytes_compare(first_component(a), first_component(b));
        if (!order && level + 1 < finder->class_level && a[length] && b[length])
            a += length + 1, b += length + 1;
    }
    if (finder->class_level && !order)
        order = bytes_compare(folder_part(a), folder_part(b));
    if (order || (order = strcmp(a, b)) || (order = strcmp(input_file(one), input_file(other))))
        return order;
    return (one->member > other->member) - (one->member < other->member);
}

void finder_sort_root(struct finder *finder) {
    struct inputs *inputs = finder->inputs;
    if (inputs->count > finder->first_input)
        os_sort(inputs->at + finder->first_input, inputs->count - finder->first_input, sizeof *inputs->at,
                compare_inputs, finder);
}

static int compare_paths(const void *a, const void *b) {
    return strcmp(((const struct input *)a)->path, ((const struct input *)b)->path);
}

void finder_finish(struct finder *finder) {
    struct inputs *inputs = finder->inputs;
    classes_number(finder);
    if (inputs->other_count)
        qsort(inputs->others, inputs->other_count, sizeof *inputs->others, compare_paths);
}
