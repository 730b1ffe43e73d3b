#include "dataset/job/files.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/io/output_file.h"
#include "base/io/source.h"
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

bool open_partial_file(struct output_file *file, const char *path, samepix_error *error) {
    const struct path partial = hidden_beside(path, "partial");
    if ((file->descriptor = create_locked_empty_file(partial.text, O_WRONLY, error)) < 0)
        return false;
    file->path = strdup(path);
    file->temporary = strdup(partial.text);
    return (file->path && file->temporary) || fail_memory(error);
}

bool write_partial_file(const char *path, struct bytes content, samepix_error *error) {
    const struct path partial = hidden_beside(path, "partial");
    const int descriptor = create_file(partial.text, O_WRONLY | O_TRUNC, error);
    if (descriptor < 0)
        return false;
    bool done = write_all(descriptor, content.data, content.size, error) || fail_in(error, path);
    if (close(descriptor) && done)
        done = fail_file(error, path, "cannot write");
    if (!done)
        unlink(partial.text);
    return done;
}

bool publish_partial_file(const char *path, samepix_error *error) {
    const struct path partial = hidden_beside(path, "partial");
    if (!rename(partial.text, path))
        return true;
    fail_file(error, path, "cannot write");
    unlink(partial.text);
    return false;
}

bool replace_file(const char *path, struct bytes content, samepix_error *error) {
    return write_partial_file(path, content, error) && publish_partial_file(path, error);
}

bool probe_abilities(const char *path, struct abilities *abilities, samepix_error *error) {
    const struct path first = path_of("%.*s" TEMPORARY_PREFIX "probe-%d", (int)(base_name(path) - path), path,
                                      (int)getpid()),
                      second = path_of("%s.renamed", first.text);
    int descriptor = create_file(first.text, O_RDWR | O_TRUNC, error);
    if (descriptor < 0 && (descriptor = create_file(first.text, O_WRONLY | O_TRUNC, error)) < 0)
        return false;
    char byte;
    const bool is_written = write(descriptor, "ab", 2) == 2;
    abilities->reads_back = !is_written || pread(descriptor, &byte, 1, 0) == 1;
    abilities->seeks = !is_written || (!ftruncate(descriptor, 1) && !lseek(descriptor, 0, SEEK_SET) &&
                                       write(descriptor, "a", 1) == 1);
    close(descriptor);
    /* Parts on other machines may have this process's number, and take the file away. */
    const bool renames = !rename(first.text, second.text) || errno == ENOENT ||
                         fail_file(error, path, "its file system must be able to rename a file, and cannot");
    unlink(renames ? second.text : first.text);
    return renames;
}

uint64_t hash_inode(const struct stat *status) {
    return hash_number((int64_t)status->st_ino, status->st_dev);
}

static struct file_state state_in(const struct stat *status) {
    const struct timespec time = os_modified_time(status);
    return (struct file_state){status->st_size, time.tv_sec, time.tv_nsec, status->st_mode,
                               hash_inode(status)};
}

struct file_state file_state_of(const char *path) {
    struct stat status;
    return stat(path, &status) ? (struct file_state){0} : state_in(&status);
}

bool file_is_unchanged(int descriptor, const struct file_state *state) {
    struct stat status;
    if (fstat(descriptor, &status))
        return false;
    const struct file_state now = state_in(&status);
    return now.size == state->size && now.seconds == state->seconds &&
           now.nanoseconds == state->nanoseconds && now.inode == state->inode;
}

/* Takes as many bytes off the source as `content` has. */
static bool goes_on_with(struct source *source, struct bytes content) {
    samepix_error unread;
    for (size_t at = 0, count; at < content.size; at += count) {
        if (!source_fill(source, 1, &unread) || !(count = MIN(source->available, content.size - at)) ||
            memcmp(source->next, content.data + at, count) != 0)
            return false;
        source_skip(source, count);
    }
    return true;
}

bool file_holds(const char *path, struct bytes content) {
    struct source source = {0};
    samepix_error unread;
    const bool holds = file_size(path) == (int64_t)content.size && source_open(&source, path, &unread) &&
                       goes_on_with(&source, content);
    source_free(&source);
    return holds;
}

bool files_are_equal(const char *one, const char *other) {
    struct source a = {0}, b = {0};
    samepix_error unread;
    bool same = file_size(one) == file_size(other) && source_open(&a, one, &unread) &&
                source_open(&b, other, &unread);
    while (same && (same = source_fill(&a, 1, &unread)) && a.available) {
        same = goes_on_with(&b, (struct bytes){a.next, a.available});
        source_skip(&a, a.available);
    }
    source_free(&a);
    source_free(&b);
    return same;
}

int reading_fault(const char *path) {
    char byte;
    const int descriptor = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (descriptor < 0)
        return errno;
    const int cause = pread(descriptor, &byte, 1, 0) < 0 ? errno : 0;
    close(descriptor);
    return cause;
}

bool is_lasting_fault(int cause) {
    return cause == ENOENT || cause == ENOTDIR || cause == EISDIR || cause == EACCES || cause == EPERM ||
           cause == ELOOP || cause == ENAMETOOLONG;
}

bool read_whole_file(const char *path, struct buffer *output, samepix_error *error) {
    struct source source = {0};
    const bool done = source_open(&source, path, error) && source_fill(&source, SIZE_MAX, error) &&
                      buffer_append(output, source.next, source.available, error);
    source_free(&source);
    return done;
}

bool read_range(int descriptor, int64_t offset, size_t size, struct buffer *output, samepix_error *error) {
    if (!buffer_reserve(output, output->size + size, error))
        return false;
    while (size) {
        const ssize_t count = pread(descriptor, output->data + output->size, size, offset);
        if (count <= 0)
            return !count || fail_errno(error, "cannot read");
        output->size += (size_t)count;
        offset += count;
        size -= (size_t)count;
    }
    return true;
}
