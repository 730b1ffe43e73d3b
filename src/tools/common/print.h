/* A command's findings on standard output, as text or as JSON. */
#ifndef TOOLS_COMMON_PRINT_H
#define TOOLS_COMMON_PRINT_H

#include "base/io/json.h"
#include "base/io/text.h"
#include "tools/common/command.h"

/* The "version" of each command's JSON. New fields do not change it. */
enum { REPORT_VERSION = 1 };

/* A set of options as a list of its words. */
json_t *json_words(const char *options);

/* These two release their argument, and return `status` unless the output failed. */
int print_text(struct text *text, int status);
int print_json_line(json_t *value, int status);

#endif
