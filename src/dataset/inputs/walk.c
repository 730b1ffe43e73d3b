#include "dataset/inputs/walk.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>

#include "base/io/output_file.h"

struct walker {
    struct finder *finder;
    struct hash_map visited; /* the inodes of folders */
    struct buffer links;     /* a char * for each that leads to a folder, and waits its turn */
};

static bool add_member(struct finder *finder, struct shard *archive, const struct entry *entry,
                       const char *path) {
    const bool is_folder = entry->kind == ENTRY_FOLDER;
    struct input input = {.format = entry->format, .shard = archive, .member = entry};
    if (entry->kind == ENTRY_FILE)
        return finder_add_input(finder, path, input);
    input.unread = contents_text(&archive->contents, entry->text);
    const size_t length = is_folder ? strlen(path) : (size_t)(base_name(path) - path);
    return classes_note_folder(finder, (struct bytes){(const uint8_t *)path, length}) &&
           (is_folder || finder_add_other(finder, path, input));
}

/* `root` is the folder that the archive stands for. */
static bool add_members(struct finder *finder, struct shard *archive, const char *root) {
    size_t count;
    struct buffer path = {0};
    bool done = true;
    for (const struct entry *entry = contents_entries(&archive->contents, &count); done && count--; entry++) {
        path.size = 0;
        done = !entry->name ||
               (buffer_printf(&path, finder->error, "%s/%s", root, member_name(archive, entry)) &&
                add_member(finder, archive, entry, (const char *)path.data));
    }
    buffer_free(&path);
    return done;
}

/* An archive that lies beside a folder of its name keeps its extension, so that the two do not clash. */
static struct path folder_for(const struct shard *archive, bool is_among_files) {
    const char *path = is_standard_stream(archive->path) ? "stdin" : archive->path;
    const struct path stem = path_of("%.*s", (int)stem_length(path), path);
    return is_among_files && is_folder(stem.text) ? path_of("%s", path) : stem;
}

bool walk_archive(struct finder *finder, struct shard *archive, bool keeps_name) {
    const struct path root = folder_for(archive, false);
    const size_t length = strlen(root.text) + 1;
    finder_begin_root(finder, keeps_name ? (size_t)(base_name(root.text) - root.text) : length, length);
    return add_members(finder, archive, root.text) && classes_end_walk(finder);
}

/* The shards that the walk has met are listed all at once. Only that shows which of them are folders. */
static bool add_containers(struct finder *finder, const struct shard *before) {
    bool done = listing_list(&finder->listing, &finder->inputs->shelf, finder->error);
    for (struct shard *shard = finder->inputs->shelf.first; done && shard != before; shard = shard->next) {
        if (shard->kind.container == &array_container)
            continue;
        const bool is_archive = finder_is_archive(finder, shard);
        done =
            (!(is_archive || is_folder(folder_for(shard, false).text)) || drop_if_unpacked(finder, shard)) &&
            (shard->is_left_out || (is_archive ? add_members(finder, shard, folder_for(shard, true).text)
                                               : finder_add_file(finder, shard->path, shard->kind, shard)));
    }
    return done;
}

static bool visit_file(struct finder *finder, const char *path, bool may_be_folder) {
    int cause;
    struct file_kind kind = kind_of_file(path, &cause);
    /* img2dataset's table only repeats what its samples say of themselves. */
    if (kind.container == &parquet_container &&
        file_size(path_of("%.*s_stats.json", (int)(extension_of(path) - path), path).text) >= 0)
        kind = (struct file_kind){0};
    if (kind.container == &parquet_container && !finder->request->shards.parquet)
        kind = (struct file_kind){.unread = PARQUET_TABLE};
    if (cause && !is_lasting_fault(cause)) {
        errno = cause;
        return fail_file(finder->error, path, kind.fault ? "cannot read" : "cannot open");
    }
    /* A zip file that happens to lie among the classes must not shift their numbers. */
    if (kind.container && finder->request->with_classes && !strchr(path + finder->root_length, '/') &&
        finder->request->shards.archive != ARCHIVE_FILES)
        return finder_add_other(finder, path,
                                (struct input){.unread = "an archive or a shard", .lacks_class = true});
    if (kind.container && finder->request->opens_shards)
        return shelf_add_file(&finder->inputs->shelf, path, kind, finder->error);
    if (kind.format || kind.container || is_image_extension(extension_of(path)) || may_be_folder)
        return finder_add_file(finder, path, kind, NULL);
    const char *unread = kind.unread       ? kind.unread
                         : cause == ENOENT ? "a link that leads nowhere"
                         : cause == EACCES ? "a file that cannot be opened"
                                           : NULL;
    return finder_add_other(finder, path, (struct input){.unread = unread});
}

static bool is_excluded(const struct finder *finder, const struct stat *folder, const char *name) {
    return finder->request->excludes && finder->request->excludes(finder->request->context, folder, name);
}

static bool walk(struct walker *walker, const char *path, const struct stat *folder);

static bool visit_folder(struct walker *walker, const char *path, const struct stat *folder) {
    const char *name = base_name(path);
    if (!strncmp(name, TEMPORARY_PREFIX, strlen(TEMPORARY_PREFIX)) ||
        is_excluded(walker->finder, folder, NULL) || hash_map_get(&walker->visited, hash_inode(folder)) >= 0)
        return true;
    return classes_note_folder(walker->finder, bytes_of_text(path)) && walk(walker, path, folder);
}

static bool defer_link(struct walker *walker, const char *path) {
    char *copy = strdup(path);
    if (copy && buffer_append(&walker->links, &copy, sizeof copy, walker->finder->error))
        return true;
    free(copy);
    return fail_memory(walker->finder->error);
}

/* Ultralytics pickles its index of a dataset into a .npy file of that name. */
static bool is_cache(const char *name) {
    return !strcmp(extension_of(name), ".cache");
}

static bool visit(struct walker *walker, const char *path, unsigned char type, const struct stat *folder) {
    struct finder *finder = walker->finder;
    const char *name = base_name(path);
    struct stat status, own;
    const bool exists = type != DT_REG && !stat(path, &status);
    if (exists && S_ISDIR(status.st_mode))
        return type == DT_LNK || (type == DT_UNKNOWN && !lstat(path, &own) && S_ISLNK(own.st_mode))
                   ? defer_link(walker, path)
                   : visit_folder(walker, path, &status);
    if (is_excluded(finder, folder, name))
        return true;
    const bool is_special = exists && !S_ISREG(status.st_mode);
    return is_plainly_no_image(name) || is_special || is_cache(name)
               ? finder_add_other(finder, path, (struct input){.is_special = is_special})
               : visit_file(finder, path, type == DT_DIR);
}

static bool walk(struct walker *walker, const char *path, const struct stat *folder) {
    struct finder *finder = walker->finder;
    if (!hash_map_set(&walker->visited, hash_inode(folder), 0, finder->error))
        return false;
    DIR *stream = opendir(*path ? path : "/");
    if (!stream)
        return strlen(path) >= finder->root_length && errno == EACCES
                   ? finder_add_input(finder, path, (struct input){.is_closed_folder = true})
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
        if (!strcmp(entry->d_name, ".") || !strcmp(entry->d_name, ".."))
            continue;
        child.size = 0;
        done = buffer_printf(&child, finder->error, "%s/%s", path, entry->d_name) &&
               visit(walker, (const char *)child.data, entry->d_type, folder);
    }
    buffer_free(&child);
    closedir(stream);
    return done;
}

static bool leads_back_up(const char *link) {
    char target[PATH_MAX], folder[PATH_MAX];
    return realpath(link, target) && realpath(folder_of(link).text, folder) && lies_within(folder, target);
}

static bool follow_link(struct walker *walker, const char *path) {
    struct stat status;
    if (stat(path, &status))
        return fail_errno(walker->finder->error, path);
    if (hash_map_get(&walker->visited, hash_inode(&status)) < 0)
        return visit_folder(walker, path, &status);
    return leads_back_up(path) ||
           finder_remark(walker->finder, path, "it leads to a folder that is read under another name");
}

/* Each real folder is walked once: under its own name if it has one there, and else under the first link's.
 */
static bool follow_links(struct walker *walker, bool done) {
    while (walker->links.size) {
        struct buffer round = walker->links;
        char **paths = (char **)round.data;
        const size_t count = round.size / sizeof *paths;
        walker->links = (struct buffer){0};
        qsort(paths, count, sizeof *paths, compare_texts);
        for (size_t index = 0; index < count; free(paths[index++]))
            done = done && follow_link(walker, paths[index]);
        buffer_free(&round);
    }
    return done;
}

bool walk_folder(struct finder *finder, const char *operand, bool keeps_name) {
    struct walker walker = {finder};
    const struct shard *before = finder->inputs->shelf.first;
    struct stat status;
    if (stat(operand, &status))
        return fail_errno(finder->error, operand);
    size_t length = strlen(operand);
    while (length && operand[length - 1] == '/')
        length--;
    const struct path path = path_of("%.*s", (int)length, operand);
    finder_begin_root(finder, keeps_name ? (size_t)(base_name(path.text) - path.text) : length + 1,
                      length + 1);
    const bool done = follow_links(&walker, walk(&walker, path.text, &status));
    hash_map_free(&walker.visited);
    buffer_free(&walker.links);
    return done && add_containers(finder, before) && drop_own_outputs(finder, operand) &&
           classes_end_walk(finder);
}
