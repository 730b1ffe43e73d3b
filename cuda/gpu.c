#include "gpu.h"

#include <string.h>

#include "kernel.h"

static bool succeeded(const struct gpu *gpu, cu_result result, const char *call, samepix_error *error) {
    if (!result)
        return true;
    const char *text = NULL;
    if (gpu->driver.cuGetErrorString(result, &text) || !text)
        text = "unknown error";
    if (result == DRIVER_OUT_OF_MEMORY)
        return fail(error, SAMEPIX_NO_MEMORY,
                    "CUDA is out of memory (%s); free some, or lower --device-memory", call);
    return fail(error, SAMEPIX_UNAVAILABLE, "CUDA failed: %s (%s returned %u)", text, call, result);
}

#define CHECKED(call, ...) succeeded(gpu, gpu->driver.call(__VA_ARGS__), #call, error)

static bool find_device(struct gpu *gpu, int index, samepix_error *error) {
    const cu_result started = gpu->driver.cuInit(0);
    int count = 0;
    if (started != DRIVER_NO_DEVICE &&
        !(succeeded(gpu, started, "cuInit", error) && CHECKED(cuDeviceGetCount, &count)))
        return false;
    if (!count)
        return fail(error, SAMEPIX_UNAVAILABLE,
                    "no CUDA device; check CUDA_VISIBLE_DEVICES, or use --device cpu");
    if (index >= count)
        return fail(error, SAMEPIX_UNAVAILABLE, "no CUDA device %d; the last one is cuda:%d", index,
                    count - 1);
    return CHECKED(cuDeviceGet, &gpu->handle, index) &&
           CHECKED(cuDeviceGetName, gpu->model, (int)sizeof gpu->model - 1, gpu->handle);
}

/* Only a failed load shows that a driver is too old, since it runs most code from a later minor version. */
static bool fail_to_load(const struct gpu *gpu, int version, samepix_error *error) {
    const int needed = gpu->driver.images_version;
    if (version < needed)
        error_prefix(error,
                     "the kernels were built with CUDA %d.%d and the driver is for %d.%d; update it, or "
                     "build with an older toolkit",
                     needed / 1000, needed % 1000 / 10, version / 1000, version % 1000 / 10);
    else
        error_prefix(error, "cannot load the kernels on %s", gpu->model);
    return false;
}

static bool load_modules(struct gpu *gpu, samepix_error *error) {
    int version = 0;
    if (!CHECKED(cuDriverGetVersion, &version))
        return false;
    for (int index = 0; index < MAX_MODULES && gpu->driver.images[index]; index++) {
        cu_module module = NULL;
        if (!CHECKED(cuModuleLoadData, &module, gpu->driver.images[index]))
            return fail_to_load(gpu, version, error);
        gpu->modules[index] = module;
    }
    return true;
}

bool gpu_open(struct gpu *gpu, int index, size_t memory_budget, samepix_error *error) {
    cu_context context = NULL;
    size_t free_bytes = 0, total_bytes = 0;
    memset(gpu, 0, sizeof *gpu);
    /* A thread that waits for the GPU sleeps, and leaves its core to the decoders. */
    if (!driver_load(&gpu->driver, error) || !find_device(gpu, index, error) ||
        !CHECKED(cuDevicePrimaryCtxSetFlags, gpu->handle, DRIVER_SCHEDULE_BLOCKING) ||
        !CHECKED(cuDevicePrimaryCtxRetain, &context, gpu->handle))
        return false;
    gpu->context = context;
    if (!gpu_attach(gpu, error) || !load_modules(gpu, error) ||
        !CHECKED(cuMemGetInfo, &free_bytes, &total_bytes))
        return false;
    gpu->memory_budget = memory_budget ? MIN(memory_budget, free_bytes) : free_bytes / 2;
    return true;
}

void gpu_close(struct gpu *gpu) {
    if (!gpu->context)
        return;
    (void)gpu->driver.cuCtxSetCurrent(gpu->context);
    for (int index = 0; index < MAX_MODULES && gpu->modules[index]; index++)
        (void)gpu->driver.cuModuleUnload(gpu->modules[index]);
    (void)gpu->driver.cuCtxSetCurrent(NULL);
    (void)gpu->driver.cuDevicePrimaryCtxRelease(gpu->handle);
}

bool gpu_attach(const struct gpu *gpu, samepix_error *error) {
    return CHECKED(cuCtxSetCurrent, gpu->context);
}

uint8_t *gpu_allocate(const struct gpu *gpu, size_t bytes, samepix_error *error) {
    cu_address address = 0;
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the driver gives addresses as integers
    return CHECKED(cuMemAlloc, &address, MAX(bytes, 1)) ? (uint8_t *)(uintptr_t)address : NULL;
}

uint8_t *gpu_allocate_pinned(const struct gpu *gpu, size_t bytes, samepix_error *error) {
    void *memory = NULL;
    return CHECKED(cuMemHostAlloc, &memory, bytes, 0) ? memory : NULL;
}

cu_stream gpu_create_stream(const struct gpu *gpu, samepix_error *error) {
    cu_stream stream = NULL;
    return CHECKED(cuStreamCreate, &stream, DRIVER_STREAM_NON_BLOCKING) ? stream : NULL;
}

cu_function gpu_find_kernel(const struct gpu *gpu, const char *name, samepix_error *error) {
    for (int index = 0; index < MAX_MODULES && gpu->modules[index]; index++) {
        cu_function kernel = NULL;
        const cu_result result = gpu->driver.cuModuleGetFunction(&kernel, gpu->modules[index], name);
        if (result != DRIVER_NOT_FOUND)
            return succeeded(gpu, result, "cuModuleGetFunction", error) ? kernel : NULL;
    }
    error_set(error, SAMEPIX_UNAVAILABLE, "this build has no CUDA kernel named %s", name);
    return NULL;
}

void gpu_free(const struct gpu *gpu, void *memory) {
    if (memory)
        (void)gpu->driver.cuMemFree((uintptr_t)memory);
}

void gpu_free_pinned(const struct gpu *gpu, void *memory) {
    if (memory)
        (void)gpu->driver.cuMemFreeHost(memory);
}

void gpu_destroy_stream(const struct gpu *gpu, cu_stream stream) {
    if (stream)
        (void)gpu->driver.cuStreamDestroy(stream);
}

bool gpu_upload(const struct gpu *gpu, cu_stream stream, void *target, const void *source, size_t bytes,
                samepix_error *error) {
    return !bytes || CHECKED(cuMemcpyHtoDAsync, (uintptr_t)target, source, bytes, stream);
}

bool gpu_download(const struct gpu *gpu, cu_stream stream, void *target, const void *source, size_t bytes,
                  samepix_error *error) {
    return !bytes || CHECKED(cuMemcpyDtoHAsync, target, (uintptr_t)source, bytes, stream);
}

bool gpu_copy(const struct gpu *gpu, cu_stream stream, void *target, const void *source, size_t bytes,
              samepix_error *error) {
    return !bytes || CHECKED(cuMemcpyDtoDAsync, (uintptr_t)target, (uintptr_t)source, bytes, stream);
}

bool gpu_launch(const struct gpu *gpu, cu_stream stream, cu_function kernel, int64_t blocks,
                void **parameters, samepix_error *error) {
    if (blocks > INT32_MAX)
        return fail(error, SAMEPIX_TOO_LARGE, "too much work for one CUDA launch");
    return !blocks || CHECKED(cuLaunchKernel, kernel, (unsigned)blocks, 1, 1, BLOCK_THREADS, 1, 1, 0, stream,
                              parameters, NULL);
}

bool gpu_wait(const struct gpu *gpu, cu_stream stream, samepix_error *error) {
    return CHECKED(cuStreamSynchronize, stream);
}
