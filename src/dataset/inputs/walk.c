#include "dataset/inputs/walk.h"

#include <dirent.h>
#include <errno.h>

#include "base/io/output_file.h"

/* The folders that lead to the one being read. A link back to one of them would never end. */
struct ancestor {
    struct stat status;
    const struct ancestor *parent;
};

static bool lacks_class(const struct finder *finder, const char *path) {
    return finder->request->with_classes && !strchr(path + finder->root_length, '/');
}

/* Less any "./" and "/" before it. */
static const char *member_name(const struct shard *archive, const struct entry *entry) {
    const char *name = contents_text(&archive->contents, entry->name);
    while (*name == '/' || (*name == '.' && (name[1] == '/' || !name[1])))
        name++;
    return name;
}

static bool add_member(struct finder *finder, struct shard *archive, const struct entry *entry,
                       const char *path) {
    const bool is_inside = strlen(path) > finder->root_length, is_image = entry->kind == ENTRY_FILE;
    const bool is_classless = !is_inside || lacks_class(finder, path);
    if (is_inside && (!is_classless || entry->kind == ENTRY_FOLDER) &&
        !finder_add_class(finder, first_component(path + finder->root_length), !is_image))
        return false;
    struct input input = {.format = entry->format, .shard = archive, .member = entry};
    if (is_image && !is_classless)
        return finder_add_input(finder, path, input);
    input.lacks_class = is_image;
    input.unread = is_image ? "an image" : contents_text(&archive->contents, entry->text);
    return entry->kind == ENTRY_FOLDER || finder_add_other(finder, path, input);
}

/* `root` is the folder that the archive stands for. Members outside `only`, if that is not empty, have no
 * class. */
static bool add_members(struct finder *finder, struct shard *archive, const char *root, struct bytes only) {
    size_t count;
    const struct entry *entries = contents_entries(&archive->contents, &count);
    struct buffer path = {0};
    bool done = true;
    for (const struct entry *entry = entries; done && count--; entry++) {
        if (!entry->name)
            continue;
        const char *name = member_name(archive, entry);
        const struct input stray = {.shard = archive, .member = entry};
        path.size = 0;
        done = buffer_printf(&path, finder->error, "%s/%s", root, name);
        if (done && (!only.size || bytes_equal(first_component(name), only)))
            done = add_member(finder, archive, entry, (const char *)path.data);
        else if (done && entry->kind != ENTRY_FOLDER)
            done = finder_add_other(finder, (const char *)path.data, stray);
    }
    buffer_free(&path);
    return done;
}

/* An archive that lies beside its unpacked self keeps its extension, so that the two do not clash. */
static struct path folder_for(const struct shard *archive, bool is_among_files) {
    const char *path = is_standard_stream(archive->path) ? "stdin" : archive->path;
    const struct path stem = path_of("%.*s", (int)stem_length(path), path);
    return is_among_files && is_folder(stem.text) ? path_of("%s", path) : stem;
}

static bool visit_archive(struct finder *finder, const char *path, struct file_kind kind) {
    struct shard *archive = shelf_add_file(&finder->inputs->shelf, path, kind, finder->error);
    if (!archive || !listing_list(&finder->listing, archive, finder->error))
        return false;
    const struct path root = folder_for(archive, true);
    archive->may_be_unpacked = strlen(root.text) > stem_length(path);
    return add_members(finder, archive, root.text, (struct bytes){0});
}

/* `tar -cf train.tar train` puts the classes in one folder, which cannot be meant as the only class. */
static struct bytes folder_of_classes(const struct shard *archive) {
    size_t count;
    const struct entry *entries = contents_entries(&archive->contents, &count);
    struct bytes top = {0};
    for (const struct entry *entry = entries; count--; entry++) {
        if (entry->kind != ENTRY_FILE && !(entry->kind == ENTRY_LEFTOVER && entry->text))
            continue;
        const char *name = member_name(archive, entry), *slash = strchr(name, '/');
        if (!slash || (entry->kind == ENTRY_FILE && !strchr(slash + 1, '/')) ||
            (top.size && !bytes_equal(top, first_component(name))))
            return (struct bytes){0};
        top = first_component(name);
    }
    return top;
}

bool walk_archive(struct finder *finder, struct shard *archive, bool keeps_name) {
    if (!listing_list(&finder->listing, archive, finder->error))
        return false;
    const struct path root = folder_for(archive, false);
    const struct bytes top = finder->request->with_classes ? folder_of_classes(archive) : (struct bytes){0};
    const size_t first = finder->inputs->count;
    finder->name_start = keeps_name ? (size_t)(base_name(root.text) - root.text) : strlen(root.text) + 1;
    finder->root_length = strlen(root.text) + 1 + (top.size ? top.size + 1 : 0);
    return add_members(finder, archive, root.text, top) && finder_end_folder(finder, first);
}

static bool is_excluded(const struct finder *finder, const struct stat *folder, const char *name) {
    return finder->request->excludes && finder->request->excludes(finder->request->context, folder, name);
}

static bool walk(struct finder *finder, const char *path, const struct ancestor *folder);

static bool visit_folder(struct finder *finder, const char *path, const struct ancestor *folder) {
    for (const struct ancestor *above = folder->parent; above; above = above->parent)
        if (is_same_inode(&above->status, &folder->status))
            return true;
    const char *name = base_name(path);
    if (has_magic((const uint8_t *)name, strlen(name), 0, TEMPORARY_PREFIX) ||
        is_excluded(finder, &folder->status, NULL))
        return true;
    const size_t before = finder->inputs->count;
    const bool is_top = folder->parent && !folder->parent->parent;
    return walk(finder, path, folder) &&
           (!is_top || finder_add_class(finder, bytes_of_text(name), finder->inputs->count == before));
}

static bool visit_file(struct finder *finder, const char *path, bool may_be_folder) {
    int cause;
    const struct file_kind kind = kind_of_file(path, &cause);
    if (cause && !is_lasting_fault(cause)) {
        errno = cause;
        return fail_file(finder->error, path, kind.fault ? "cannot read" : "cannot open");
    }
    const bool is_archive = finder_is_archive(finder, kind), is_classless = lacks_class(finder, path);
    /* A zip file that happens to lie among the classes must not shift their numbers. */
    if (is_archive && (!is_classless || finder->request->shards.archive == ARCHIVE_FILES))
        return visit_archive(finder, path, kind);
    const bool is_input =
        kind.format || kind.container || is_image_extension(extension_of(path)) || may_be_folder;
    if (is_input && !is_classless)
        return finder_add_file(finder, path, kind, NULL);
    const char *unread = is_input          ? kind.container ? "an archive or a shard" : "an image"
                         : kind.unread     ? kind.unread
                         : cause == ENOENT ? "a link that leads nowhere"
                         : cause == EACCES ? "a file that cannot be opened"
                                           : NULL;
    return finder_add_other(finder, path, (struct input){.unread = unread, .lacks_class = is_input});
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
    return is_plainly_no_image(name) || (exists && !S_ISREG(entry.status.st_mode))
               ? finder_add_other(finder, path, (struct input){0})
               : visit_file(finder, path, type == DT_DIR);
}

static bool walk(struct finder *finder, const char *path, const struct ancestor *folder) {
    DIR *stream = opendir(*path ? path : "/");
    if (!stream)
        return folder->parent && errno == EACCES ? finder_add_input(finder, path, (struct input){0})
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
               visit(finder, (const char *)child.data, entry->d_type, folder);
    }
    buffer_free(&child);
    closedir(stream);
    return done;
}

bool walk_folder(struct finder *finder, const char *operand, bool keeps_name) {
    struct ancestor root = {0};
    if (stat(operand, &root.status))
        return fail_errno(finder->error, operand);
    size_t length = strlen(operand);
    while (length && operand[length - 1] == '/')
        length--;
    const struct path path = path_of("%.*s", (int)length, operand);
    const size_t first = finder->inputs->count;
    finder->root_length = length + 1;
    finder->name_start = keeps_name ? (size_t)(base_name(path.text) - path.text) : length + 1;
    return walk(finder, path.text, &root) && finder_end_folder(finder, first);
}
