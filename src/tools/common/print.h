/* A command's findings on standard output, as text or as JSON. */
#ifndef TOOLS_COMMON_PRINT_H
#define TOOLS_COMMON_PRINT_H

#include "base/io/json.h"
#include "base/io/text.h"
#include "diagnose/option_set.h"
#include "tools/common/command.h"

/* These two release their argument, and return `status` unless the output failed. */
int print_text(struct text *text, int status);
int print_json_line(json_t *value, int status);

#endif
