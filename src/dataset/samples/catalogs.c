#include "dataset/samples/catalogs.h"

#include <stdlib.h>
#include <strings.h>

#include "base/os.h"
#include "dataset/samples/layout.h"

/* Some of a dataset's items. */
struct scope {
    const struct dataset *dataset;
    const uint32_t *items; /* NULL for all */
    size_t count;
};

static size_t item_in(const struct scope *scope, size_t place) {
    return scope->items ? scope->items[place] : place;
}

static size_t name_item(const void *context, size_t index, struct path *path) {
    const struct dataset *dataset = context;
    const struct input *input = dataset_input(dataset, index);
    if (!dataset_is_file(dataset, index)) {
        *path = dataset_mirrored_name(dataset, index);
        return 0;
    }
    *path = path_of("%s", input->path);
    return MIN((size_t)(input->name - input->path), strlen(path->text));
}

struct sample_names names_of_samples(const struct dataset *dataset) {
    return (struct sample_names){dataset->count, dataset, name_item,
                                 dataset->count && dataset_input(dataset, 0)->shard};
}

static size_t name_in_scope(const void *context, size_t place, struct path *path) {
    const struct scope *scope = context;
    return name_item(scope->dataset, item_in(scope, place), path);
}

static const char *name_entry(const void *set, size_t entry) {
    return annotation_set_image(set, entry).name;
}

static bool measure(void *context, size_t entry, struct extent *stored, int32_t *tag) {
    const struct input *image = ((const struct catalog *)context)->images[entry];
    struct looker looker = {0};
    struct look look = {0};
    samepix_error unread;
    if (image)
        look_at_file(&looker, image, false, &look, &unread);
    looker_free(&looker);
    *stored = (struct extent){look.shape.width, look.shape.height};
    *tag = look.orientation;
    return look.shape.width;
}

static bool add_file(struct set_files *files, struct set_file file, samepix_error *error) {
    if (!buffer_append(&files->storage, &file, sizeof file, error))
        return false;
    files->at = (struct set_file *)files->storage.data;
    files->count++;
    return true;
}

static struct catalog *open_catalog(struct set_file *file, const char *path, struct buffer *text,
                                    samepix_error *error) {
    struct catalog *catalog = file->catalog = calloc(1, sizeof *catalog);
    if (!catalog) {
        (void)fail_memory(error);
        return NULL;
    }
    *catalog = (struct catalog){path, file->type, *text};
    *text = (struct buffer){0};
    catalog->set = annotation_set_open(file->type, bytes_of_buffer(&catalog->text),
                                       &(struct image_survey){catalog, measure}, error);
    if (catalog->set &&
        ((catalog->images = calloc(annotation_set_count(catalog->set) + 1, sizeof(struct input *))) ||
         fail_memory(error)))
        return catalog;
    fail_in(error, path);
    return NULL;
}

static void close_catalog(struct set_file *file) {
    struct catalog *catalog = file->catalog;
    if (!catalog)
        return;
    annotation_set_close(catalog->set);
    buffer_free(&catalog->text);
    buffer_free(&catalog->written);
    matches_free(&catalog->matches);
    free(catalog->images);
    free(catalog);
    file->catalog = NULL;
}

static bool match(struct catalog *catalog, const struct scope *scope, samepix_error *error) {
    const struct sample_names samples = {scope->count, scope, name_in_scope,
                                         names_of_samples(scope->dataset).are_packed};
    const struct entry_names entries = {annotation_set_count(catalog->set), catalog->set, name_entry,
                                        .may_differ_in_folders = true, .is_exclusive = true};
    matches_free(&catalog->matches);
    return match_names(&samples, &entries, &catalog->matches, error);
}

static bool add_sides(struct dataset *dataset, const struct set_file *file, const struct scope *scope,
                      samepix_error *error) {
    struct catalog *catalog = file->catalog;
    for (size_t place = 0; place < scope->count; place++) {
        const int64_t entry = catalog->matches.entries[place];
        const size_t item = item_in(scope, place);
        const struct side_file side = {(uint32_t)item,         ROLE_SHAPES,        file->file,
                                       .type = file->type,     .catalog = catalog, .entry = (uint32_t)entry,
                                       .is_named = !file->file};
        if (entry < 0)
            continue;
        catalog->images[entry] = dataset_is_file(dataset, item) ? dataset_input(dataset, item) : NULL;
        if (!buffer_append(&dataset->sides, &side, sizeof side, error))
            return false;
    }
    return true;
}

bool set_files_add_named(struct set_files *files, struct dataset *dataset, const char *path,
                         const struct annotation_type *type, struct buffer *text, samepix_error *error) {
    const struct scope all = {dataset, NULL, dataset->count};
    if (!add_file(files, (struct set_file){NULL, type}, error))
        return false;
    struct set_file *file = &files->at[files->count - 1];
    return open_catalog(file, path, text, error) && match(file->catalog, &all, error) &&
           add_sides(dataset, file, &all, error);
}

struct set_finder {
    struct set_files *files;
    struct dataset *dataset;
    const struct annotation_options *options;
    struct looker looker;
    struct buffer by_path, of_split; /* items */
    samepix_error *error;
};

static int compare_items(const void *left, const void *right, void *dataset) {
    return strcmp(dataset_input(dataset, *(const uint32_t *)left)->path,
                  dataset_input(dataset, *(const uint32_t *)right)->path);
}

static bool sort_items(struct set_finder *work) {
    if (work->by_path.data)
        return true;
    if (!buffer_reserve(&work->by_path, (work->dataset->count + 1) * sizeof(uint32_t), work->error))
        return false;
    for (uint32_t item = 0; item < work->dataset->count; item++)
        ((uint32_t *)work->by_path.data)[item] = item;
    os_sort(work->by_path.data, work->dataset->count, sizeof(uint32_t), compare_items, work->dataset);
    return true;
}

static struct scope items_below(const struct set_finder *work, const char *path, size_t length) {
    const struct dataset *dataset = work->dataset;
    const uint32_t *items = (const uint32_t *)work->by_path.data;
    size_t first = 0, count = 0;
    for (size_t end = dataset->count; first < end;) {
        const size_t middle = first + (end - first) / 2;
        if (strncmp(dataset_input(dataset, items[middle])->path, path, length) < 0)
            first = middle + 1;
        else
            end = middle;
    }
    while (first + count < dataset->count &&
           !strncmp(dataset_input(dataset, items[first + count])->path, path, length))
        count++;
    return (struct scope){dataset, items + first, count};
}

static int64_t find_doubtful(const struct catalog *catalog, const struct scope *scope) {
    for (size_t place = 0; place < scope->count; place++)
        if (catalog->matches.entries[place] < MATCH_NONE)
            return (int64_t)item_in(scope, place);
    return -1;
}

/* Splits often number their images alike, and then each file is for the split that it is named after. */
static bool narrow_to_split(struct set_finder *work, const char *path, size_t length, struct scope *scope) {
    const enum split split = split_of_name(bytes_of_text(path + length), false);
    work->of_split.size = 0;
    for (size_t place = 0; split && place < scope->count; place++)
        if (split_of_name(folder_bytes(dataset_input(work->dataset, scope->items[place])->path + length),
                          false) == split &&
            !buffer_append(&work->of_split, &scope->items[place], sizeof *scope->items, work->error))
            return false;
    if (work->of_split.size)
        *scope = (struct scope){work->dataset, (const uint32_t *)work->of_split.data,
                                work->of_split.size / sizeof *scope->items};
    return true;
}

/* Its images are looked for below its own folder, and then below each one above that. */
static bool pair_catalog(struct set_finder *work, struct set_file *file) {
    const char *path = file->file->path;
    struct catalog *catalog = file->catalog;
    for (size_t length = folder_bytes(path).size;;
         length = folder_bytes(path_of("%.*s", (int)length - 1, path).text).size) {
        struct scope scope = items_below(work, path, length);
        if (!match(catalog, &scope, work->error) ||
            (find_doubtful(catalog, &scope) >= 0 &&
             !(narrow_to_split(work, path, length, &scope) && match(catalog, &scope, work->error))))
            return false;
        const int64_t doubtful = find_doubtful(catalog, &scope);
        if (doubtful >= 0)
            return fail(
                work->error, SAMEPIX_BAD_REQUEST,
                "%.150s: the name of %.150s fits several of its images or of the inputs; give its own "
                "folder of images as the input, and name it with --annotations",
                path, dataset_describe(work->dataset, (size_t)doubtful).text);
        if (matches_any(&catalog->matches, scope.count))
            return add_sides(work->dataset, file, &scope, work->error);
        if (!length || scope.count == work->dataset->count)
            return true;
    }
}

static bool read_typed(struct set_finder *work, struct set_file *file) {
    struct buffer text = {0};
    const char *path = file->file->path;
    bool done = file_reader_read(&work->looker.reader, file->file, SIZE_MAX, &text, work->error) ||
                fail_in(work->error, path);
    if (done && file->type->scope == SCOPE_IMAGES) {
        done = open_catalog(file, path, &text, work->error) && sort_items(work) && pair_catalog(work, file);
    } else if (done &&
               (done = (file->described = malloc(sizeof *file->described)) || fail_memory(work->error))) {
        *file->described = *work->options;
        work->files->has_descriptions = true;
        done = annotation_describe(file->type, bytes_of_buffer(&text), file->described, work->error) ||
               fail_in(work->error, path);
    }
    buffer_free(&text);
    return done;
}

static bool describes_a_set(const struct input *file) {
    static const char *const extensions[] = {".txt",  ".md",  ".rst",  ".json", ".jsonl", ".csv",   ".tsv",
                                             ".yaml", ".yml", ".xml",  ".toml", ".names", ".pbtxt", ".data",
                                             ".cff",  ".bib", ".list", ".lst",  NULL};
    const char *name = base_name(file->path);
    return file->is_loose || (!file->is_claimed && !file->unread && !is_left_behind(file, false) &&
                              (file->member || file_size(file->path) >= 0) &&
                              (has_extension_among(name, extensions) || annotation_name_fits(name) ||
                               !strncasecmp(name, "readme", 6) || !strncasecmp(name, "licen", 5) ||
                               !strcasecmp(name, "copying")));
}

/* In the order in which they are read fastest. */
static bool list_candidates(struct inputs *inputs, struct buffer *candidates, samepix_error *error) {
    for (size_t index = 0; index < inputs->count + inputs->other_count; index++) {
        struct input *file =
            index < inputs->count ? &inputs->at[index] : &inputs->others[index - inputs->count];
        if ((index >= inputs->count || file->is_loose) && describes_a_set(file) &&
            !buffer_append(candidates, &file, sizeof(struct input *), error))
            return false;
    }
    if (candidates->size)
        qsort(candidates->data, candidates->size / sizeof(struct input *), sizeof(struct input *),
              compare_by_place);
    return true;
}

bool set_files_recognise(struct set_files *files, struct dataset *dataset,
                         const struct annotation_options *options, samepix_error *error) {
    struct set_finder work = {files, dataset, options, .error = error};
    struct buffer candidates = {0};
    bool done = list_candidates(&dataset->inputs, &candidates, error);
    for (size_t index = 0; done && index < candidates.size / sizeof(struct input *); index++) {
        struct input *input = ((struct input **)candidates.data)[index];
        struct set_file file = {input};
        done = look_for_annotations(&work.looker, input, &file.type, error);
        file.type = file.type && file.type->is_incidental ? NULL : file.type;
        input->is_claimed = true;
        done = done && add_file(files, file, error) &&
               (!file.type || file.type->scope == SCOPE_IMAGE || file.type->way_ahead ||
                read_typed(&work, &files->at[files->count - 1]));
    }
    looker_free(&work.looker);
    buffer_free(&work.by_path);
    buffer_free(&work.of_split);
    buffer_free(&candidates);
    return done;
}

bool set_files_add_notes(struct set_files *files, struct inputs *folder, samepix_error *error) {
    struct looker looker = {0};
    struct buffer candidates = {0};
    bool done = list_candidates(folder, &candidates, error);
    for (size_t index = 0; done && index < candidates.size / sizeof(struct input *); index++) {
        struct input *input = ((struct input **)candidates.data)[index];
        const struct annotation_type *type;
        done = look_for_annotations(&looker, input, &type, error);
        input->is_claimed = done && !type && (looker.bytes.size || !annotation_name_fits(input->path));
        done = done && (!input->is_claimed ||
                        add_file(files, (struct set_file){input, .is_of_annotations = true}, error));
    }
    looker_free(&looker);
    buffer_free(&candidates);
    return done;
}

int64_t set_files_count_plain(const struct set_files *files) {
    int64_t count = 0;
    for (size_t index = 0; index < files->count; index++)
        count += !files->at[index].catalog && !files->at[index].is_of_annotations;
    return count;
}

void set_files_free(struct set_files *files) {
    for (size_t index = 0; index < files->count; index++) {
        close_catalog(&files->at[index]);
        free(files->at[index].described);
    }
    buffer_free(&files->storage);
}

/* The description nearest to the image counts. */
const struct annotation_options *set_files_options(const struct set_files *files, const char *path,
                                                   const struct annotation_options *given) {
    size_t most = 0;
    for (const struct set_file *file = files->at; files->has_descriptions && file < files->at + files->count;
         file++) {
        size_t shared = 0;
        if (!file->described || !file->described->is_described)
            continue;
        while (path[shared] && path[shared] == file->file->path[shared])
            shared++;
        shared = folder_bytes(path_of("%.*s", (int)shared, path).text).size + 1;
        given = shared > most ? file->described : given;
        most = MAX(most, shared);
    }
    return given;
}
