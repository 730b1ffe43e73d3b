/* A growing block of bytes. All zeros is an empty one; set `size` to 0 to use its memory again. */
#ifndef BASE_BUFFER_H
#define BASE_BUFFER_H

#include "base/error.h"

struct buffer {
    uint8_t *data;
    size_t size, capacity;
};

/* Makes room for `capacity` bytes in all, and keeps the contents. */
bool buffer_reserve(struct buffer *buffer, size_t capacity, samepix_error *error);
bool buffer_append(struct buffer *buffer, const void *bytes, size_t count, samepix_error *error);
/* Leaves a NUL after the text, which `size` does not count. */
bool buffer_printf(struct buffer *buffer, samepix_error *error, const char *format, ...) PRINTF_LIKE(3);
void buffer_free(struct buffer *buffer);

#endif
