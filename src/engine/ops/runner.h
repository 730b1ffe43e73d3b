/* Where jobs run. Every runner gives the same bytes. */
#ifndef ENGINE_OPS_RUNNER_H
#define ENGINE_OPS_RUNNER_H

#include "base/error.h"
#include "engine/ops/job.h"

struct device;

struct op_runner {
    bool (*run)(const struct op_runner *runner, const struct op_job *job, samepix_error *error);
    samepix_isa isa;
    int threads;
    struct device *device; /* borrowed; for CUDA */
};

bool op_run_on_cpu(const struct op_runner *runner, const struct op_job *job, samepix_error *error);

#endif
