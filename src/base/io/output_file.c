#include "base/io/output_file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/bytes.h"
#include "base/io/path.h"

static bool create_temporary(struct output_file *file, const struct stat *replaced, samepix_error *error) {
    static atomic_uint serial;
    const int folder_length = (int)(base_name(file->path) - file->path);
    for (;;) {
        char *name;
        if (asprintf(&name, "%.*s" TEMPORARY_PREFIX "%d-%u", folder_length, file->path, (int)getpid(),
                     serial++) < 0)
            return fail_memory(error);
        file->descriptor = open(name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        if (file->descriptor >= 0) {
            file->temporary = name;
            break;
        }
        free(name);
        if (errno != EEXIST)
            return fail_errno(error, "cannot create");
    }
    /* Some file systems have no modes to keep. */
    if (replaced)
        (void)fchmod(file->descriptor, replaced->st_mode & 0777);
    return true;
}

/* As open() would follow them, also to a file that is not there yet. */
static char *follow_links(const char *path) {
    enum { MOST_LINKS = 40 };
    char *name = strdup(path), target[PATH_MAX];
    for (int count = 0; name; count++) {
        const ssize_t length = readlink(name, target, sizeof target);
        if (length < 0)
            break;
        char *link = name;
        if (count == MOST_LINKS ||
            asprintf(&name, "%.*s%.*s", *target == '/' ? 0 : (int)(base_name(link) - link), link, (int)length,
                     target) < 0)
            name = NULL;
        free(link);
        errno = count == MOST_LINKS ? ELOOP : ENOMEM;
    }
    return name;
}

static bool open_target(struct output_file *file, const char *path, samepix_error *error) {
    struct stat status, standard;
    const bool exists = !stat(path, &status);
    /* /dev/stdout may lead to a regular file that the shell has opened. */
    if (is_standard_stream(path) ||
        (exists && !fstat(STDOUT_FILENO, &standard) && is_same_inode(&status, &standard)))
        return (file->descriptor = dup(STDOUT_FILENO)) >= 0 || fail_errno(error, "cannot write");
    if (exists && !S_ISREG(status.st_mode))
        return (file->descriptor = open(path, O_WRONLY | O_CLOEXEC)) >= 0 || fail_errno(error, "cannot open");
    /* A symbolic link stays, and the file behind it is replaced. */
    file->path = follow_links(path);
    return file->path ? create_temporary(file, exists ? &status : NULL, error)
                      : fail_errno(error, "cannot create");
}

bool output_file_open(struct output_file *file, const char *path, samepix_error *error) {
    *file = (struct output_file){.descriptor = -1};
    if (open_target(file, path, error))
        return true;
    output_file_abandon(file);
    return false;
}

bool file_sync(int descriptor) {
    return !fdatasync(descriptor) || errno == EINVAL;
}

bool file_publish(const char *temporary, const char *path) {
    return !rename(temporary, path);
}

bool output_file_commit(struct output_file *file, samepix_error *error) {
    if (file->temporary && !file->skips_sync && !file_sync(file->descriptor)) {
        error_set_errno(error, "cannot write");
        output_file_abandon(file);
        return false;
    }
    bool done =
        (!close(file->descriptor) && (!file->temporary || file_publish(file->temporary, file->path))) ||
        fail_errno(error, "cannot write");
    file->descriptor = -1;
    if (done) {
        free(file->temporary);
        file->temporary = NULL;
    }
    output_file_abandon(file);
    return done;
}

void output_file_abandon(struct output_file *file) {
    if (file->descriptor >= 0)
        close(file->descriptor);
    if (file->temporary)
        unlink(file->temporary);
    free(file->temporary);
    free(file->path);
    *file = (struct output_file){.descriptor = -1};
}

bool write_all(int descriptor, const void *bytes, size_t size, samepix_error *error) {
    for (size_t done = 0; done < size;) {
        ssize_t count = write(descriptor, (const uint8_t *)bytes + done, size - done);
        if (count < 0 && errno != EINTR)
            return fail_errno(error, "cannot write");
        done += (size_t)MAX(count, 0);
    }
    return true;
}

static bool write_file(const char *path, struct bytes header, struct bytes body, bool skips_sync,
                       samepix_error *error) {
    struct output_file file;
    if (!output_file_open(&file, path, error))
        return false;
    file.skips_sync = skips_sync;
    /* A pipe may block for ever, so only writes to a temporary file hold signals back. */
    sigset_t endings, before;
    sigemptyset(&endings);
    if (file.temporary) {
        sigaddset(&endings, SIGINT);
        sigaddset(&endings, SIGTERM);
        sigaddset(&endings, SIGHUP);
    }
    pthread_sigmask(SIG_BLOCK, &endings, &before);
    bool written = write_all(file.descriptor, header.data, header.size, error) &&
                   write_all(file.descriptor, body.data, body.size, error) &&
                   output_file_commit(&file, error);
    output_file_abandon(&file);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return written;
}

bool write_file_with_header(const char *path, const void *header, size_t header_size, const void *bytes,
                            size_t size, samepix_error *error) {
    return write_file(path, (struct bytes){header, header_size}, (struct bytes){bytes, size}, false, error);
}

bool write_whole_file_unsynced(const char *path, const void *bytes, size_t size, samepix_error *error) {
    return write_file(path, (struct bytes){0}, (struct bytes){bytes, size}, true, error);
}

bool write_whole_file(const char *path, const void *bytes, size_t size, samepix_error *error) {
    return write_file_with_header(path, NULL, 0, bytes, size, error);
}
