/* What the rest of samepix calls. A build without CUDA has these too, and opening a device then fails. */
#ifndef CUDA_ENTRY_H
#define CUDA_ENTRY_H

#include "engine/ops/runner.h"
#include "engine/plan/device.h"

/* A `memory_budget` of 0 takes the default. */
struct device *cuda_device_open(int index, size_t memory_budget, samepix_error *error);
/* The runner's device is from cuda_device_open(). */
bool op_run_on_cuda(const struct op_runner *runner, const struct op_job *job, samepix_error *error);
/* For --version: the GPU architectures that are built in, or NULL. */
const char *cuda_build_description(void);

#endif
