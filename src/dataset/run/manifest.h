/* A line of JSON for each sample and for all else that is skipped, made from the journal once the job is
 * done. */
#ifndef DATASET_RUN_MANIFEST_H
#define DATASET_RUN_MANIFEST_H

#include "base/io/output_file.h"
#include "dataset/job/job.h"

/* Writes and commits it. It is opened before the job, so that a wrong path costs no work. */
bool manifest_write(struct output_file *file, struct job *job, samepix_error *error);

#endif
