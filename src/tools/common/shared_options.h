/* Options that several commands take. */
#ifndef TOOLS_COMMON_SHARED_OPTIONS_H
#define TOOLS_COMMON_SHARED_OPTIONS_H

#include "base/parallel.h"
#include "dataset/options.h"
#include "pipeline/devices.h"

/* An option's `parse`, for a struct extent. */
bool parse_both_sides(void *field, const char *text, samepix_error *error);

#endif
