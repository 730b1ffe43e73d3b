/* The real driver. It is opened only when a GPU is asked for, and the kernels are plain read-only data, so a
 * run on the CPU pays for neither. cuda.mk defines CUDA_IMAGES and CUDA_TARGETS. */
#include "driver.h"
#include "engine/plan/device.h"
#include "entry.h"

#include <dlfcn.h>
#include <string.h>

#define SYMBOL_ROW(name, suffix, parameters) {#name #suffix, offsetof(struct driver, name)},
static const struct {
    char name[48];
    size_t field;
} symbols[] = {DRIVER_CALLS(SYMBOL_ROW)};

/* Only now, because it turns each plain name into a macro for the current version of the call. */
#include <cuda.h>

#define QUOTED(name) #name
#define EXPANDED(name) QUOTED(name)
#define CHECK_CALL(name, suffix, parameters)                                                                 \
    _Static_assert(__builtin_types_compatible_p(__typeof__(name##suffix), cu_result parameters) &&           \
                       sizeof(EXPANDED(name)) == sizeof(#name #suffix),                                      \
                   #name " differs from cuda.h");
DRIVER_CALLS(CHECK_CALL)
#define CHECK_VALUE(ours, theirs) _Static_assert((int)(ours) == (int)(theirs), #ours " differs from cuda.h")
CHECK_VALUE(DRIVER_OUT_OF_MEMORY, CUDA_ERROR_OUT_OF_MEMORY);
CHECK_VALUE(DRIVER_NOT_INITIALISED, CUDA_ERROR_NOT_INITIALIZED);
CHECK_VALUE(DRIVER_NO_DEVICE, CUDA_ERROR_NO_DEVICE);
CHECK_VALUE(DRIVER_NOT_FOUND, CUDA_ERROR_NOT_FOUND);
CHECK_VALUE(DRIVER_STREAM_NON_BLOCKING, CU_STREAM_NON_BLOCKING);
CHECK_VALUE(DRIVER_CAPTURE_RELAXED, CU_STREAM_CAPTURE_MODE_RELAXED);
CHECK_VALUE(DRIVER_EVENT_BLOCKING, CU_EVENT_BLOCKING_SYNC);
CHECK_VALUE(DRIVER_EVENT_UNTIMED, CU_EVENT_DISABLE_TIMING);
CHECK_VALUE(DRIVER_HOST_MEMORY, CU_MEMORYTYPE_HOST);
CHECK_VALUE(DRIVER_GPU_MEMORY, CU_MEMORYTYPE_DEVICE);
CHECK_VALUE(sizeof(struct cu_rows_copy), sizeof(CUDA_MEMCPY2D));
#define CHECK_FIELD(ours, theirs)                                                                            \
    CHECK_VALUE(offsetof(struct cu_rows_copy, ours), offsetof(CUDA_MEMCPY2D, theirs))
CHECK_FIELD(source.memory, srcMemoryType);
CHECK_FIELD(source.host, srcHost);
CHECK_FIELD(source.pitch, srcPitch);
CHECK_FIELD(target.memory, dstMemoryType);
CHECK_FIELD(target.device, dstDevice);
CHECK_FIELD(target.pitch, dstPitch);
CHECK_FIELD(row_bytes, WidthInBytes);
CHECK_FIELD(rows, Height);

#define IMAGE(name, path)                                                                                    \
    __asm__(".pushsection .rodata\n.balign 64\n" #name ":\n.incbin " #path "\n.popsection");                 \
    extern const uint8_t name[] __attribute__((visibility("hidden")));
CUDA_IMAGES
#undef IMAGE
#define IMAGE(name, path) name,
static const void *const images[] = {CUDA_IMAGES NULL};

bool driver_load(struct driver *driver, samepix_error *error) {
    void *library = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
    if (!library)
        return fail(error, SAMEPIX_UNAVAILABLE, "no CUDA driver (%s); install NVIDIA's, or use --device cpu",
                    dlerror());
    memset(driver, 0, sizeof *driver);
    driver->images = images;
    driver->images_version = CUDA_VERSION;
    for (size_t index = 0; index < COUNT_OF(symbols); index++) {
        void *address = dlsym(library, symbols[index].name);
        if (!address)
            return fail(error, SAMEPIX_UNAVAILABLE, "the CUDA driver is too old: it has no %s",
                        symbols[index].name);
        memcpy((uint8_t *)driver + symbols[index].field, &address, sizeof address);
    }
    return true;
}

const char *cuda_build_description(void) {
    return CUDA_TARGETS;
}
