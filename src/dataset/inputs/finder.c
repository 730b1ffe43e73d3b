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

bool finder_is_archive(const struct finder *finder, struct file_kind kind) {
    return finder->request->opens_shards && kind.container &&
           container_is_folder(kind.container, &finder->request->shards);
}

/* An empty class keeps its index, so that splits agree. What tools leave behind is no class. */
bool finder_add_class(struct finder *finder, struct bytes name, bool is_empty) {
    struct inputs *inputs = finder->inputs;
    const char *last = inputs->class_count ? inputs->classes[inputs->class_count - 1] : "";
    if (!finder->request->with_classes || bytes_equal(name, bytes_of_text(last)) ||
        (is_empty && (name.data[0] == '.' || bytes_equal(name, bytes_of_text("__MACOSX")))))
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

bool finder_add_member(struct finder *finder, struct bytes class) {
    return !finder->request->with_classes ||
           (finder_add_class(finder, class, false) &&
            buffer_append(&finder->members, &class, sizeof class, finder->error));
}

static int compare_bytes(struct bytes a, struct bytes b) {
    const int order = memcmp(a.data, b.data, MIN(a.size, b.size));
    return order ? order : (a.size > b.size) - (a.size < b.size);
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
    if (finder->request->with_classes && !(order = compare_bytes(first_component(a), first_component(b))))
        order = compare_bytes(folder_part(a), folder_part(b));
    if (order || (order = strcmp(a, b)) || (order = strcmp(input_file(one), input_file(other))))
        return order;
    return (one->member > other->member) - (one->member < other->member);
}

bool finder_end_folder(struct finder *finder, size_t first) {
    struct inputs *inputs = finder->inputs;
    if (inputs->count > first)
        os_sort(inputs->at + first, inputs->count - first, sizeof *inputs->at, compare_inputs, finder);
    for (size_t index = first; index < inputs->count; index++)
        if (!finder_add_member(finder, first_component(inputs->at[index].path + finder->root_length)))
            return false;
    return true;
}

static int compare_texts(const void *a, const void *b) {
    return strcmp(*(char *const *)a, *(char *const *)b);
}

static int compare_with_class(const void *name, const void *class) {
    return compare_bytes(*(const struct bytes *)name, bytes_of_text(*(char *const *)class));
}

static void number_classes(struct inputs *inputs, const struct bytes *members) {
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

static int compare_paths(const void *a, const void *b) {
    return strcmp(((const struct input *)a)->path, ((const struct input *)b)->path);
}

void finder_finish(struct finder *finder) {
    struct inputs *inputs = finder->inputs;
    if (finder->members.size)
        number_classes(inputs, (const struct bytes *)finder->members.data);
    if (inputs->other_count)
        qsort(inputs->others, inputs->other_count, sizeof *inputs->others, compare_paths);
}
