/* Naming a device. */
#ifndef PIPELINE_DEVICES_H
#define PIPELINE_DEVICES_H

#include "base/error.h"

struct device_choice {
    bool on_cuda;
    int32_t cuda_index;
};

/* Fills a struct device_choice from cpu, cuda or cuda:N. */
bool parse_device(void *field, const char *text, samepix_error *error);

#endif
