#include "dataset/inputs/inputs.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "dataset/inputs/braces.h"
#include "dataset/inputs/walk.h"

/* A file that the user has named. */
struct named {
    const char *path;
    struct file_kind kind;
    struct shard *shard; /* if it is a pipe, or holds many images */
    bool is_folder;
};

static bool is_pipe(const char *path, struct file_kind kind) {
    struct stat status;
    return is_standard_stream(path) || (!format_is_picture(kind.format) && !stat(path, &status) &&
                                        !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode));
}

static bool look_at(struct finder *finder, const char *path, struct source *opened, struct named *named) {
    int cause = 0;
    *named = (struct named){path};
    if (opened && finder->request->is_lone)
        named->kind.format = format_of_content(opened->next, opened->available);
    else if (!is_standard_stream(path))
        named->kind = kind_of_file(path, &cause);
    if (cause == ENOMEM)
        return fail_memory(finder->error);
    if (finder->request->is_lone)
        return true;
    if (!opened && !is_pipe(path, named->kind))
        return !named->kind.container || !finder->request->opens_shards ||
               (named->shard = shelf_add_file(&finder->inputs->shelf, path, named->kind, finder->error));
    named->shard = shelf_add_pipe(&finder->inputs->shelf, path, opened, finder->error);
    if (named->shard)
        named->kind = named->shard->kind;
    return named->shard;
}

/* Only a listing shows whether a tar file is a folder. */
static bool list_shards(struct finder *finder) {
    return !finder->request->opens_shards ||
           listing_list(&finder->listing, &finder->inputs->shelf, finder->error);
}

static bool add_named(struct finder *finder, const struct named *named) {
    if (!finder_add_file(finder, named->path, named->kind, named->shard))
        return false;
    finder->inputs->at[finder->inputs->count - 1].is_named = true;
    return true;
}

static bool add_operand(struct finder *finder, const struct named *named, bool keeps_name) {
    if (named->is_folder)
        return walk_folder(finder, named->path, keeps_name);
    if (finder_is_archive(finder, named->shard))
        return walk_archive(finder, named->shard, keeps_name);
    const size_t folder = (size_t)(base_name(named->path) - named->path);
    finder_begin_root(finder, folder, folder);
    return add_named(finder, named) && classes_end_list(finder);
}

static bool add_operands(struct finder *finder, const struct expansion *operands) {
    struct named *named = calloc((size_t)operands->count + 1, sizeof *named);
    bool done = named || fail_memory(finder->error);
    int folders = 0;
    for (int index = 0; done && index < operands->count; index++) {
        const char *path = operands->at[index];
        named[index] = (struct named){path, .is_folder = is_folder(path)};
        if (!named[index].is_folder)
            done = look_at(finder, path, index ? NULL : finder->request->opened, &named[index]);
    }
    done = done && list_shards(finder);
    for (int index = 0; done && index < operands->count; index++)
        folders += named[index].is_folder || finder_is_archive(finder, named[index].shard);
    for (int index = 0; done && index < operands->count; index++)
        done = add_operand(finder, &named[index], folders > 1);
    free(named);
    return done;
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
static bool add_listed(struct finder *finder, struct buffer *lines, struct buffer *names,
                       struct buffer *looks) {
    for (size_t at = 0, size; at < lines->size; at += size) {
        char *path = (char *)lines->data + at;
        size = strlen(path) + 1;
        path = meant_name(path);
        if ((format_of_path(path) || !is_folder(path)) && !braces_expand(path, names, finder->error))
            return false;
    }
    const char *const start = (const char *)names->data;
    size_t common = SIZE_MAX;
    for (size_t at = 0; at < names->size; at += strlen(start + at) + 1) {
        const char *path = start + at;
        common = MIN(common, (size_t)(base_name(path) - path));
        while (common && (strncmp(path, start, common) != 0 || path[common - 1] != '/'))
            common--;
    }
    for (size_t at = 0; at < names->size; at += strlen(start + at) + 1) {
        struct named named;
        if (!look_at(finder, is_standard_stream(start + at) ? "./-" : start + at, NULL, &named) ||
            !buffer_append(looks, &named, sizeof named, finder->error))
            return false;
    }
    if (!list_shards(finder))
        return false;
    finder_begin_root(finder, common, common);
    for (size_t index = 0; index < looks->size / sizeof(struct named); index++) {
        const struct named *named = (const struct named *)looks->data + index;
        const bool is_archive = finder_is_archive(finder, named->shard);
        if (!(is_archive ? classes_end_list(finder) && walk_archive(finder, named->shard, true)
                         : add_named(finder, named)))
            return false;
        if (is_archive)
            finder_begin_root(finder, common, common);
    }
    return classes_end_list(finder);
}

static bool add_list(struct finder *finder, const char *list) {
    struct source source = {0};
    struct buffer lines = {0}, names = {0}, looks = {0};
    bool done =
        source_open(&source, list, finder->error) && source_fill(&source, SIZE_MAX, finder->error) &&
        file_list_parse(source.next, source.available, finder->request->nul_separated, &lines, finder->error);
    if (!done)
        error_prefix(finder->error, "%s", input_name(list));
    source_free(&source);
    done = done && add_listed(finder, &lines, &names, &looks);
    buffer_free(&looks);
    buffer_free(&lines);
    buffer_free(&names);
    return done;
}

bool inputs_find(const struct input_request *request, struct inputs *inputs, samepix_error *error) {
    *inputs = (struct inputs){0};
    struct finder finder = {.request = request,
                            .inputs = inputs,
                            .listing = {request->listing, &request->shards, MAX(request->threads, 1)},
                            .error = error};
    struct expansion operands;
    const bool done = expansion_init(&operands, request->operands, request->operand_count, error) &&
                      add_operands(&finder, &operands) &&
                      (!request->list || add_list(&finder, request->list)) &&
                      listing_finish(&finder.listing, &inputs->shelf, error);
    if (done)
        finder_finish(&finder);
    expansion_free(&operands);
    listing_free(&finder.listing);
    buffer_free(&finder.members);
    buffer_free(&finder.folders);
    hash_map_free(&finder.listed_parents);
    return done;
}

void inputs_free(struct inputs *inputs) {
    for (size_t index = 0; index < inputs->count; index++)
        free(inputs->at[index].path);
    for (size_t index = 0; index < inputs->other_count; index++)
        free(inputs->others[index].path);
    for (size_t index = 0; index < inputs->class_count; index++)
        free(inputs->classes[index]);
    free(inputs->at);
    free(inputs->others);
    free(inputs->classes);
    shelf_free(&inputs->shelf);
    buffer_free(&inputs->class_folders);
    buffer_free(&inputs->remarks);
    *inputs = (struct inputs){0};
}
