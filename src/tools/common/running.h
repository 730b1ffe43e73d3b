/* The options that say where and how loudly a command works. None changes a result. */
#ifndef TOOLS_COMMON_RUNNING_H
#define TOOLS_COMMON_RUNNING_H

#include "pipeline/devices.h"
#include "pipeline/pipeline.h"
#include "recipe/options.h"
#include "tools/common/command.h"

struct running {
    int32_t threads;
    struct device_choice device;
    int64_t device_memory_mib; /* 0 for the default */
    bool timings, quiet, verbose;
    double start_ms;
};

extern const struct option_group running_options;

void running_init(struct running *running);
/* The GPU that was asked for, or the CPU with all the threads. */
struct device *running_open_device(const struct running *running, samepix_error *error);
/* With --timings, the last line on standard error. */
void running_print_timings(const struct running *running, const struct timings *timings, samepix_isa isa);

#endif
