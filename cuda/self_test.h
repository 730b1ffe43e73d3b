#ifndef CUDA_SELF_TEST_H
#define CUDA_SELF_TEST_H

#include "queue.h"

/* Runs small resizes through every fast kernel, in one batch, and fails unless they give the CPU's bytes. */
bool self_test(struct gpu_queue *queue, samepix_error *error);

#endif
