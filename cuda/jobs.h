#ifndef CUDA_JOBS_H
#define CUDA_JOBS_H

#include "queue.h"
#include "resize/device.h"

/* Cuts jobs into pieces that fit the queue's batches, and runs them. */
bool gpu_jobs_run(struct gpu_queue *queue, const struct resize_job *jobs, size_t count, samepix_error *error);

#endif
