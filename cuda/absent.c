/* The driver of a build without CUDA. */
#include "driver.h"
#include "engine/plan/device.h"
#include "entry.h"

bool driver_load(struct driver *driver, samepix_error *error) {
    return fail(error, SAMEPIX_UNAVAILABLE,
                "this samepix was built without CUDA; build it where nvcc is, or use --device cpu");
}

const char *cuda_build_description(void) {
    return NULL;
}
