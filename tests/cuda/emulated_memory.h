/* The emulator's GPU memory and pinned host memory. Any thread may call these. */
#ifndef TESTS_CUDA_EMULATED_MEMORY_H
#define TESTS_CUDA_EMULATED_MEMORY_H

#include "base/common.h"

enum { RUBBISH = 0xa5 };

/* NULL if the GPU is full. */
void *memory_allocate(size_t bytes, bool pinned);
void memory_free(void *memory, bool pinned);
bool memory_is_on_gpu(const void *start, size_t bytes);
/* AddressSanitizer reports any access to a GPU block that is not exposed. Other addresses are ignored. */
void memory_expose(const void *address, bool exposed);
bool memory_is_all_free(void);
size_t memory_peak(void);

#endif
