/* The API's settings structs start with their own size, so that they can grow. */
#ifndef BASE_SIZED_STRUCT_H
#define BASE_SIZED_STRUCT_H

#include <string.h>

#include "base/error.h"

static inline void sized_struct_init(void *settings, size_t size) {
    memset(settings, 0, size);
    memcpy(settings, &size, sizeof size);
}

/* Fields that the caller's release lacks become 0, and fields that this one lacks must be 0. */
static inline bool sized_struct_copy(void *copy, size_t size, size_t oldest_size, const void *given,
                                     samepix_error *error) {
    const size_t given_size = given ? *(const size_t *)given : 0;
    if (given_size < oldest_size)
        return fail(error, SAMEPIX_BAD_REQUEST, "the settings were not set up with their INIT macro");
    for (size_t byte = size; byte < given_size; byte++)
        if (((const uint8_t *)given)[byte])
            return fail(error, SAMEPIX_BAD_REQUEST, "there are settings from a later release of samepix");
    memset(copy, 0, size);
    memcpy(copy, given, MIN(given_size, size));
    return true;
}

#endif
