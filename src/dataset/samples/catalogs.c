#include "dataset/samples/catalogs.h"

#include <stdlib.h>
#include <strings.h>

#include "dataset/samples/layout.h"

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

static struct entry_names entries_of(const struct catalog *catalog) {
    return (struct entry_names){annotation_set_count(catalog->set), catalog->set, name_entry,
                                .may_differ_in_folders = true, .is_exclusive = true};
}

static bool add_sides(struct dataset *dataset, const struct set_file *file, const struct scope *scope,
                      samepix_error *error) {
    struct catalog *catalog = file->catalog;
    for (size_t place = 0; place < scope->count; place++) {
        const int64_t entry = catalog->matches.entries[place];
        const size_t item = scope_item(scope, place);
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
    if (!open_catalog(file, path, text, error))
        return false;
    const struct entry_names entries = entries_of(file->catalog);
    return scope_match(&all, &entries, &file->catalog->matches, error) &&
           add_sides(dataset, file, &all, error);
}

struct set_finder {
    struct set_files *files;
    struct dataset *dataset;
    const struct annotation_options *options;
    bool keeps_rows;
    struct looker looker;
    struct scope_finder scopes;
    samepix_error *error;
};

static bool pair_catalog(struct set_finder *work, struct set_file *file) {
    const char *path = file->file->path;
    struct catalog *catalog = file->catalog;
    const struct entry_names entries = entries_of(catalog);
    struct scope scope;
    if (!scope_find(&work->scopes, path, &entries, &scope, &catalog->matches, work->error))
        return false;
    const int64_t doubtful = scope_find_doubtful(&scope, &catalog->matches);
    return doubtful < 0 ? add_sides(work->dataset, file, &scope, work->error)
                        : fail(work->error, SAMEPIX_BAD_REQUEST,
                               "%.150s: the name of %.150s fits several of its images or of the inputs; give "
                               "its own folder of images as the input, and name it with --annotations",
                               path, dataset_describe(work->dataset, (size_t)doubtful).text);
}

static bool read_typed(struct set_finder *work, struct set_file *file) {
    struct buffer text = {0};
    const char *path = file->file->path;
    bool done = file_reader_read(&work->looker.reader, file->file, SIZE_MAX, &text, work->error) ||
                fail_in(work->error, path);
    if (done && file->type->scope == SCOPE_IMAGES) {
        done = !(work->keeps_rows || annotation_holds_shapes(file->type, bytes_of_buffer(&text))) ||
               (open_catalog(file, path, &text, work->error) && pair_catalog(work, file));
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

bool set_files_list(struct inputs *inputs, struct buffer *candidates, samepix_error *error) {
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
                         const struct annotation_options *options, bool keeps_rows, samepix_error *error) {
    struct set_finder work = {files, dataset, options, keeps_rows, .scopes = {dataset}, error};
    struct buffer candidates = {0};
    bool done = set_files_list(&dataset->inputs, &candidates, error);
    for (size_t index = 0; done && index < candidates.size / sizeof(struct input *); index++) {
        struct input *input = ((struct input **)candidates.data)[index];
        struct set_file file = {input};
        done = look_for_annotations(&work.looker, input, &file.type, error);
        file.type =
            file.type && file.type->is_incidental && file.type->scope == SCOPE_IMAGE ? NULL : file.type;
        input->is_claimed = true;
        done = done && add_file(files, file, error) &&
               (!file.type || file.type->scope == SCOPE_IMAGE || file.type->way_ahead ||
                read_typed(&work, &files->at[files->count - 1]));
    }
    looker_free(&work.looker);
    scope_finder_free(&work.scopes);
    buffer_free(&candidates);
    return done;
}

bool set_files_add_notes(struct set_files *files, struct inputs *folder, samepix_error *error) {
    struct looker looker = {0};
    struct buffer candidates = {0};
    bool done = set_files_list(folder, &candidates, error);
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
