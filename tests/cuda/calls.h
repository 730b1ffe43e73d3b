/* What the emulator's driver calls share. */
#ifndef TESTS_CUDA_CALLS_H
#define TESTS_CUDA_CALLS_H

#include <stdatomic.h>

#pragma GCC visibility push(default)
#include <cuda.h>
#pragma GCC visibility pop

#include "emulator.h"

/* Every call that needs a context, and can be made to fail, starts with this. */
#define ENTER()                                                                                              \
    REQUIRE(has_context());                                                                                  \
    if (is_faulty(__func__))                                                                                 \
    return CUDA_ERROR_UNKNOWN

bool has_context(void);
/* Counts a call, and says whether it is the one to fail. */
bool is_faulty(const char *call);
int driver_version(void);

/* Modules, streams and events. None may outlast the context. */
extern atomic_long live_objects;

const char *function_name(CUfunction function);
const struct program *function_program(CUfunction function);

#endif
