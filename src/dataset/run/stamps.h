/* A stamp changes with anything but the settings that a sample's output depends on. */
#ifndef DATASET_RUN_STAMPS_H
#define DATASET_RUN_STAMPS_H

#include "dataset/job/job.h"

/* Stamps this part's samples. */
void stamp_samples(struct job *job);

/* The stamp of the outcome that says a segment is finished. */
static inline uint64_t closing_stamp(const struct job *job, struct segment segment) {
    return hash_text("closed", job->dataset.items[segment.end - 1].stamp);
}

#endif
