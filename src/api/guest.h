/* Each call from another program lies between these two, which keep its locale from us and our flags from it.
 */
#ifndef API_GUEST_H
#define API_GUEST_H

#include <locale.h>

#include "base/error.h"

struct visit {
    locale_t host, own;
    samepix_error error;
    bool keeps_dashes; /* in its message, as it is for a command line */
};

/* Switches this thread alone to the C locale. Call visit_end() either way. */
bool visit_begin(struct visit *visit);
/* Returns the call's status, and describes a failure in `error` unless that is NULL. */
samepix_status visit_end(struct visit *visit, bool done, samepix_error *error);

void respell_for_caller(char *message, size_t capacity);

#endif
