/* A .npy stack of masks for each stack or shard of images, row for row. It grows under a hidden name, and
 * gets its own just before theirs do. */
#ifndef DATASET_JOB_MASK_STACK_H
#define DATASET_JOB_MASK_STACK_H

#include "dataset/job/job.h"

struct path mask_stack_path(const struct job *job, struct segment segment);
/* Makes a stack of this one mask. */
bool mask_stack_pack(const struct tensor *mask, struct bytes values, struct buffer *packed,
                     samepix_error *error);

/* The rest do nothing for a job with no such stack. A mask unlike those before it fails as bad input. */
bool mask_stack_put(const struct job *job, struct segment segment, int64_t row, struct bytes packed,
                    samepix_error *error);
bool mask_stack_close(const struct job *job, struct segment segment, int64_t rows, struct outcome *closing,
                      samepix_error *error);
void mask_stack_abandon(const struct job *job, struct segment segment);

#endif
