/* The tables of options for datasets. */
#ifndef DATASET_OPTIONS_H
#define DATASET_OPTIONS_H

#include "base/option.h"

/* All that samepix_convert() takes, in the order of the help. */
extern const struct group_use job_groups[];

/* For a command that only reads. It fills a struct dataset_request. */
extern const struct option_group dataset_reading_options;

#endif
