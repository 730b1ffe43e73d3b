#include "base/io/source.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "base/io/path.h"

enum { READ_BYTES = 1 << 18 };

static void close_descriptor(struct source *source) {
    if (source->owns_descriptor)
        close(source->descriptor);
    source->owns_descriptor = false;
    source->descriptor = -1;
}

void source_open_memory(struct source *source, const void *bytes, size_t size) {
    close_descriptor(source);
    source->next = bytes;
    source->available = size;
}

bool source_open(struct source *source, const char *path, samepix_error *error) {
    source_open_memory(source, NULL, 0);
    bool is_standard_input = is_standard_stream(path);
    source->descriptor = is_standard_input ? STDIN_FILENO : open(path, O_RDONLY | O_CLOEXEC);
    if (source->descriptor < 0)
        return fail_errno(error, "cannot open");
    source->owns_descriptor = !is_standard_input;
    return true;
}

void source_free(struct source *source) {
    source_open_memory(source, NULL, 0);
    buffer_free(&source->storage);
}

int64_t source_length(const struct source *source) {
    if (source->descriptor < 0)
        return (int64_t)source->available;
    struct stat status;
    const off_t position = lseek(source->descriptor, 0, SEEK_CUR);
    if (position < 0 || fstat(source->descriptor, &status) || !S_ISREG(status.st_mode) ||
        status.st_size < position)
        return -1;
    return status.st_size - position + (int64_t)source->available;
}

bool read_all_at(int descriptor, int64_t offset, void *target, size_t *count) {
    size_t done = 0;
    for (ssize_t got = 1; got && done < *count; done += (size_t)MAX(got, 0)) {
        got = pread(descriptor, (uint8_t *)target + done, *count - done, offset + (int64_t)done);
        if (got < 0 && errno != EINTR)
            return false;
    }
    *count = done;
    return true;
}

bool source_read_at(const struct source *source, uint64_t offset, void *target, size_t *count,
                    samepix_error *error) {
    size_t done = offset < source->available ? MIN(source->available - offset, *count) : 0;
    if (done)
        memcpy(target, source->next + offset, done);
    size_t more = source->descriptor >= 0 && offset < INT64_MAX / 2 ? *count - done : 0;
    const off_t start = more ? lseek(source->descriptor, 0, SEEK_CUR) - (off_t)source->available : 0;
    if (more &&
        !read_all_at(source->descriptor, start + (off_t)(offset + done), (uint8_t *)target + done, &more))
        return fail_errno(error, "cannot read");
    *count = done + more;
    return true;
}

/* What is left of a regular file, and room for the read that finds its end. */
static size_t expected_bytes(const struct source *source) {
    const int64_t length = source_length(source);
    return length < 0 ? 0 : (size_t)length - source->available + READ_BYTES;
}

bool source_fill(struct source *source, size_t count, samepix_error *error) {
    struct buffer *storage = &source->storage;
    if (source->available >= count || source->descriptor < 0)
        return true;
    if (source->available)
        memmove(storage->data, source->next, source->available);
    source->next = storage->data;
    size_t room = count > READ_BYTES ? MIN(expected_bytes(source), count) : 0;
    while (source->available < count && source->descriptor >= 0) {
        if (!buffer_reserve(storage, source->available + MAX(room, READ_BYTES), error))
            return false;
        room = 0;
        source->next = storage->data;
        size_t wanted =
            MIN(storage->capacity - source->available, MAX(count - source->available, READ_BYTES));
        ssize_t got = read(source->descriptor, storage->data + source->available, wanted);
        if (got < 0 && errno != EINTR)
            return fail_errno(error, "cannot read");
        if (got > 0)
            source->available += (size_t)got;
        if (!got)
            close_descriptor(source);
    }
    return true;
}
