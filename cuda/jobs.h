#ifndef CUDA_JOBS_H
#define CUDA_JOBS_H

#include "engine/plan/device.h"
#include "queue.h"

/* Cuts jobs into pieces that fit the queue's batches, and runs them. */
bool gpu_jobs_run(struct gpu_queue *queue, const struct resize_job *jobs, size_t count, samepix_error *error);
/* One job whose input holds only the rows and columns of its chain's window. */
bool gpu_jobs_run_window(struct gpu_queue *queue, const struct resize_job *job, bool is_pinned,
                         samepix_error *error);

#endif
