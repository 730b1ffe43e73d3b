/* A CUDA driver that runs the kernels' source on the CPU, for tests only. It is stricter than a real one:
 * work waits until its stream is synchronised, new memory holds rubbish, and misuse of the API aborts. As on
 * a GPU, the host cannot touch GPU memory, and a resize kernel cannot be given host memory.
 *
 * It reads these environment variables:
 *   EMULATOR_DEVICES=N   the number of GPUs (1)
 *   EMULATOR_VERSION=N   the driver's CUDA version; below the kernels' own 13000, it cannot load them
 *   EMULATOR_MEMORY=N    the bytes that can be allocated (what it reports stays 4 GiB)
 *   EMULATOR_FAIL=N      the Nth call that can fail does; EMULATOR_LOG then gets a line "fault CALL"
 *   EMULATOR_BACKWARDS=1 blocks and threads run in descending order
 *   EMULATOR_LOG=FILE    gets a line "KERNEL IMAGES" for each launch, and "peak BYTES" at the end */
#ifndef TESTS_CUDA_EMULATOR_H
#define TESTS_CUDA_EMULATOR_H

#include <stdio.h>
#include <stdlib.h>

#include "base/common.h"

#define REQUIRE(condition)                                                                                   \
    ((condition) ? (void)0 : (fprintf(stderr, "emulator: %s needs %s\n", __func__, #condition), abort()))

struct emulated_thread {
    const void *arguments;
    int64_t count;
    void *shared;
    uint32_t block, thread;
    int phase; /* the barriers passed */
};

struct CUfunc_st {
    const char *name, *argument_type;
    void (*run)(const struct emulated_thread *at);
    size_t argument_bytes;
    bool has_count;
    size_t shared_bytes;
    int phases;
    struct CUfunc_st *next;
};

void emulator_register(struct CUfunc_st *kernel);
long emulator_setting(const char *name, long otherwise);

#endif
