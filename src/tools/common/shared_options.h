/* Options that several commands take. */
#ifndef TOOLS_COMMON_SHARED_OPTIONS_H
#define TOOLS_COMMON_SHARED_OPTIONS_H

#include "base/option.h"
#include "base/parallel.h"

/* Fills a struct dataset. */
extern const struct option_group dataset_reading_options;

/* A row of an option table, for an int32_t. */
// clang-format off
#define THREADS_OPTION(offset) \
    {"threads", 'j', "N", "default: the CPUs that this process may use", OPTION_INT32, offset, .low = 1, .high = MAX_THREADS}
// clang-format on

/* An option's `parse`, for a struct extent. */
bool parse_both_sides(void *field, const char *text, samepix_error *error);

#endif
