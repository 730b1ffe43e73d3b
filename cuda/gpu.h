/* One GPU with the kernels loaded, and the driver's calls with their results checked. A thread makes them
 * between gpu_enter() and gpu_leave(), which gives it back the context that it had. Nothing is set for the
 * whole process. GPU addresses are pointers that the host never follows. */
#ifndef CUDA_GPU_H
#define CUDA_GPU_H

#include "driver.h"

enum { MAX_MODULES = 16 };

struct gpu {
    struct driver driver;
    int handle;
    cu_context context;
    cu_module modules[MAX_MODULES];
    size_t memory_budget;
    bool checks_guards; /* see batch.h */
    char model[128];
};

/* All zeros is none. */
struct gpu_stream {
    cu_stream work;
    cu_event end;
};

/* A `memory_budget` of 0 takes half of what is free. Call gpu_close() even if this fails. */
bool gpu_open(struct gpu *gpu, int index, size_t memory_budget, samepix_error *error);
void gpu_close(struct gpu *gpu);
/* Fails in a child of fork(), where the driver's threads are gone and its locks may be held for good. */
bool gpu_enter(const struct gpu *gpu, samepix_error *error);
void gpu_leave(const struct gpu *gpu);

struct device;
/* The GPU behind a device from cuda_device_open(). */
const struct gpu *gpu_of(const struct device *device);

uint8_t *gpu_allocate(const struct gpu *gpu, size_t bytes, samepix_error *error);
uint8_t *gpu_allocate_pinned(const struct gpu *gpu, size_t bytes, samepix_error *error);
bool gpu_create_stream(const struct gpu *gpu, struct gpu_stream *stream, samepix_error *error);
cu_function gpu_find_kernel(const struct gpu *gpu, const char *name, samepix_error *error);

/* These accept NULL. They can fail only after an error that gpu_wait() has reported already. */
void gpu_free(const struct gpu *gpu, void *memory);
void gpu_free_pinned(const struct gpu *gpu, void *memory);
void gpu_destroy_stream(const struct gpu *gpu, struct gpu_stream stream);

/* These queue work. Host memory is in use until gpu_wait(); only `parameters` are copied at once. */
bool gpu_upload(const struct gpu *gpu, struct gpu_stream stream, void *target, const void *source,
                size_t bytes, samepix_error *error);
/* From pinned memory. */
bool gpu_upload_rows(const struct gpu *gpu, struct gpu_stream stream, void *target, size_t target_pitch,
                     const void *source, size_t source_pitch, size_t row_bytes, size_t rows,
                     samepix_error *error);
bool gpu_fill(const struct gpu *gpu, struct gpu_stream stream, void *target, uint8_t value, size_t bytes,
              samepix_error *error);
bool gpu_download(const struct gpu *gpu, struct gpu_stream stream, void *target, const void *source,
                  size_t bytes, samepix_error *error);
bool gpu_copy(const struct gpu *gpu, struct gpu_stream stream, void *target, const void *source, size_t bytes,
              samepix_error *error);
bool gpu_launch(const struct gpu *gpu, struct gpu_stream stream, cu_function kernel, int64_t blocks,
                void **parameters, samepix_error *error);
/* The thread sleeps, and leaves its core to the decoders. */
bool gpu_wait(const struct gpu *gpu, struct gpu_stream stream, samepix_error *error);

#endif
