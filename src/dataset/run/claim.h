/* Keeping two runs off one output, while runs with different outputs share a folder. */
#ifndef DATASET_RUN_CLAIM_H
#define DATASET_RUN_CLAIM_H

#include "dataset/job/job.h"

/* A locked file that lists the hashes of a run's outputs. */
struct claim {
    int descriptor; /* starts as -1 */
    struct path path;
    bool has_own_state; /* because another run holds the tree's */
};

/* Claims the job's outputs, and opens its journal. Call claim_release() either way. */
bool claim_outputs(struct claim *claim, struct job *job, samepix_error *error);
void claim_release(struct claim *claim, const struct job *job, bool is_finished);

#endif
