#include "dataset/inputs/inputs.h"

#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "dataset/inputs/file_kinds.h"

struct finder {
    const struct input_request *request;
    struct inputs *inputs;
    struct buffer found, classes; /* the arrays of `inputs` */
    struct buffer members;        /* for each input, its class as a struct span of its path */
    size_t name_start, root_length;
    samepix_error *error;
};

struct span {
    const char *text;
    size_t length;
};

/* The folders that lead to the one being read. A link back to one of them would never end. */
struct ancestor {
    struct stat status;
    const struct ancestor *parent;
};

static bool add_input(struct finder *finder, const char *path, size_t name_start, enum format format) {
    char *copy = strdup(path);
    if (!copy)
        return fail_memory(finder->error);
    const struct input input = {copy, copy + name_start, format, -1};
    if (!buffer_append(&finder->found, &input, sizeof input, finder->error)) {
        free(copy);
        return false;
    }
    finder->inputs->at = (struct input *)finder->found.data;
    finder->inputs->count++;
    return true;
}

static bool add_class(struct finder *finder, struct span name) {
    struct inputs *inputs = finder->inputs;
    const char *last = inputs->class_count ? inputs->classes[inputs->class_count - 1] : "";
    if (strlen(last) == name.length && !strncmp(last, name.text, name.length))
        return true;
    char *copy = strndup(name.text, name.length);
    if (!copy || !buffer_append(&finder->classes, &copy, sizeof copy, finder->error)) {
        free(copy);
        return fail_memory(finder->error);
    }
    inputs->classes = (char **)finder->classes.data;
    inputs->class_count++;
    return true;
}

static bool is_excluded(const struct finder *finder, const struct stat *folder, const char *name) {
    return finder->request->excludes && finder->request->excludes(finder->request->context, folder, name);
}

static bool walk(struct finder *finder, const char *path, const struct ancestor *folder);

static bool visit_folder(struct finder *finder, const char *path, const struct ancestor *folder) {
    for (const struct ancestor *above = folder->parent; above; above = above->parent)
        if (is_same_inode(&above->status, &folder->status))
            return true;
    if (is_excluded(finder, &folder->status, NULL))
        return true;
    const size_t before = finder->inputs->count;
    const char *name = base_name(path);
    if (!walk(finder, path, folder))
        return false;
    /* An empty class keeps its index, so that splits agree. What tools leave behind is no class. */
    const bool is_litter = finder->inputs->count == before && (*name == '.' || !strcmp(name, "__MACOSX"));
    const bool is_top = folder->parent && !folder->parent->parent;
    return !finder->request->with_classes || !is_top || is_litter ||
           add_class(finder, (struct span){name, strlen(name)});
}

static bool visit(struct finder *finder, const char *path, unsigned char type,
                  const struct ancestor *folder) {
    const char *name = base_name(path);
    struct ancestor entry = {.parent = folder};
    const bool exists = type != DT_REG && !stat(path, &entry.status);
    if (exists && S_ISDIR(entry.status.st_mode))
        return visit_folder(finder, path, &entry);
    if (is_excluded(finder, &folder->status, name))
        return true;
    if (!is_plainly_no_image(name) && (!exists || S_ISREG(entry.status.st_mode))) {
        const enum format format = sniff_file(path);
        const bool lacks_class = finder->request->with_classes && !folder->parent;
        if (!lacks_class && (format || is_image_extension(extension_of(name)) || type == DT_DIR))
            return add_input(finder, path, finder->name_start, format);
    }
    finder->inputs->passed_over++;
    return true;
}

static bool walk(struct finder *finder, const char *path, const struct ancestor *folder) {
    DIR *stream = opendir(*path ? path : "/");
    if (!stream)
        return folder->parent && errno == EACCES ? add_input(finder, path, finder->name_start, FORMAT_UNKNOWN)
                                                 : fail_errno(finder->error, path);
    struct buffer child = {0};
    bool done = true;
    while (done) {
        errno = 0;
        const struct dirent *entry = readdir(stream);
        if (!entry) {
            done = !errno || fail_errno(finder->error, path);
            break;
        }
        child.size = 0;
        done = !strcmp(entry->d_name, ".") || !strcmp(entry->d_name, "..") ||
               (buffer_printf(&child, finder->error, "%s/%s", path, entry->d_name) &&
                visit(finder, (const char *)child.data, entry->d_type, folder));
    }
    buffer_free(&child);
    closedir(stream);
    return done;
}

static int compare_spans(struct span a, struct span b) {
    const int order = memcmp(a.text, b.text, MIN(a.length, b.length));
    return order ? order : (a.length > b.length) - (a.length < b.length);
}

static struct span first_component(const char *path) {
    return (struct span){path, strcspn(path, "/")};
}

static struct span folder_part(const char *path) {
    return (struct span){path, (size_t)MAX(base_name(path) - path - 1, 0)};
}

/* ImageFolder sorts by class, then by folder, then by name. */
static int compare_inputs(const void *left, const void *right, void *context) {
    const struct finder *finder = context;
    const char *a = ((const struct input *)left)->path + finder->root_length;
    const char *b = ((const struct input *)right)->path + finder->root_length;
    int order = 0;
    if (finder->request->with_classes && !(order = compare_spans(first_component(a), first_component(b))))
        order = compare_spans(folder_part(a), folder_part(b));
    return order ? order : strcmp(a, b);
}

static bool add_member(struct finder *finder, struct span class) {
    return !finder->request->with_classes ||
           (add_class(finder, class) && buffer_append(&finder->members, &class, sizeof class, finder->error));
}

/* Of several folders, each keeps its own name in a mirrored tree, as with cp -r. */
static bool add_folder(struct finder *finder, const char *operand, bool keeps_name) {
    struct ancestor root = {0};
    if (stat(operand, &root.status))
        return fail_errno(finder->error, operand);
    size_t length = strlen(operand);
    while (length && operand[length - 1] == '/')
        length--;
    char *path = strndup(operand, length);
    if (!path)
        return fail_memory(finder->error);
    struct inputs *inputs = finder->inputs;
    const size_t first = inputs->count;
    finder->root_length = length + 1;
    finder->name_start = keeps_name ? (size_t)(base_name(path) - path) : length + 1;
    bool done = walk(finder, path, &root);
    free(path);
    if (done && inputs->count > first)
        qsort_r(inputs->at + first, inputs->count - first, sizeof *inputs->at, compare_inputs, finder);
    for (size_t index = first; done && index < inputs->count; index++)
        done = add_member(finder, first_component(inputs->at[index].path + finder->root_length));
    return done;
}

/* The class of a named file is the first folder in its mirrored name or, failing that, the one it lies in. */
static bool add_named(struct finder *finder, const char *path, size_t name_start) {
    if (!add_input(finder, path, name_start, is_standard_stream(path) ? FORMAT_UNKNOWN : sniff_file(path)))
        return false;
    const struct input *input = &finder->inputs->at[finder->inputs->count - 1];
    const char *start = input->name;
    if (!strchr(start, '/') && start > input->path)
        for (start--; start > input->path && start[-1] != '/';)
            start--;
    const struct span class = first_component(start);
    if (finder->request->with_classes && (!start[class.length] || strspn(start, ".") == class.length))
        return fail(finder->error, SAMEPIX_BAD_REQUEST,
                    "%.300s: --labels dirs needs a class folder in the path", path);
    return add_member(finder, class);
}

/* Spaces or quotes around a name are no part of it, unless a file really has that name. */
static char *meant_name(char *line) {
    char *start = line + strspn(line, " \t"), *end = start + strlen(start);
    while (end > start && strchr(" \t", end[-1]))
        end--;
    if (end - start > 2 && *start == '"' && end[-1] == '"')
        start++, end--;
    if (start == end || (start == line && !*end) || !access(line, F_OK))
        return line;
    *end = '\0';
    return start;
}

/* A list is mirrored from the deepest folder that holds it all. Folders in it, as from find, add nothing. */
static bool add_listed(struct finder *finder, struct buffer *names) {
    char *const start = (char *)names->data, *kept = start;
    size_t common = SIZE_MAX;
    for (size_t at = 0, size; at < names->size; at += size) {
        char *path = start + at;
        size = strlen(path) + 1;
        path = meant_name(path);
        if (!format_of_path(path) && is_folder(path))
            continue;
        path = memmove(kept, path, strlen(path) + 1);
        kept += strlen(path) + 1;
        common = MIN(common, (size_t)(base_name(path) - path));
        while (common && (strncmp(path, start, common) != 0 || path[common - 1] != '/'))
            common--;
    }
    for (const char *path = start; path != kept; path += strlen(path) + 1)
        if (!add_named(finder, is_standard_stream(path) ? "./-" : path, common))
            return false;
    return true;
}

static bool add_list(struct finder *finder, const char *list) {
    struct source source = {0};
    struct buffer names = {0};
    bool done =
        source_open(&source, list, finder->error) && source_fill(&source, SIZE_MAX, finder->error) &&
        file_list_parse(source.next, source.available, finder->request->nul_separated, &names, finder->error);
    if (!done)
        error_prefix(finder->error, "%s", input_name(list));
    source_free(&source);
    done = done && add_listed(finder, &names);
    buffer_free(&names);
    return done;
}

static int compare_texts(const void *a, const void *b) {
    return strcmp(*(char *const *)a, *(char *const *)b);
}

static int compare_with_class(const void *span, const void *class) {
    const char *name = *(char *const *)class;
    return compare_spans(*(const struct span *)span, (struct span){name, strlen(name)});
}

static void number_classes(struct inputs *inputs, const struct span *members) {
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

bool inputs_find(const struct input_request *request, struct inputs *inputs, samepix_error *error) {
    *inputs = (struct inputs){0};
    struct finder finder = {.request = request, .inputs = inputs, .error = error};
    int folders = 0;
    for (int index = 0; index < request->operand_count; index++)
        folders += is_folder(request->operands[index]);
    bool done = true;
    for (int index = 0; done && index < request->operand_count; index++) {
        const char *operand = request->operands[index];
        done = is_folder(operand) ? add_folder(&finder, operand, folders > 1)
                                  : add_named(&finder, operand, (size_t)(base_name(operand) - operand));
    }
    done = done && (!request->list || add_list(&finder, request->list));
    if (done && finder.members.size)
        number_classes(inputs, (const struct span *)finder.members.data);
    buffer_free(&finder.members);
    return done;
}

void inputs_free(struct inputs *inputs) {
    for (size_t index = 0; index < inputs->count; index++)
        free(inputs->at[index].path);
    for (size_t index = 0; index < inputs->class_count; index++)
        free(inputs->classes[index]);
    free(inputs->at);
    free(inputs->classes);
    *inputs = (struct inputs){0};
}
