/* Telling which work of an earlier run still holds. */
#ifndef DATASET_JOB_RESUME_H
#define DATASET_JOB_RESUME_H

#include "dataset/job/job.h"

/* Starts the journal anew, once the samples are stamped. With --resume, a sample whose output is still
 * right is kept, with its outcome. One whose output has been touched since is doubted: it is made again and
 * compared. All that is not kept is forgotten before any file changes, so that the journal never speaks of
 * bytes that have since been replaced. */
bool resume_begin(struct job *job, json_t *settings, samepix_error *error);
/* Puts a finished job's journal in the order that an unbroken run gives it. */
bool resume_tidy(struct job *job, json_t *settings, samepix_error *error);

#define CHANGED_OUTPUT_WARNING "it had changed since it was written, and has been made again"

#endif
