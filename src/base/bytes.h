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

/* As strcmp(). */
static inline int bytes_compare(struct bytes a, struct bytes b) {
    const int order = a.size && b.size ? memcmp(a.data, b.data, MIN(a.size, b.size)) : 0;
    return order ? order : (a.size > b.size) - (a.size < b.size);
}

/* Windows programs start UTF-8 text with three bytes that are no part of it. */
static inline struct bytes without_byte_order_mark(struct bytes text) {
    return text.size >= 3 && !memcmp(text.data, "\xef\xbb\xbf", 3)
               ? (struct bytes){text.data + 3, text.size - 3}
               : text;
}

#endif
