#include "pipeline/devices.h"

#include <inttypes.h>
#include <strings.h>

#include "base/clock.h"
#include "base/number.h"
#include "entry.h"

bool parse_device(void *field, const char *text, samepix_error *error) {
    struct device_choice *choice = field;
    int64_t index = 0;
    choice->on_cuda = strcasecmp(text, "cpu") != 0;
    if (choice->on_cuda && strcasecmp(text, "cuda") != 0 &&
        (strncasecmp(text, "cuda:", 5) != 0 || !parse_integer(text + 5, 0, 1023, &index, error)))
        return fail(error, SAMEPIX_BAD_REQUEST, "'%.80s' is not one of cpu, cuda, cuda:N", text);
    choice->cuda_index = (int32_t)index;
    return true;
}

#define AT(field) offsetof(struct workers, field)

// clang-format off
const struct option_group workers_options = {"Running", (const struct option_spec[]){
    THREADS_OPTION(AT(threads)),
    {"device", 0, "DEVICE", "never changes a byte; cuda:N picks a GPU", OPTION_CUSTOM, AT(device),
     (const struct name[]){{"cpu", 0}, {"cuda", 1}, {NULL, 0}}, .parse = parse_device},
    {"device-memory", 0, "MIB", "the most GPU memory to use", OPTION_INT64, AT(device_memory_mib),
     .low = 1, .high = 1 << 30},
    {0},
}};
// clang-format on

struct device *workers_open_device(const struct workers *workers, samepix_error *error) {
    return workers->device.on_cuda
               ? cuda_device_open(workers->device.cuda_index, (size_t)workers->device_memory_mib << 20, error)
               : cpu_device_open(workers->threads, error);
}

struct path timings_text(const struct timings *timings, double start_ms, samepix_isa isa, bool on_cuda) {
    return path_of("{\"images\": %" PRId64 ", \"decode_ms\": %.4f, \"resize_ms\": %.4f, \"encode_ms\": %.4f, "
                   "\"wall_ms\": %.4f, \"isa\": \"%s\", \"device\": \"%s\"}",
                   timings->images, timings->decode_ms, timings->resize_ms, timings->encode_ms,
                   clock_ms() - start_ms, name_of(isa_names, (int)isa), on_cuda ? "cuda" : "cpu");
}
