/* A stand-in libcuda.so.1, for tests only. It interprets the PTX in the fat binaries that it is given, and is
 * stricter than a real driver: work waits until somebody waits for it, new memory holds rubbish, and misuse
 * aborts. Bytes that cuMemsetD8Async() sets are guards, which no kernel may touch until the next wait.
 *
 * It reads these environment variables:
 *   EMULATOR_DEVICES=N        the number of GPUs (1)
 *   EMULATOR_VERSION=N        the driver's CUDA version; below the toolkit's, it cannot load the kernels
 *   EMULATOR_MEMORY=N         the bytes that can be allocated (what it reports stays 4 GiB)
 *   EMULATOR_BACKWARDS=1      blocks and warps run in descending order
 *   EMULATOR_LOG=FILE         gets these lines:
 *                               KERNEL BLOCKS INSTRUCTIONS BYTES_READ BYTES_WRITTEN SHARED_CYCLES
 *                               upload BYTES, upload-rows BYTES, wait, fault CALL, peak BYTES
 * and these, which plant faults:
 *   EMULATOR_FAIL=N           the Nth call that can fail does
 *   EMULATOR_FAIL_CALL=NAME   only calls of this name count for that
 *   EMULATOR_REPLACE=OLD/NEW  edits the PTX; NEW is no longer than OLD
 *   EMULATOR_EARLY_GUARDS=N   each guard also covers the N bytes before it
 *   EMULATOR_SCRIBBLE=1       each launch changes a byte of a guard */
#ifndef TESTS_CUDA_EMULATOR_H
#define TESTS_CUDA_EMULATOR_H

#include <stdlib.h>
#include <string.h>

#include "base/common.h"

enum { RUBBISH = 0xa5 };

#define REQUIRE(condition) ((condition) ? (void)0 : emulator_abort("%s needs %s", __func__, #condition))

_Noreturn void emulator_abort(const char *format, ...) PRINTF_LIKE(1);
void emulator_log(const char *format, ...) PRINTF_LIKE(1);
long emulator_setting(const char *name, long otherwise);
/* Zeros, and never NULL. */
void *emulator_allocate(size_t count, size_t size);

#endif
