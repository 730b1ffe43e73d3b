#include "dataset/common/files.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/io/output_file.h"
#include "base/io/source.h"
#include "dataset/common/hash_map.h"

struct path folder_of(const char *path) {
    return path_of("%.*s.", (int)(base_name(path) - path), path);
}

struct path hidden_beside(const char *path, const char *suffix) {
    const char *name = base_name(path);
    const int folder = (int)(name - path);
    if (strlen(name) < NAME_MAX - 32)
        return path_of("%.*s" TEMPORARY_PREFIX "%s.%s", folder, path, name, suffix);
    return path_of("%.*s" TEMPORARY_PREFIX "%016" PRIx64 ".%s", folder, path, hash_text(name, 0), suffix);
}

bool fail_in(samepix_error *error, const char *path) {
    error_prefix(error, "%s", path);
    return false;
}

bool fail_file(samepix_error *error, const char *path, const char *action) {
    error_set_errno(error, action);
    return fail_in(error, path);
}

int create_file(const char *path, int flags, samepix_error *error) {
    flags |= O_CREAT | O_NOFOLLOW | O_CLOEXEC;
    int descriptor = open(path, flags, 0666);
    if (descriptor < 0 && errno == ENOENT && make_folders_above(path))
        descriptor = open(path, flags, 0666);
    if (descriptor < 0) {
        const int cause = errno;
        struct path folder = folder_of(path);
        if (strlen(folder.text) > 1)
            folder.text[strlen(folder.text) - 1] = '\0';
        errno = cause;
        fail_file(error, folder.text, "cannot create a file there");
        errno = cause;
    }
    return descriptor;
}

int create_locked_file(const char *path, int flags, samepix_error *error) {
    const int descriptor = create_file(path, flags, error);
    struct stat opened, named;
    /* Some network file systems have no locks. And the last holder may have renamed the file since it was
     * opened. */
    if (descriptor < 0 ||
        ((!flock(descriptor, LOCK_EX | LOCK_NB) || errno != EWOULDBLOCK) && !fstat(descriptor, &opened) &&
         !stat(path, &named) && is_same_inode(&opened, &named)))
        return descriptor;
    close(descriptor);
    error_set(error, SAMEPIX_IO_ERROR, "%.300s: another samepix is writing this output; wait for it to end",
              path);
    errno = EWOULDBLOCK;
    return -1;
}

int create_locked_empty_file(const char *path, int flags, samepix_error *error) {
    int descriptor = create_locked_file(path, flags, error);
    /* Where files only grow, one that a killed run left cannot be opened again. */
    if (descriptor < 0 && errno == EPERM && !unlink(path))
        descriptor = create_locked_file(path, flags, error);
    if (descriptor < 0 || !file_size(path) || !ftruncate(descriptor, 0))
        return descriptor;
    fail_file(error, path, "cannot write");
    close(descriptor);
    return -1;
}

int create_scratch_file(samepix_error *error) {
    const char *folder = getenv("TMPDIR");
    folder = folder && *folder ? folder : "/tmp";
    struct path name = path_of("%s/" TEMPORARY_PREFIX "XXXXXX", folder);
    const int descriptor = mkostemp(name.text, O_CLOEXEC);
    if (descriptor < 0)
        fail_file(error, folder, "cannot create a scratch file; set TMPDIR to another folder");
    else
        unlink(name.text);
    return descriptor;
}

bool open_partial_file(struct output_file *file, const char *path, samepix_error *error) {
    const struct path partial = hidden_beside(path, "partial");
    if ((file->descriptor = create_locked_empty_file(partial.text, O_WRONLY, error)) < 0)
        return false;
    file->path = strdup(path);
    file->temporary = strdup(partial.text);
    return (file->path && file->temporary) || fail_memory(error);
}

static bool write_source(int descriptor, struct source *source, const char *path, const char *from,
                         samepix_error *error) {
    for (size_t count = 1; count; source_skip(source, count)) {
        if (!source_fill(source, 1, error))
            return fail_in(error, from);
        if (!write_all(descriptor, source->next, count = source->available, error))
            return fail_in(error, path);
    }
    return true;
}

static bool fill_partial_file(const char *path, struct source *source, const char *from,
                              samepix_error *error) {
    const struct path partial = hidden_beside(path, "partial");
    const int descriptor = create_file(partial.text, O_WRONLY | O_TRUNC, error);
    if (descriptor < 0)
        return false;
    bool done = write_source(descriptor, source, path, from, error);
    if (close(descriptor) && done)
        done = fail_file(error, path, "cannot write");
    if (!done)
        unlink(partial.text);
    return done;
}

bool write_partial_file(const char *path, struct bytes content, samepix_error *error) {
    struct source source = {0};
    source_open_memory(&source, content.size ? content.data : (const void *)"", content.size);
    return fill_partial_file(path, &source, path, error);
}

bool copy_partial_file(const char *path, const char *from, samepix_error *error) {
    struct source source = {0};
    const bool done = (source_open(&source, from, error) || fail_in(error, from)) &&
                      fill_partial_file(path, &source, from, error);
    source_free(&source);
    return done;
}

bool publish_partial_file(const char *path, samepix_error *error) {
    const struct path partial = hidden_beside(path, "partial");
    if (file_publish(partial.text, path))
        return true;
    fail_file(error, path, "cannot write");
    unlink(partial.text);
    return false;
}

bool replace_file(const char *path, struct bytes content, samepix_error *error) {
    return write_partial_file(path, content, error) && publish_partial_file(path, error);
}
