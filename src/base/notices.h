/* What the user should hear about work that succeeded: something was dropped, narrowed or guessed. */
#ifndef BASE_NOTICES_H
#define BASE_NOTICES_H

#include <string.h>

#include "base/common.h"

enum { MAX_NOTICES = 16 };

/* All zeros is an empty one. The texts are borrowed, and name no file, so that a run can say each once. */
struct notices {
    int count;
    const char *texts[MAX_NOTICES];
};

/* Returns whether the text was new. NULL adds nothing. */
static inline bool notices_add(struct notices *notices, const char *text) {
    for (int index = 0; text && index < notices->count; index++)
        if (!strcmp(notices->texts[index], text))
            return false;
    if (text && notices->count < MAX_NOTICES)
        notices->texts[notices->count++] = text;
    return text != NULL;
}

static inline void notices_add_all(struct notices *notices, const struct notices *more) {
    for (int index = 0; index < more->count; index++)
        notices_add(notices, more->texts[index]);
}

#endif
