/* The part of NVIDIA's driver API that samepix calls. It is declared here so that the host code builds with
 * no toolkit; loader.c checks each declaration against cuda.h. A program links either loader.c or absent.c.
 */
#ifndef CUDA_DRIVER_H
#define CUDA_DRIVER_H

#include "base/error.h"

typedef unsigned cu_result;
typedef unsigned long long cu_address;
typedef struct CUctx_st *cu_context;
typedef struct CUmod_st *cu_module;
typedef struct CUfunc_st *cu_function;
typedef struct CUstream_st *cu_stream;
typedef struct CUevent_st *cu_event;

/* CUDA_MEMCPY2D. */
struct cu_rows_side {
    size_t x, y;
    unsigned memory;
    const void *host;
    cu_address device;
    void *array;
    size_t pitch;
};
struct cu_rows_copy {
    struct cu_rows_side source, target;
    size_t row_bytes, rows;
};
struct CUDA_MEMCPY2D_st;

enum {
    DRIVER_OUT_OF_MEMORY = 2,
    DRIVER_NOT_INITIALISED = 3,
    DRIVER_NO_DEVICE = 100,
    DRIVER_NOT_FOUND = 500,
    DRIVER_STREAM_NON_BLOCKING = 1,
    DRIVER_CAPTURE_RELAXED = 2,
    DRIVER_EVENT_BLOCKING = 1,
    DRIVER_EVENT_UNTIMED = 2,
    DRIVER_HOST_MEMORY = 1,
    DRIVER_GPU_MEMORY = 2,
};

/* X(name, the suffix of its symbol, parameters) */
// clang-format off
#define DRIVER_CALLS(X) \
    X(cuGetErrorString, , (cu_result, const char **)) \
    X(cuInit, , (unsigned)) \
    X(cuDriverGetVersion, , (int *)) \
    X(cuDeviceGetCount, , (int *)) \
    X(cuDeviceGet, , (int *, int)) \
    X(cuDeviceGetName, , (char *, int, int)) \
    X(cuDevicePrimaryCtxRetain, , (cu_context *, int)) \
    X(cuDevicePrimaryCtxRelease, _v2, (int)) \
    X(cuCtxPushCurrent, _v2, (cu_context)) \
    X(cuCtxPopCurrent, _v2, (cu_context *)) \
    X(cuThreadExchangeStreamCaptureMode, , (unsigned *)) \
    X(cuModuleLoadData, , (cu_module *, const void *)) \
    X(cuModuleUnload, , (cu_module)) \
    X(cuModuleGetFunction, , (cu_function *, cu_module, const char *)) \
    X(cuMemGetInfo, _v2, (size_t *, size_t *)) \
    X(cuMemAlloc, _v2, (cu_address *, size_t)) \
    X(cuMemFree, _v2, (cu_address)) \
    X(cuMemHostAlloc, , (void **, size_t, unsigned)) \
    X(cuMemFreeHost, , (void *)) \
    X(cuStreamCreate, , (cu_stream *, unsigned)) \
    X(cuStreamDestroy, _v2, (cu_stream)) \
    X(cuStreamSynchronize, , (cu_stream)) \
    X(cuEventCreate, , (cu_event *, unsigned)) \
    X(cuEventDestroy, _v2, (cu_event)) \
    X(cuEventRecord, , (cu_event, cu_stream)) \
    X(cuEventSynchronize, , (cu_event)) \
    X(cuMemsetD8Async, , (cu_address, unsigned char, size_t, cu_stream)) \
    X(cuMemcpy2DAsync, _v2, (const struct CUDA_MEMCPY2D_st *, cu_stream)) \
    X(cuMemcpyHtoDAsync, _v2, (cu_address, const void *, size_t, cu_stream)) \
    X(cuMemcpyDtoHAsync, _v2, (void *, cu_address, size_t, cu_stream)) \
    X(cuMemcpyDtoDAsync, _v2, (cu_address, cu_address, size_t, cu_stream)) \
    X(cuLaunchKernel, , (cu_function, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, \
                         cu_stream, void **, void **))
// clang-format on

struct driver {
#define DRIVER_FIELD(name, suffix, parameters) __typeof__(cu_result parameters) *(name);
    DRIVER_CALLS(DRIVER_FIELD)
#undef DRIVER_FIELD
    /* A fat binary for each file of kernels; ends with NULL. */
    const void *const *images;
    int images_version; /* of their toolkit, as cuDriverGetVersion() counts */
};

/* There is nothing to release: the driver's own threads outlive any attempt to unload it. */
bool driver_load(struct driver *driver, samepix_error *error);

#endif
