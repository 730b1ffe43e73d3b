/* Images that a walk meets twice: in an archive and unpacked, or beside what samepix has made of them. */
#include <dirent.h>
#include <stdlib.h>

#include "dataset/inputs/dataset.h"
#include "dataset/inputs/finder.h"
#include "dataset/resume/journal.h"

enum descent { OF_OTHER_INPUTS, OF_THIS_ROOT, OF_UNKNOWN_INPUTS };

static bool is_state(const char *path) {
    return !strncmp(base_name(path), TEMPORARY_PREFIX, strlen(TEMPORARY_PREFIX)) &&
           !strcmp(extension_of(path), ".state");
}

static bool is_tree_state(const char *path) {
    return !strncmp(base_name(path), TEMPORARY_PREFIX "tree.", strlen(TEMPORARY_PREFIX "tree."));
}

static enum descent descent_of(const char *state, const char *root) {
    json_t *header = journal_read_header(state), *origin;
    const json_t *origins = json_object_get(header, JOURNAL_INPUTS);
    enum descent descent = header && !origins ? OF_UNKNOWN_INPUTS : OF_OTHER_INPUTS;
    char real[PATH_MAX];
    size_t index;
    json_array_foreach (origins, index, origin)
        if (realpath(path_of("%s/%s", folder_of(state).text, json_get_path(origin, "path").text).text,
                     real) &&
            lies_within(real, absolute_path(root).text))
            descent = OF_THIS_ROOT;
    json_decref(header);
    return descent;
}

bool holds_outputs_of(const char *folder, const char *root) {
    DIR *stream = opendir(folder);
    bool holds = false;
    for (const struct dirent *entry; stream && !holds && (entry = readdir(stream));)
        holds = is_state(entry->d_name) &&
                descent_of(path_of("%s/%s", folder, entry->d_name).text, root) != OF_OTHER_INPUTS;
    if (stream)
        closedir(stream);
    return holds;
}

/* The paths of files, and of trees with their slashes. */
struct written {
    struct hash_map paths;
    const char *state;
};

static bool add_written(void *context, const struct owned_file *file, samepix_error *error) {
    struct written *written = context;
    const int folder = (int)(base_name(written->state) - written->state);
    return hash_map_set(&written->paths,
                        hash_text(path_of("%.*s%s", folder, written->state, file->name).text, 0), 0, error);
}

static bool is_written(const struct hash_map *paths, const char *path) {
    for (const char *slash = path; (slash = strchr(slash, '/')); slash++)
        if (hash_map_get(paths, hash_bytes(path, (size_t)(slash + 1 - path), 0)) >= 0)
            return true;
    return hash_map_get(paths, hash_text(path, 0)) >= 0;
}

static bool leave_out_if_written(void *context, const struct input *input) {
    const bool is_left_out = is_written(context, input_file(input));
    if (is_left_out && input->shard)
        input->shard->is_left_out = true;
    return is_left_out;
}

static bool add_folder(struct hash_map *paths, const char *state, samepix_error *error) {
    return hash_map_set(paths, hash_bytes(state, (size_t)(base_name(state) - state), 0), 0, error);
}

/* The state of 1.0 and 1.1 does not say what was read. Folders that are all such outputs are meant as inputs.
 */
static bool check_unmixed(const struct finder *finder, const struct hash_map *folders, const char *state) {
    for (size_t index = finder->first_input; state && index < finder->inputs->count; index++)
        if (!is_written(folders, finder->inputs->at[index].path))
            return fail(finder->error, SAMEPIX_BAD_REQUEST,
                        "%.200s: samepix wrote what lies there, perhaps from the images around it; name the "
                        "folders to read, or remove this file if those are inputs too",
                        state);
    return true;
}

bool drop_own_outputs(struct finder *finder, const char *root) {
    struct written written = {0};
    struct hash_map unknown = {0};
    struct path doubtful = {""};
    bool done = true;
    for (size_t index = finder->first_other; done && index < finder->inputs->other_count; index++) {
        const char *state = written.state = finder->inputs->others[index].path;
        const bool is_in_root = !strchr(state + finder->root_length, '/');
        if (!is_state(state) || finder->inputs->others[index].member || (is_in_root && is_tree_state(state)))
            continue;
        const enum descent descent = descent_of(state, root);
        if (descent == OF_THIS_ROOT) {
            done = is_tree_state(state) ? add_folder(&written.paths, state, finder->error)
                                        : journal_each_file_at(state, add_written, &written, finder->error);
        } else if (descent == OF_UNKNOWN_INPUTS && !is_in_root) {
            doubtful = path_of("%s", state);
            done = add_folder(&unknown, state, finder->error);
        }
    }
    const size_t before = finder->inputs->count;
    if (done && written.paths.count)
        finder_drop(finder, leave_out_if_written, &written.paths);
    done = done && check_unmixed(finder, &unknown, *doubtful.text ? doubtful.text : NULL) &&
           (finder->inputs->count == before ||
            finder_remark(finder, root, "what samepix has made from it lies in it too, and is not read"));
    hash_map_free(&written.paths);
    hash_map_free(&unknown);
    return done;
}

/* An archive unpacks into a folder of its name, or beside itself. */
static struct path unpacked_path(const struct shard *archive, const struct entry *entry, bool is_in_folder) {
    const char *path = archive->path;
    const int length = (int)(is_in_folder ? stem_length(path) : (size_t)(base_name(path) - path));
    return path_of("%.*s%s%s", length, path, is_in_folder ? "/" : "", member_name(archive, entry));
}

static bool is_unpacked_at(const struct shard *archive, const struct entry *entry, const char *path) {
    struct file_reader reader = {0};
    struct buffer packed = {0}, file = {0};
    samepix_error unread;
    const bool is_same = file_size(path) > 0 && read_whole_file(path, &file, &unread) &&
                         file_reader_load(&reader, archive, entry, &packed, &unread) && packed.size &&
                         memmem(packed.data, packed.size, file.data, file.size);
    file_reader_close(&reader);
    buffer_free(&packed);
    buffer_free(&file);
    return is_same;
}

bool drop_if_unpacked(struct finder *finder, struct shard *archive) {
    size_t count;
    const struct entry *entries = contents_entries(&archive->contents, &count);
    for (int is_in_folder = 0; is_in_folder < 2 && !archive->is_left_out; is_in_folder++) {
        const struct entry *found = NULL, *missing = NULL;
        for (const struct entry *entry = entries; count && entry < entries + count && !(found && missing);
             entry++) {
            if (!entry_is_sample(entry) || !entry->name)
                continue;
            const bool is_there = file_size(unpacked_path(archive, entry, is_in_folder).text) >= 0;
            found = !found && is_there ? entry : found;
            missing = is_there ? missing : entry;
        }
        if (!found || !is_unpacked_at(archive, found, unpacked_path(archive, found, is_in_folder).text))
            continue;
        if (missing)
            return fail(
                finder->error, SAMEPIX_BAD_REQUEST,
                "%.150s: some of its images lie unpacked beside it, such as %.150s, and would be read "
                "twice; name the archive or the folder",
                archive->path, unpacked_path(archive, found, is_in_folder).text);
        archive->is_left_out = true;
    }
    return !archive->is_left_out ||
           finder_remark(finder, archive->path, "its unpacked copy lies beside it, and only that is read");
}
