#include "base/buffer.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/os.h"

bool buffer_reserve(struct buffer *buffer, size_t capacity, samepix_error *error) {
    if (buffer->data && capacity <= buffer->capacity)
        return true;
    capacity = MAX(capacity, buffer->capacity + buffer->capacity / 2 + 64);
    uint8_t *data = realloc(buffer->data, capacity);
    if (!data)
        return fail_memory(error);
    os_prefer_huge_pages(data, capacity);
    buffer->data = data;
    buffer->capacity = capacity;
    return true;
}

bool buffer_append(struct buffer *buffer, const void *bytes, size_t count, samepix_error *error) {
    if (!buffer_reserve(buffer, buffer->size + count, error))
        return false;
    if (count)
        memcpy(buffer->data + buffer->size, bytes, count);
    buffer->size += count;
    return true;
}

bool buffer_printf(struct buffer *buffer, samepix_error *error, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    size_t length = (size_t)vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    if (!buffer_reserve(buffer, buffer->size + length + 1, error))
        return false;
    va_start(arguments, format);
    vsnprintf((char *)buffer->data + buffer->size, length + 1, format, arguments);
    va_end(arguments);
    buffer->size += length;
    return true;
}

void buffer_free(struct buffer *buffer) {
    free(buffer->data);
    *buffer = (struct buffer){0};
}
