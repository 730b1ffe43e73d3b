/* Internal functions return false on failure and leave the cause in a samepix_error, which is never NULL. */
#ifndef BASE_ERROR_H
#define BASE_ERROR_H

#include "base/common.h"

void error_set(samepix_error *error, samepix_status status, const char *format, ...) PRINTF_LIKE(3);
/* "ACTION: what errno says". */
void error_set_errno(samepix_error *error, const char *action);
/* Puts "PREFIX: " before the message. */
void error_prefix(samepix_error *error, const char *format, ...) PRINTF_LIKE(2);

/* Macros, so that compilers and analysers see the false. */
#define fail(error, ...) (error_set(error, __VA_ARGS__), false)
#define fail_errno(error, action) (error_set_errno(error, action), false)
#define fail_memory(error) fail(error, SAMEPIX_NO_MEMORY, "out of memory")

#endif
