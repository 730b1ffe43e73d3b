/* The settings that decide a job's bytes, by option name, as resume state stores them. */
#ifndef DATASET_RESUME_SETTINGS_H
#define DATASET_RESUME_SETTINGS_H

#include "base/io/json.h"

struct batch_request;

/* An object of texts. Options at their defaults are left out, so a release that adds one still resumes. */
json_t *settings_describe(const struct batch_request *request, samepix_error *error);
/* Fails with the first option that differs. */
bool settings_compare(json_t *before, json_t *now, samepix_error *error);

#endif
