/* Writing the files of the dataset as a whole. They come last, and so speak of just the images that were
 * written. */
#ifndef DATASET_RUN_SET_FILES_H
#define DATASET_RUN_SET_FILES_H

#include "dataset/job/job.h"

/* Removes an earlier run's annotations of many images, which must not stand beside new ones. */
void set_files_withdraw(const struct job *job);
bool set_files_write(struct job *job, samepix_error *error);

/* catalog_output.c. The first comes once, when the samples are done. */
bool catalogs_find_samples(struct job *job, samepix_error *error);
bool catalog_write(struct job *job, const struct catalog *catalog, const char *path, samepix_error *error);

#endif
