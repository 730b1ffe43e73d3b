/* The outputs of an earlier run that this one does not write. They must not stay among the new ones. */
#ifndef DATASET_RUN_LEFTOVERS_H
#define DATASET_RUN_LEFTOVERS_H

#include "dataset/job/job.h"

/* Once the outputs are checked: refuses those that the job may not remove. */
bool leftovers_check(struct job *job, samepix_error *error);

/* These take names as the state has them. */
/* The file `name`, which may be NULL, and those of the outcome, which may be too, are this run's now. */
void leftovers_renew(struct job *job, const char *name, const struct outcome *outcome);
/* It stays, and so do the files that go with it. */
void leftovers_spare(struct job *job, const char *name);
/* For a sample that is not skipped: its files are stale in any other format. */
bool leftovers_note_sample(struct job *job, const char *name, samepix_error *error);

#define CHANGED_OUTPUT_WARNING "it had changed since it was written, and has been made again"

/* Comes when all else is written. */
bool leftovers_remove(struct job *job, samepix_error *error);

#endif
