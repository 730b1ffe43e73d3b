/* The driver's calls on devices, contexts and memory. It lacks those that change a setting for the whole
 * process, such as cuDevicePrimaryCtxSetFlags(), so that a guest library cannot come to rely on one. */
#include <stdio.h>
#include <unistd.h>

#include "calls.h"
#include "memory.h"

atomic_long live_objects;
static atomic_long calls, retained;
static _Atomic pid_t initialised_in;
static _Thread_local int pushed;
static _Thread_local CUstreamCaptureMode capture_mode = CU_STREAM_CAPTURE_MODE_GLOBAL;

static bool is_pushed(void) {
    return pushed > 0 && retained > 0 && initialised_in == getpid();
}

/* As if the host were always capturing a graph. */
bool has_context(void) {
    return is_pushed() && capture_mode == CU_STREAM_CAPTURE_MODE_RELAXED;
}

bool is_faulty(const char *call) {
    const char *only = getenv("EMULATOR_FAIL_CALL");
    if ((only && strcmp(only, call) != 0) || ++calls != emulator_setting("EMULATOR_FAIL", 0))
        return false;
    emulator_log("fault %.*s", (int)strcspn(call, "_"), call);
    return true;
}

#define OUTCOME (is_faulty(__func__) ? CUDA_ERROR_UNKNOWN : CUDA_SUCCESS)

int driver_version(void) {
    return (int)emulator_setting("EMULATOR_VERSION", CUDA_VERSION);
}

CUresult cuGetErrorString(CUresult result, const char **text) {
    *text = "an emulated fault";
    return CUDA_SUCCESS;
}

CUresult cuInit(unsigned flags) {
    if (initialised_in && initialised_in != getpid())
        return CUDA_ERROR_NOT_INITIALIZED;
    initialised_in = getpid();
    return emulator_setting("EMULATOR_DEVICES", 1) ? OUTCOME : CUDA_ERROR_NO_DEVICE;
}

CUresult cuDriverGetVersion(int *version) {
    *version = driver_version();
    return OUTCOME;
}

CUresult cuDeviceGetCount(int *count) {
    *count = (int)emulator_setting("EMULATOR_DEVICES", 1);
    return OUTCOME;
}

CUresult cuDeviceGet(CUdevice *device, int index) {
    REQUIRE(index >= 0 && index < emulator_setting("EMULATOR_DEVICES", 1));
    *device = index;
    return OUTCOME;
}

CUresult cuDeviceGetName(char *name, int size, CUdevice device) {
    snprintf(name, (size_t)size, "an emulated GPU");
    return OUTCOME;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice device) {
    if (is_faulty(__func__))
        return CUDA_ERROR_UNKNOWN;
    *context = (CUcontext)&retained;
    retained++;
    return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRelease(CUdevice device) {
    REQUIRE(initialised_in == getpid() && !pushed);
    REQUIRE(--retained > 0 || (memory_is_all_free() && !live_objects));
    emulator_log("peak %zu", memory_peak());
    return CUDA_SUCCESS;
}

/* These three cannot be made to fail, because teardown calls them too. */
CUresult cuCtxPushCurrent(CUcontext context) {
    pushed++;
    REQUIRE(context == (CUcontext)&retained && is_pushed());
    return CUDA_SUCCESS;
}

CUresult cuCtxPopCurrent(CUcontext *context) {
    REQUIRE(is_pushed() && (pushed > 1 || capture_mode == CU_STREAM_CAPTURE_MODE_GLOBAL));
    *context = (CUcontext)&retained;
    pushed--;
    return CUDA_SUCCESS;
}

CUresult cuThreadExchangeStreamCaptureMode(CUstreamCaptureMode *mode) {
    const CUstreamCaptureMode before = capture_mode;
    capture_mode = *mode;
    *mode = before;
    return CUDA_SUCCESS;
}

CUresult cuMemGetInfo(size_t *free_bytes, size_t *total_bytes) {
    ENTER();
    *free_bytes = *total_bytes = (size_t)4 << 30;
    return CUDA_SUCCESS;
}

CUresult cuMemAlloc(CUdeviceptr *address, size_t bytes) {
    ENTER();
    *address = memory_allocate(bytes);
    return *address ? CUDA_SUCCESS : CUDA_ERROR_OUT_OF_MEMORY;
}

CUresult cuMemFree(CUdeviceptr address) {
    REQUIRE(has_context());
    memory_free(address);
    return CUDA_SUCCESS;
}

CUresult cuMemHostAlloc(void **memory, size_t bytes, unsigned flags) {
    ENTER();
    *memory = memory_allocate_pinned(bytes);
    return CUDA_SUCCESS;
}

CUresult cuMemFreeHost(void *memory) {
    REQUIRE(has_context());
    memory_free_pinned(memory);
    return CUDA_SUCCESS;
}
