#include "base/io/json.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

bool is_utf8(const char *text, size_t size) {
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    const uint8_t *bytes = (const uint8_t *)text;
    for (size_t at = 0; at < size;) {
        if (bytes[at++] < 0x80)
            continue;
        const size_t length = (size_t)__builtin_clz(~((uint32_t)bytes[at - 1] << 24));
        if (length < 2 || length > 4 || size - at < length - 1)
            return false;
        uint32_t code = bytes[at - 1] & 0x7fU >> length;
        for (const size_t end = at + length - 1; at < end; at++) {
            if (bytes[at] >> 6 != 2)
                return false;
            code = code << 6 | (bytes[at] & 0x3f);
        }
        if (code < least[length] || code > 0x10ffff || code >> 11 == 0xd800 >> 11)
            return false;
    }
    return true;
}

/* 0 if no character starts there. */
static size_t character_bytes(const char *text) {
    for (size_t size = 1; size <= strnlen(text, 4); size++)
        if (is_utf8(text, size))
            return size;
    return 0;
}

json_t *json_text(const char *text) {
    static const char replacement[] = "\xef\xbf\xbd";
    if (is_utf8(text, strlen(text)))
        return json_string_nocheck(text);
    struct buffer readable = {0};
    samepix_error unread;
    bool stored = true;
    for (size_t size; stored && *text; text += MAX(size, 1)) {
        size = character_bytes(text);
        stored =
            buffer_append(&readable, size ? text : replacement, size ? size : strlen(replacement), &unread);
    }
    json_t *string = stored ? json_stringn((const char *)readable.data, readable.size) : NULL;
    buffer_free(&readable);
    return string;
}

bool json_set_text(json_t *object, const char *key, const char *text) {
    if (is_utf8(text, strlen(text)))
        return !json_object_set_new(object, key, json_string_nocheck(text));
    struct buffer exact = {0};
    samepix_error unread;
    bool stored = !json_object_set_new(object, key, json_text(text));
    for (; stored && *text; text++)
        stored = buffer_printf(&exact, &unread, "%02x", (unsigned char)*text);
    char exact_key[64];
    snprintf(exact_key, sizeof exact_key, "%s_hex", key);
    stored = stored && !json_object_set_new(object, exact_key, json_string((const char *)exact.data));
    buffer_free(&exact);
    return stored;
}

struct writer {
    struct buffer *output;
    bool failed; /* Jansson overlooks a failure to write a key */
};

static int append_piece(const char *piece, size_t size, void *context) {
    struct writer *writer = context;
    samepix_error unread;
    writer->failed = writer->failed || !buffer_append(writer->output, piece, size, &unread);
    return writer->failed ? -1 : 0;
}

bool json_append_line(struct buffer *output, json_t *value, samepix_error *error) {
    bool written = value &&
                   !json_dump_callback(value, append_piece, &(struct writer){output}, JSON_ENCODE_ANY) &&
                   buffer_printf(output, error, "\n");
    json_decref(value);
    return written || fail_memory(error);
}

void json_push(json_t **array, json_t *item) {
    if (json_array_append_new(*array, item)) {
        json_decref(*array);
        *array = NULL;
    }
}

void json_put(json_t **object, const char *key, json_t *value) {
    if (json_object_set_new(*object, key, value)) {
        json_decref(*object);
        *object = NULL;
    }
}

json_t *json_with_path(json_t *object, const char *path) {
    if (object && json_set_text(object, "path", path))
        return object;
    json_decref(object);
    return NULL;
}

json_t *json_finite(double value) {
    return isfinite(value) ? json_real(value) : json_null();
}
