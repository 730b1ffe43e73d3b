/* Holding a job against the state of the runs that share its outputs: the whole job's, and each part's. */
#ifndef DATASET_RUN_SIBLINGS_H
#define DATASET_RUN_SIBLINGS_H

#include "dataset/job/job.h"

/* The header of the state that the job goes on from: its own, or else a sibling's. NULL if there is none. */
json_t *siblings_find_header(const struct job *job);
/* Refuses a part that disagrees with another of the same parts, and a first run with --resume whose siblings
 * have other settings. The files of a job that was cut into other parts go to `earlier`. */
bool siblings_check(struct job *job, samepix_error *error);

#endif
