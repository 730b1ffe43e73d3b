#ifndef CUDA_JOBS_H
#define CUDA_JOBS_H

#include "engine/plan/device.h"
#include "queue.h"

/* Cuts jobs into pieces that fit the queue's batches, and runs them. */
bool gpu_jobs_run(struct gpu_queue *queue, const struct resize_job *jobs, size_t count, samepix_error *error);

#endif
