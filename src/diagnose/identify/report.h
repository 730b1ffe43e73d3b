/* What identify prints. */
#ifndef DIAGNOSE_IDENTIFY_REPORT_H
#define DIAGNOSE_IDENTIFY_REPORT_H

#include "diagnose/identify/request.h"
#include "diagnose/option_set.h"

/* `original` is the name for the command that it suggests. */
void identify_report_text(const struct identify_request *request, const char *original, struct text *text);
json_t *identify_report_json(const struct identify_request *request);

#endif
