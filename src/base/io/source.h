/* Bytes from a file, a pipe or memory. */
#ifndef BASE_IO_SOURCE_H
#define BASE_IO_SOURCE_H

#include "base/buffer.h"

struct source {
    const uint8_t *next; /* a reader consumes bytes by moving these two */
    size_t available;
    int descriptor; /* -1 once all the bytes are in memory */
    bool owns_descriptor;
    struct buffer storage;
};

/* A source starts as zeros. It can be opened again and again, which reuses its memory. "-" is standard input.
 */
bool source_open(struct source *source, const char *path, samepix_error *error);
/* The bytes must outlive their use. */
void source_open_memory(struct source *source, const void *bytes, size_t size);
void source_free(struct source *source);

/* Makes `count` bytes available, or all that are left. Memory grows only with the bytes that really arrive.
 */
bool source_fill(struct source *source, size_t count, samepix_error *error);

/* How many bytes are left, or -1 if only reading them would tell. */
int64_t source_length(const struct source *source);
/* For a source of known length: copies bytes from `offset` past the next one, and consumes none. `count`
 * becomes the number that were there. */
bool source_read_at(const struct source *source, uint64_t offset, void *target, size_t *count,
                    samepix_error *error);

static inline void source_skip(struct source *source, size_t count) {
    source->next += count;
    source->available -= count;
}

/* Lowers `*count` only at the end of the file. Leaves the cause of a failure in errno. */
bool read_all_at(int descriptor, int64_t offset, void *target, size_t *count);

#endif
