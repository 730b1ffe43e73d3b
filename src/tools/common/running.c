#include "tools/common/running.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/clock.h"
#include "base/parallel.h"
#include "entry.h"
#include "tools/common/shared_options.h"

#define AT(field) offsetof(struct running, field)

// clang-format off
const struct option_group running_options = {"Running", (const struct option_spec[]){
    THREADS_OPTION(AT(threads)),
    {"device", 0, "DEVICE", "never changes a byte; cuda:N picks a GPU", OPTION_CUSTOM, AT(device),
     (const struct name[]){{"cpu", 0}, {"cuda", 1}, {NULL, 0}}, .parse = parse_device},
    {"device-memory", 0, "MIB", "the most GPU memory to use", OPTION_INT64, AT(device_memory_mib),
     .low = 1, .high = 1 << 30},
    {"timings", 0, NULL, "end with a line of JSON on standard error", OPTION_FLAG, AT(timings)},
    {"quiet", 'q', NULL, "print only errors", OPTION_FLAG, AT(quiet)},
    {"verbose", 'v', NULL, "say what is done", OPTION_FLAG, AT(verbose)},
    {0},
}};
// clang-format on

void running_init(struct running *running) {
    *running = (struct running){.threads = available_cpus(), .start_ms = clock_ms()};
}

struct device *running_open_device(const struct running *running, samepix_error *error) {
    return running->device.on_cuda
               ? cuda_device_open(running->device.cuda_index, (size_t)running->device_memory_mib << 20, error)
               : cpu_device_open(running->threads, error);
}

void running_print_timings(const struct running *running, const struct timings *timings, samepix_isa isa) {
    if (running->timings)
        fprintf(stderr,
                "{\"images\": %" PRId64 ", \"decode_ms\": %.4f, \"resize_ms\": %.4f, \"encode_ms\": %.4f, "
                "\"wall_ms\": %.4f, \"isa\": \"%s\", \"device\": \"%s\"}\n",
                timings->images, timings->decode_ms, timings->resize_ms, timings->encode_ms,
                clock_ms() - running->start_ms, name_of(isa_names, (int)isa),
                running->device.on_cuda ? "cuda" : "cpu");
}
