#include "dataset/common/files.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/os.h"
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

bool sync_folder(const char *folder, bool may_be_absent, samepix_error *error) {
    const int descriptor = open(folder, O_RDONLY | O_CLOEXEC);
    const bool done = (descriptor < 0 ? may_be_absent : os_sync_file_system(descriptor)) ||
                      fail_file(error, folder, "cannot write");
    if (descriptor >= 0)
        close(descriptor);
    return done;
}
