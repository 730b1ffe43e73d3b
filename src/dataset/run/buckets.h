/* Which of the recipe's buckets each sample falls in. Only headers are read. */
#ifndef DATASET_RUN_BUCKETS_H
#define DATASET_RUN_BUCKETS_H

#include "dataset/job/job.h"

/* Fills the sizes of `buckets`, and gives each sample's place among them, to be freed. NULL for a failure. */
uint8_t *buckets_find(struct job *job, struct bucket_list *buckets, samepix_error *error);
/* Puts each bucket's samples together, in their order, if a file is to hold only one bucket. */
bool buckets_gather(struct job *job, samepix_error *error);

#endif
