/* What is checked before anything is written, and after everything is. */
#ifndef DATASET_RUN_CHECKS_H
#define DATASET_RUN_CHECKS_H

#include "dataset/job/job.h"

/* Refuses two outputs of one name, and any file that may not be replaced. Marks the earlier files that are
 * planned again, and the samples whose files are unaccounted for. */
bool job_check_outputs(struct job *job, samepix_error *error);
/* Fails if the file is an input. */
bool job_check_unread(struct job *job, const char *path, samepix_error *error);
bool job_check_written(const struct job *job, samepix_error *error);

#endif
