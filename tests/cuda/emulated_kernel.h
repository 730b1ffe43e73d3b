/* The macros of cuda/kernel.h for the emulator: each kernel becomes a C function that registers itself. */
#ifndef TESTS_CUDA_EMULATED_KERNEL_H
#define TESTS_CUDA_EMULATED_KERNEL_H

#include <math.h>
#include <string.h>

#include "emulator.h"

/* Samples are read as the GPU reads them, so that the sanitizer reports any that are not aligned. */
#define __CUDA_ARCH__ 750 // NOLINT(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
#include "base/sample.h"
#undef __CUDA_ARCH__

#define DEVICE_INLINE static inline
#define DEVICE_UNROLLED
#define DEVICE_UNROLLED_TWICE

#define EMULATED_KERNEL(name, type, has_count, shared_bytes, phases, statement)                              \
    static void name##_thread(const struct emulated_thread *at) {                                            \
        const type *arguments = at->arguments;                                                               \
        statement;                                                                                           \
    }                                                                                                        \
    __attribute__((constructor)) static void name##_register(void) {                                         \
        static struct CUfunc_st kernel = {#name,     #type,        name##_thread, sizeof(type),              \
                                          has_count, shared_bytes, phases};                                  \
        emulator_register(&kernel);                                                                          \
    }

#define THREAD_KERNEL(name, type, body)                                                                      \
    EMULATED_KERNEL(name, type, true, 0, 1,                                                                  \
                    const int64_t index = (int64_t)at->block * BLOCK_THREADS + at->thread;                   \
                    if (index < at->count) body(arguments, index))

#define BLOCK_KERNEL(name, type, body)                                                                       \
    EMULATED_KERNEL(name, type, false, 0, 1, body(arguments, at->block, at->thread))

#define TILE_KERNEL(name, type, shared_type, load, compute, store)                                           \
    EMULATED_KERNEL(name, type, false, sizeof(shared_type), 3,                                               \
                    (at->phase == 0   ? (load)                                                               \
                     : at->phase == 1 ? (compute)                                                            \
                                      : (store))(arguments, at->block, at->thread, at->shared))

#endif
