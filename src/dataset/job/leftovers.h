/* Files of an earlier run that a reader would take for this one's. They are named, and never removed. */
#ifndef DATASET_JOB_LEFTOVERS_H
#define DATASET_JOB_LEFTOVERS_H

#include "dataset/job/job.h"

/* For a job that has finished. */
bool leftovers_tell(const struct job *job, samepix_error *error);

#endif
