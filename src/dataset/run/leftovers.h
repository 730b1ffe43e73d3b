/* The outputs of an earlier run that this one does not write. They must not stay among the new ones. */
#ifndef DATASET_RUN_LEFTOVERS_H
#define DATASET_RUN_LEFTOVERS_H

#include "dataset/job/job.h"

/* Once the outputs are checked: refuses those that the job may not remove. */
bool leftovers_check(struct job *job, samepix_error *error);

/* These three take names as the state has them. */
/* The file `name`, which may be NULL, and those of the outcome, which may be too, are this run's now. */
void leftovers_renew(struct job *job, const char *name, const struct outcome *outcome);
/* It stays, and so do the files that go with it. */
void leftovers_spare(struct job *job, const char *name);
/* The same for the files of a sample that could not be made again, in whatever format. */
bool leftovers_note_skip(struct job *job, size_t index, samepix_error *error);

/* Comes when all else is written. */
bool leftovers_remove(struct job *job, samepix_error *error);

#endif
