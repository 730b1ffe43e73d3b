/* JSON through Jansson. */
#ifndef BASE_IO_JSON_H
#define BASE_IO_JSON_H

#include <jansson.h>

#include "base/buffer.h"

bool is_utf8(const char *text, size_t size);

/* JSON cannot hold bytes that are not UTF-8, so each of those becomes U+FFFD. For messages. */
json_t *json_text(const char *text);
/* For names: if any byte was replaced, `key`_hex gets the exact ones too. False for lack of memory. */
bool json_set_text(json_t *object, const char *key, const char *text);

/* Appends `value` and a line break, and releases `value`. NULL, from a failed constructor, is an error. */
bool json_append_line(struct buffer *output, json_t *value, samepix_error *error);

/* These three take over their arguments. After a failure the container is NULL, and stays so. */
void json_push(json_t **array, json_t *item);
void json_put(json_t **object, const char *key, json_t *value);
json_t *json_with_path(json_t *object, const char *path);
/* JSON has no infinity, so that is null. */
json_t *json_finite(double value);

#endif
