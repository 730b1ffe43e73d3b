/* A borrowed run of bytes. */
#ifndef BASE_BYTES_H
#define BASE_BYTES_H

#include <string.h>

#include "base/buffer.h"

struct bytes {
    const uint8_t *data;
    size_t size;
};

static inline struct bytes bytes_of_text(const char *text) {
    return (struct bytes){(const uint8_t *)text, strlen(text)};
}

static inline struct bytes bytes_of_buffer(const struct buffer *buffer) {
    return (struct bytes){buffer->data, buffer->size};
}

static inline bool bytes_equal(struct bytes a, struct bytes b) {
    return a.size == b.size && (!a.size || !memcmp(a.data, b.data, a.size));
}

#endif
