/* Holding a job against the state of the runs that share its outputs: the whole job's, and each part's. */
#ifndef DATASET_JOB_SIBLINGS_H
#define DATASET_JOB_SIBLINGS_H

#include "dataset/job/job.h"

/* A first run with --resume is refused if they have other settings. Otherwise another of the same parts draws
 * a warning if it disagrees, since one of them must be the first to change. Adds the listing to a part's
 * settings. */
bool siblings_check(const struct job *job, json_t *settings, samepix_error *error);

#endif
