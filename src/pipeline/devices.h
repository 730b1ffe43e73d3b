/* Where work is done. No choice here changes a result. */
#ifndef PIPELINE_DEVICES_H
#define PIPELINE_DEVICES_H

#include "base/io/path.h"
#include "base/option.h"
#include "base/os.h"
#include "pipeline/pipeline.h"

struct device_choice {
    bool on_cuda;
    int32_t cuda_index;
};

/* Fills a struct device_choice from cpu, cuda or cuda:N. */
bool parse_device(void *field, const char *text, samepix_error *error);

struct workers {
    int32_t threads;
    struct device_choice device;
    int64_t device_memory_mib; /* 0 for the default */
};

extern const struct option_group workers_options;
/* A row of an option table, for an int32_t. */
// clang-format off
#define THREADS_OPTION(offset) \
    {"threads", 'j', "N", "default: the CPUs that this process may use", OPTION_INT32, offset, .low = 1, .high = MAX_THREADS}
// clang-format on

/* The GPU that was asked for, or the CPU with all the threads. */
struct device *workers_open_device(const struct workers *workers, samepix_error *error);

/* The JSON object that --timings prints. */
struct path timings_text(const struct timings *timings, double start_ms, samepix_isa isa, bool on_cuda);

#endif
