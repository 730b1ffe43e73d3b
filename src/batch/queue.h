/* Runs a job's samples on many threads, and hands the products to the writer in order. */
#ifndef BATCH_QUEUE_H
#define BATCH_QUEUE_H

#include "batch/writer.h"

bool queue_run(struct writer *writer, samepix_error *error);

#endif
