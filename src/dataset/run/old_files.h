/* Finding the files that a state answers for. */
#ifndef DATASET_RUN_OLD_FILES_H
#define DATASET_RUN_OLD_FILES_H

#include "dataset/job/job.h"

/* Adds those of the job's own state, or of a sibling's, to its `earlier`. Lines whose stamps have the value 0
 * in `lines` are left out. */
bool old_files_take(struct job *job, struct journal *state, json_t *header, const struct hash_map *lines,
                    samepix_error *error);

#endif
