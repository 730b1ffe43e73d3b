#include "dataset/run/set_files.h"

#include <unistd.h>

#include "dataset/run/leftovers.h"

#define KEEPS_ITS_NAME INT64_MAX
enum { BARE_NAME = 1 };

/* Where the paths in a description lead. */
struct links {
    const struct job *job;
    struct hash_map names;    /* of the inputs and their folders, from the root; each with its sample */
    struct path root, folder; /* of the file in hand; both absolute */
};

void set_files_withdraw(const struct job *job) {
    const struct set_files *files = &job->pairing.set_files;
    for (size_t index = 0; index < files->count; index++) {
        const struct path path = set_file_path(job, &files->at[index]);
        struct stat status;
        if (files->at[index].catalog && !lstat(path.text, &status) && S_ISREG(status.st_mode))
            unlink(path.text);
    }
}

static bool add_name(struct links *links, const char *given, int64_t value, samepix_error *error) {
    const struct path name = confined_name(given);
    bool done = hash_map_set(&links->names, hash_text(name.text, 0), value, error);
    for (const char *slash = name.text; done && (slash = strchr(slash, '/')); slash++)
        done = hash_map_set(&links->names, hash_bytes(name.text, (size_t)(slash - name.text), 0),
                            KEEPS_ITS_NAME, error);
    return done;
}

static bool find_names(struct links *links, samepix_error *error) {
    const struct dataset *dataset = &links->job->dataset;
    const struct set_files *files = &links->job->pairing.set_files;
    size_t count;
    bool done = add_name(links, "", KEEPS_ITS_NAME, error);
    for (const struct side_file *side = dataset_all_sides(dataset, &count); done && count--; side++)
        done = !side->file || side->is_named || add_name(links, side->file->name, KEEPS_ITS_NAME, error);
    for (size_t index = 0; done && index < files->count; index++)
        done = !files->at[index].file || add_name(links, files->at[index].file->name, KEEPS_ITS_NAME, error);
    for (size_t index = 0; done && index < dataset->count; index++)
        done = add_name(links, dataset_mirrored_name(dataset, index).text, (int64_t)index, error) &&
               hash_map_set(&links->names,
                            hash_text(base_name(dataset_mirrored_name(dataset, index).text), BARE_NAME),
                            (int64_t)index, error);
    return done;
}

static enum link_fate follow(void *context, const char *path, struct path *moved) {
    const struct links *links = context;
    const struct job *job = links->job;
    struct path target = normal_path(*path == '/' ? path : path_of("%s/%s", links->folder.text, path).text);
    if (*path == '/' && !lies_within(target.text, links->root.text))
        target = absolute_path(target.text);
    if (!lies_within(target.text, links->root.text))
        return LINK_UNKNOWN;
    const int64_t found =
        hash_map_get(&links->names, hash_text(confined_name(target.text + strlen(links->root.text)).text, 0));
    const size_t index = (size_t)found;
    if (found < 0)
        return LINK_UNKNOWN;
    if (found != KEEPS_ITS_NAME && index >= job->first && index < job->end &&
        !job->dataset.items[index].has_output)
        return LINK_LEFT_OUT;
    if (found != KEEPS_ITS_NAME)
        target = path_of("%s/%s", links->root.text, output_path(job, index).text + strlen(job->prefix.text));
    *moved = path_from(links->folder.text, target.text);
    return LINK_KEPT;
}

static bool find_bare(void *context, const char *name, struct path *renamed) {
    const struct links *links = context;
    const int64_t found = hash_map_get(&links->names, hash_text(name, BARE_NAME));
    if (found >= 0)
        *renamed = path_of("%s", base_name(output_path(links->job, (size_t)found).text));
    return found >= 0;
}

static bool relink(struct links *links, const struct set_file *file, struct bytes content,
                   struct buffer *output, samepix_error *error) {
    const struct input *input = file->file;
    links->root = absolute_path(path_of("%.*s.", (int)(input->name - input->path), input->path).text);
    links->folder = normal_path(folder_of(path_of("%s/%s", links->root.text, input->name).text).text);
    return (links->names.count || find_names(links, error)) &&
           annotation_relink(file->type, content, &(struct relocation){links, follow, find_bare}, output,
                             error);
}

static bool publish(const struct job *job, const char *path, samepix_error *error) {
    journal_touch(&job->journal);
    return partial_publish(path, error);
}

static bool copy(struct links *links, const struct set_file *file, const char *path, samepix_error *error) {
    const struct input *input = file->file;
    const bool has_links = file->type && file->type->scope == SCOPE_DATASET && !file->is_of_annotations;
    if (!has_links && !input->member)
        return files_are_equal(input->path, path) ||
               (partial_copy(path, input->path, error) && publish(links->job, path, error));
    struct file_reader reader = {0};
    struct buffer old = {0}, new = {0};
    const bool done = ((file_reader_read(&reader, input, SIZE_MAX, &old, error) &&
                        (!has_links || relink(links, file, bytes_of_buffer(&old), &new, error))) ||
                       fail_in(error, input->path)) &&
                      partial_write(path, bytes_of_buffer(has_links ? &new : &old), error) &&
                      publish(links->job, path, error);
    file_reader_close(&reader);
    buffer_free(&old);
    buffer_free(&new);
    return done;
}

bool set_files_write(struct job *job, samepix_error *error) {
    const struct set_files *files = &job->pairing.set_files;
    const bool has_failed = !job->totals.shown.done && job->totals.shown.skipped;
    struct links links = {job};
    bool done = catalogs_find_samples(job, error);
    for (size_t index = 0; done && index < files->count; index++) {
        const struct set_file *file = &files->at[index];
        const struct path path = set_file_path(job, file);
        if (!*path.text || (has_failed && file_size(path.text) >= 0))
            continue;
        leftovers_renew(job, name_in_state(job, path.text).text, NULL);
        done = file->file && !file->catalog ? copy(&links, file, path.text, error)
                                            : catalog_write(job, file->catalog, path.text, error);
    }
    hash_map_free(&links.names);
    return done;
}
