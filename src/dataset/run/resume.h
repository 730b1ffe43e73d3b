/* Telling which work of an earlier run still holds. */
#ifndef DATASET_RUN_RESUME_H
#define DATASET_RUN_RESUME_H

#include "dataset/job/job.h"

/* Fill `job`, and leave the rest zeros. */
struct resumer {
    struct job *job;
    struct hash_map lines;    /* of the old journal, by their stamps; 0 for one that is kept */
    struct hash_map closings; /* the lines of the segments that are kept */
    bool is_original;         /* the journal has not been copied or moved, so a later change of an inode means
                                 something */
    samepix_error *error;
};

/* Reads the job's state, and changes nothing. With --resume, a sample whose output is still right is kept.
 * One whose output has been touched since is doubted: it is made again and compared. The files of all other
 * lines go to the job's `earlier`. */
bool resume_examine(struct resumer *resumer, samepix_error *error);
/* Starts the journal anew. Outcomes that are not kept are forgotten before any file changes, so that it never
 * speaks of bytes that have since been replaced. */
bool resume_begin(struct resumer *resumer, samepix_error *error);
/* Gives a finished job's journal the lines that an unbroken first run gives it. */
bool resume_tidy(struct resumer *resumer, samepix_error *error);
void resumer_free(struct resumer *resumer);

#endif
