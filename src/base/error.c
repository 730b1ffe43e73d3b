#include "base/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void error_set(samepix_error *error, samepix_status status, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    error->status = status;
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
}

void error_set_errno(samepix_error *error, const char *action) {
    int cause = errno;
    error_set(error, cause == ENOMEM ? SAMEPIX_NO_MEMORY : SAMEPIX_IO_ERROR, "%s: %s", action,
              strerror(cause));
}

void error_prefix(samepix_error *error, const char *format, ...) {
    samepix_error cause = *error;
    char prefix[sizeof error->message / 2];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(prefix, sizeof prefix, format, arguments);
    va_end(arguments);
    error_set(error, cause.status, "%s: %s", prefix, cause.message);
}
