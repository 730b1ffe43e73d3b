/* What identify prints. */
#ifndef TOOLS_IDENTIFY_REPORT_H
#define TOOLS_IDENTIFY_REPORT_H

#include "tools/common/print.h"
#include "tools/identify/request.h"

/* `original` is the name for the command that it suggests. */
void identify_report_text(const struct identify_request *request, const char *original, struct text *text);
json_t *identify_report_json(const struct identify_request *request);

#endif
