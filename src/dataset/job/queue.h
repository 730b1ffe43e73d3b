/* Runs a job's samples on many threads, and hands the products to the writer in order. */
#ifndef DATASET_JOB_QUEUE_H
#define DATASET_JOB_QUEUE_H

#include "dataset/job/writer.h"

bool queue_run(struct writer *writer, samepix_error *error);

#endif
