#include "gpu.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "kernel.h"

/* The process that started the driver, or 0. */
static _Atomic pid_t driver_process;

static bool fail_after_fork(samepix_error *error) {
    return fail(error, SAMEPIX_UNAVAILABLE,
                "CUDA cannot be used after fork() once the parent has used it; start the process with spawn "
                "or exec, or use --device cpu");
}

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
    pid_t first = 0;
    if (!atomic_compare_exchange_strong(&driver_process, &first, getpid()) && first != getpid())
        return fail_after_fork(error);
    const cu_result started = gpu->driver.cuInit(0);
    /* Then another library started it in the parent. */
    if (started == DRIVER_NOT_INITIALISED)
        return fail(
            error, SAMEPIX_UNAVAILABLE,
            "CUDA failed to start (cuInit returned %u), as it does after fork() once the parent has used it",
            started);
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
    const char *guards = getenv("SAMEPIX_CUDA_GUARDS");
    gpu->checks_guards = guards && !strcmp(guards, "1");
    if (!driver_load(&gpu->driver, error) || !find_device(gpu, index, error) ||
        !CHECKED(cuDevicePrimaryCtxRetain, &context, gpu->handle))
        return false;
    gpu->context = context;
    if (!gpu_enter(gpu, error))
        return false;
    const bool loaded = load_modules(gpu, error) && CHECKED(cuMemGetInfo, &free_bytes, &total_bytes);
    gpu_leave(gpu);
    gpu->memory_budget = memory_budget ? MIN(memory_budget, free_bytes) : free_bytes / 2;
    return loaded;
}

void gpu_close(struct gpu *gpu) {
    samepix_error ignored;
    if (!gpu->context || !gpu_enter(gpu, &ignored))
        return;
    for (int index = 0; index < MAX_MODULES && gpu->modules[index]; index++)
        (void)gpu->driver.cuModuleUnload(gpu->modules[index]);
    gpu_leave(gpu);
    (void)gpu->driver.cuDevicePrimaryCtxRelease(gpu->handle);
}

/* While the host captures a graph in global mode, as torch does, a thread in the default mode may not
 * allocate. */
static _Thread_local struct {
    int visits;
    unsigned hosts_mode;
} capture;

bool gpu_enter(const struct gpu *gpu, samepix_error *error) {
    if (driver_process != getpid())
        return fail_after_fork(error);
    if (!CHECKED(cuCtxPushCurrent, gpu->context))
        return false;
    if (!capture.visits++) {
        capture.hosts_mode = DRIVER_CAPTURE_RELAXED;
        (void)gpu->driver.cuThreadExchangeStreamCaptureMode(&capture.hosts_mode);
    }
    return true;
}

void gpu_leave(const struct gpu *gpu) {
    cu_context ours = NULL;
    if (!--capture.visits)
        (void)gpu->driver.cuThreadExchangeStreamCaptureMode(&capture.hosts_mode);
    (void)gpu->driver.cuCtxPopCurrent(&ours);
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

bool gpu_create_stream(const struct gpu *gpu, struct gpu_stream *stream, samepix_error *error) {
    cu_stream work = NULL;
    cu_event end = NULL;
    if (!CHECKED(cuStreamCreate, &work, DRIVER_STREAM_NON_BLOCKING))
        return false;
    if (!CHECKED(cuEventCreate, &end, DRIVER_EVENT_BLOCKING | DRIVER_EVENT_UNTIMED)) {
        (void)gpu->driver.cuStreamDestroy(work);
        return false;
    }
    *stream = (struct gpu_stream){work, end};
    return true;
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

void gpu_destroy_stream(const struct gpu *gpu, struct gpu_stream stream) {
    if (!stream.work)
        return;
    (void)gpu->driver.cuEventDestroy(stream.end);
    (void)gpu->driver.cuStreamDestroy(stream.work);
}

bool gpu_upload(const struct gpu *gpu, struct gpu_stream stream, void *target, const void *source,
                size_t bytes, samepix_error *error) {
    return !bytes || CHECKED(cuMemcpyHtoDAsync, (uintptr_t)target, source, bytes, stream.work);
}

bool gpu_upload_rows(const struct gpu *gpu, struct gpu_stream stream, void *target, size_t target_pitch,
                     const void *source, size_t source_pitch, size_t row_bytes, size_t rows,
                     samepix_error *error) {
    const struct cu_rows_copy copy = {
        {.memory = DRIVER_HOST_MEMORY, .host = source, .pitch = source_pitch},
        {.memory = DRIVER_GPU_MEMORY, .device = (uintptr_t)target, .pitch = target_pitch},
        row_bytes,
        rows};
    return !rows || CHECKED(cuMemcpy2DAsync, (const struct CUDA_MEMCPY2D_st *)&copy, stream.work);
}

bool gpu_fill(const struct gpu *gpu, struct gpu_stream stream, void *target, uint8_t value, size_t bytes,
              samepix_error *error) {
    return !bytes || CHECKED(cuMemsetD8Async, (uintptr_t)target, value, bytes, stream.work);
}

bool gpu_download(const struct gpu *gpu, struct gpu_stream stream, void *target, const void *source,
                  size_t bytes, samepix_error *error) {
    return !bytes || CHECKED(cuMemcpyDtoHAsync, target, (uintptr_t)source, bytes, stream.work);
}

bool gpu_copy(const struct gpu *gpu, struct gpu_stream stream, void *target, const void *source, size_t bytes,
              samepix_error *error) {
    return !bytes || CHECKED(cuMemcpyDtoDAsync, (uintptr_t)target, (uintptr_t)source, bytes, stream.work);
}

bool gpu_launch(const struct gpu *gpu, struct gpu_stream stream, cu_function kernel, int64_t blocks,
                void **parameters, samepix_error *error) {
    if (blocks > INT32_MAX)
        return fail(error, SAMEPIX_TOO_LARGE, "too much work for one CUDA launch");
    return !blocks || CHECKED(cuLaunchKernel, kernel, (unsigned)blocks, 1, 1, BLOCK_THREADS, 1, 1, 0,
                              stream.work, parameters, NULL);
}

bool gpu_wait(const struct gpu *gpu, struct gpu_stream stream, samepix_error *error) {
    if (CHECKED(cuEventRecord, stream.end, stream.work) && CHECKED(cuEventSynchronize, stream.end))
        return true;
    /* What was queued must not outlive its memory. */
    (void)gpu->driver.cuStreamSynchronize(stream.work);
    return false;
}
