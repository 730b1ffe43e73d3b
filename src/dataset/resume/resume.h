/* Telling which work of an earlier run still holds. */
#ifndef DATASET_RESUME_RESUME_H
#define DATASET_RESUME_RESUME_H

#include "dataset/resume/journal.h"

/* Stamps this part's samples, and starts the journal anew. With --resume, a sample whose output is still
 * right keeps its outcome and gets an `entry`. All else is forgotten before any file changes, so that the
 * journal never speaks of bytes that have since been replaced. */
bool resume_begin(struct job *job, struct journal *journal, json_t *settings, samepix_error *error);
/* Puts a finished job's journal in the order that an unbroken run gives it. */
bool resume_tidy(struct job *job, struct journal *journal, json_t *settings, samepix_error *error);

/* The stamp of the outcome that says a segment is finished. */
static inline uint64_t closing_stamp(const struct job *job, struct segment segment) {
    return hash_text("closed", job->samples[segment.end - 1].stamp);
}

#endif
