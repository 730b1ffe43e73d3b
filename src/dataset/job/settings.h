/* The settings that decide a job's bytes, by option name, as resume state stores them. */
#ifndef DATASET_JOB_SETTINGS_H
#define DATASET_JOB_SETTINGS_H

#include "base/io/json.h"

struct batch_request;

/* An object of texts. Options at their defaults are left out, so a release that adds one still resumes. */
json_t *settings_describe(const struct batch_request *request, samepix_error *error);
#endif
