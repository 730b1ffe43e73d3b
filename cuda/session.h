/* Runs THREAD_KERNELs (kernel.h) for work other than resize. A session belongs to one thread, does its work
 * in the order asked, and owns the GPU memory that it hands out. The host never follows those pointers. */
#ifndef CUDA_SESSION_H
#define CUDA_SESSION_H

#include "engine/plan/device.h"

struct cuda_session;

/* `device` is from cuda_device_open(), and outlives the session. */
struct cuda_session *cuda_session_open(const struct device *device, samepix_error *error);
void cuda_session_close(struct cuda_session *session); /* accepts NULL */

/* Uninitialised, and aligned to 256 bytes. To go past the memory budget is an error. */
void *cuda_allocate(struct cuda_session *session, size_t bytes, samepix_error *error);
/* A copy of host memory on the GPU. */
void *cuda_upload(struct cuda_session *session, const void *source, size_t bytes, samepix_error *error);
/* Runs the kernel for indices 0 to count - 1, in any order. `arguments` points at the struct that it names.
 */
bool cuda_launch(struct cuda_session *session, const char *kernel, const void *arguments, int64_t count,
                 samepix_error *error);
/* Waits for the kernels, and reports their faults. */
bool cuda_download(struct cuda_session *session, void *target, const void *source, size_t bytes,
                   samepix_error *error);

#endif
