/* A line of JSON for each sample, made from the journal once the job is done. */
#ifndef BATCH_MANIFEST_H
#define BATCH_MANIFEST_H

#include "batch/journal.h"
#include "formats/output_file.h"

/* Comes before the job, so that a wrong path costs no work. Call output_file_abandon() either way. */
bool manifest_open(struct output_file *file, const char *path, samepix_error *error);
/* Writes and commits it. */
bool manifest_write(struct output_file *file, const struct job *job, struct journal *journal,
                    samepix_error *error);

#endif
