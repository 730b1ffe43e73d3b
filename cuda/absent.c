/* The CUDA interface of a build without CUDA. */
#include "resize/device.h"

struct device *cuda_device_open(int index, size_t memory_budget, samepix_error *error) {
    error_set(error, SAMEPIX_UNAVAILABLE,
              "this samepix was built without CUDA; build it where nvcc is, or use --device cpu");
    return NULL;
}

const char *cuda_build_description(void) {
    return NULL;
}
