#include "base/io/output_file.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

bool output_file_fail(const struct output_file *file, const char *action, samepix_error *error) {
    const int cause = errno;
    error_set_errno(error, action);
    error_prefix(error, "%s", output_name(file->path.text));
    errno = cause;
    return false;
}

static int create_temporary(struct output_file *file, const struct stat *replaced) {
    static atomic_uint serial;
    const char *path = file->path.text;
    int descriptor;
    do {
        file->temporary = path_of("%.*s" TEMPORARY_PREFIX "%d-%u", (int)(base_name(path) - path), path,
                                  (int)getpid(), serial++);
        descriptor = open(file->temporary.text, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    } while (descriptor < 0 && errno == EEXIST);
    /* Some file systems have no modes to keep. */
    if (descriptor < 0)
        *file->temporary.text = '\0';
    else if (replaced)
        (void)fchmod(descriptor, replaced->st_mode & 0777);
    return descriptor;
}

/* As open() would follow them, also to a file that is not there yet. */
static bool follow_links(struct path *name) {
    enum { MOST_LINKS = 40 };
    char target[PATH_MAX];
    ssize_t length;
    for (int count = 0; (length = readlink(name->text, target, sizeof target)) >= 0; count++) {
        errno = ELOOP;
        if (count == MOST_LINKS)
            return false;
        *name = path_of("%.*s%.*s", *target == '/' ? 0 : (int)(base_name(name->text) - name->text),
                        name->text, (int)length, target);
    }
    return true;
}

bool output_file_open(struct output_file *file, const char *path, samepix_error *error) {
    struct stat status, standard;
    const bool exists = !stat(path, &status);
    const char *action = "cannot create";
    *file = (struct output_file){.path = path_of("%s", path)};
    /* /dev/stdout may lead to a regular file that the shell has opened. */
    if (is_standard_stream(path) ||
        (exists && !fstat(STDOUT_FILENO, &standard) && is_same_inode(&status, &standard))) {
        file->descriptor = dup(STDOUT_FILENO);
        action = "cannot write";
    } else if (exists && !S_ISREG(status.st_mode)) {
        file->descriptor = open(path, O_WRONLY | O_CLOEXEC);
        action = "cannot open";
    } else {
        file->descriptor = follow_links(&file->path) ? create_temporary(file, exists ? &status : NULL) : -1;
    }
    return (file->is_open = file->descriptor >= 0) || output_file_fail(file, action, error);
}

bool output_file_write(struct output_file *file, struct bytes bytes, samepix_error *error) {
    file->size += (int64_t)bytes.size;
    if (write_all(file->descriptor, bytes.data, bytes.size, error))
        return true;
    error_prefix(error, "%s", output_name(file->path.text));
    return false;
}

bool output_file_end(struct output_file *file, samepix_error *error) {
    const bool is_synced = !*file->temporary.text || file->skips_sync || file_sync(file->descriptor) ||
                           output_file_fail(file, "cannot write", error);
    file->is_open = false;
    return (!close(file->descriptor) || output_file_fail(file, "cannot write", error)) && is_synced;
}

bool output_file_publish(struct output_file *file, samepix_error *error) {
    if (*file->temporary.text && rename(file->temporary.text, file->path.text))
        return output_file_fail(file, "cannot write", error);
    *file->temporary.text = '\0';
    return true;
}

bool output_file_commit(struct output_file *file, samepix_error *error) {
    return output_file_end(file, error) && output_file_publish(file, error);
}

void output_file_abandon(struct output_file *file, bool keeps_temporary) {
    if (file->is_open)
        close(file->descriptor);
    if (*file->temporary.text && !keeps_temporary)
        unlink(file->temporary.text);
    file->is_open = false;
    *file->temporary.text = '\0';
}

bool write_whole_file(const char *path, struct bytes header, struct bytes body, bool skips_sync,
                      samepix_error *error) {
    struct output_file file;
    if (!output_file_open(&file, path, error))
        return false;
    file.skips_sync = skips_sync;
    /* A pipe may block for ever, so only writes to a temporary file hold signals back. */
    sigset_t endings, before;
    sigemptyset(&endings);
    if (*file.temporary.text) {
        sigaddset(&endings, SIGINT);
        sigaddset(&endings, SIGTERM);
        sigaddset(&endings, SIGHUP);
    }
    pthread_sigmask(SIG_BLOCK, &endings, &before);
    const bool done = output_file_write(&file, header, error) && output_file_write(&file, body, error) &&
                      output_file_commit(&file, error);
    output_file_abandon(&file, false);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return done;
}

bool file_sync(int descriptor) {
    return !fdatasync(descriptor) || errno == EINVAL;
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
