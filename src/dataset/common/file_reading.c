#include "dataset/common/file_reading.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "base/io/source.h"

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

bool read_file_start(const char *path, size_t wanted, struct buffer *output, samepix_error *error) {
    struct source source = {0};
    const bool done = source_open(&source, path, error) && source_fill(&source, wanted, error);
    /* A large file is not copied. */
    if (done && !output->size && source.next == source.storage.data && source.available > output->capacity) {
        buffer_free(output);
        *output = (struct buffer){source.storage.data, source.available, source.storage.capacity};
        source.storage = (struct buffer){0};
        source.available = 0;
    }
    const bool is_kept = done && buffer_append(output, source.next, source.available, error);
    source_free(&source);
    return is_kept;
}

bool read_range(int descriptor, int64_t offset, size_t size, struct buffer *output, samepix_error *error) {
    if (!buffer_reserve(output, output->size + size, error))
        return false;

    if (size && !read_all_at(descriptor, offset, output->data + output->size, &size))
        return fail_errno(error, "cannot read");
    output->size += size;
    return true;
}
