#include "formats/json.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>

bool json_set_text(json_t *object, const char *key, const char *text) {
    errno = 0;
    json_t *string = json_string(text);
    if (string || errno == ENOMEM)
        return !json_object_set_new(object, key, string);
    struct buffer readable = {0}, exact = {0};
    samepix_error unread;
    bool stored = true;
    for (const unsigned char *byte = (const unsigned char *)text; stored && *byte; byte++)
        stored = buffer_printf(&exact, &unread, "%02x", *byte) &&
                 (*byte < 0x80 ? buffer_printf(&readable, &unread, "%c", *byte)
                               : buffer_printf(&readable, &unread, "\xef\xbf\xbd"));
    char exact_key[64];
    snprintf(exact_key, sizeof exact_key, "%s_hex", key);
    stored = stored && !json_object_set_new(object, key, json_string((const char *)readable.data)) &&
             !json_object_set_new(object, exact_key, json_string((const char *)exact.data));
    buffer_free(&readable);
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
