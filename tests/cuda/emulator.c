#include "emulator.h"

#include <pthread.h>
#include <sanitizer/asan_interface.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "driver.h"
#include "kernel.h"
#include "resize/device.h"

enum {
    FAULT = 999,
    RUBBISH = 0xa5,
    RUBBISH_BYTES = 1 << 20,
    MAX_SHARED_BYTES = 48 << 10,
    MAX_ARGUMENT_BYTES = 4096
};

#define REQUIRE(condition)                                                                                   \
    ((condition) ? (void)0 : (fprintf(stderr, "emulator: %s needs %s\n", __func__, #condition), abort()))

/* Every call that needs a context, and can fail, starts with this. */
#define ENTER()                                                                                              \
    REQUIRE(current &&contexts > 0);                                                                         \
    if (is_faulty(__func__))                                                                                 \
    return FAULT

struct allocation {
    uint8_t *start;
    size_t bytes;
    bool pinned;
    struct allocation *next;
};

/* A copy, a launch (with `kernel`) or a fence (with neither `kernel` nor `source`). */
struct work {
    void *target;
    const void *source;
    size_t bytes;
    cu_function kernel;
    uint32_t blocks;
    struct emulated_thread thread;
    struct work *next;
};

struct CUstream_st {
    struct work *first, **last, *fences;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct allocation *allocations;
static size_t bytes_in_use, peak_bytes;
static cu_function kernels;
static atomic_long calls, contexts, modules, streams;
static _Thread_local cu_context current;

static long setting(const char *name, long otherwise) {
    const char *text = getenv(name);
    return text ? strtol(text, NULL, 10) : otherwise;
}

static void log_line(const char *word, const char *text, size_t number) {
    const char *path = getenv("EMULATOR_LOG");
    FILE *file = path ? fopen(path, "a") : NULL;
    if (!file)
        return;
    if (text)
        fprintf(file, "%s %s\n", word, text);
    else
        fprintf(file, "%s %zu\n", word, number);
    fclose(file);
}

static bool is_faulty(const char *call) {
    if (++calls != setting("EMULATOR_FAIL", 0))
        return false;
    log_line("fault", call, 0);
    return true;
}

void emulator_register(struct CUfunc_st *kernel) {
    REQUIRE(kernel->shared_bytes <= MAX_SHARED_BYTES && kernel->argument_bytes + 8 <= MAX_ARGUMENT_BYTES);
    kernel->next = kernels;
    kernels = kernel;
}

static uint8_t *pointer_to(cu_address address) {
    return (uint8_t *)(uintptr_t)address; // NOLINT(performance-no-int-to-ptr)
}

static bool is_on_gpu(const uint8_t *start, size_t bytes) {
    bool found = false;
    pthread_mutex_lock(&lock);
    for (const struct allocation *block = allocations; block; block = block->next)
        found |= !block->pinned && start >= block->start && start + bytes <= block->start + block->bytes;
    pthread_mutex_unlock(&lock);
    return found;
}

static cu_result allocate(void **memory, size_t bytes, bool pinned) {
    REQUIRE(bytes > 0);
    pthread_mutex_lock(&lock);
    const bool fits = pinned || bytes_in_use + bytes <= (size_t)setting("EMULATOR_MEMORY", 4L << 30);
    if (fits) {
        struct allocation *block = malloc(sizeof *block);
        REQUIRE(block && !posix_memalign(memory, 256, bytes));
        memset(*memory, RUBBISH, MIN(bytes, RUBBISH_BYTES));
        *block = (struct allocation){*memory, bytes, pinned, allocations};
        allocations = block;
        bytes_in_use += pinned ? 0 : bytes;
        peak_bytes = MAX(peak_bytes, bytes_in_use);
    }
    pthread_mutex_unlock(&lock);
    return fits ? 0 : DRIVER_OUT_OF_MEMORY;
}

static cu_result release(void *memory, bool pinned) {
    pthread_mutex_lock(&lock);
    struct allocation **link = &allocations;
    while (*link && (*link)->start != memory)
        link = &(*link)->next;
    struct allocation *block = *link;
    REQUIRE(block && block->pinned == pinned);
    *link = block->next;
    bytes_in_use -= pinned ? 0 : block->bytes;
    pthread_mutex_unlock(&lock);
    free(block);
    free(memory);
    return 0;
}

static void push(struct work ***last, struct work work) {
    struct work *copy = malloc(sizeof *copy);
    REQUIRE(copy);
    *copy = work;
    **last = copy;
    *last = &copy->next;
}

static void run_grid(struct work *work) {
    const struct CUfunc_st *kernel = work->kernel;
    const bool backwards = setting("EMULATOR_BACKWARDS", 0);
    struct emulated_thread *at = &work->thread;
    at->shared = malloc(MAX(kernel->shared_bytes, 1));
    REQUIRE(at->shared);
    for (uint32_t block = 0; block < work->blocks; block++) {
        at->block = backwards ? work->blocks - 1 - block : block;
        memset(at->shared, RUBBISH, kernel->shared_bytes);
        for (at->phase = 0; at->phase < kernel->phases; at->phase++) {
            for (uint32_t thread = 0; thread < BLOCK_THREADS; thread++) {
                at->thread = backwards ? BLOCK_THREADS - 1 - thread : thread;
                kernel->run(at);
            }
        }
    }
    free(at->shared);
    log_line(kernel->name, NULL, work->blocks);
}

/* Copies may cross fences. Kernels may not. */
static void set_fences(cu_stream stream, bool closed) {
    for (const struct work *fence = stream->fences; fence; fence = fence->next) {
        if (closed)
            ASAN_POISON_MEMORY_REGION(fence->target, fence->bytes);
        else
            ASAN_UNPOISON_MEMORY_REGION(fence->target, fence->bytes);
    }
}

static void fence(cu_stream stream, const uint8_t *address, size_t bytes) {
    struct work *older = stream->fences, **first = &stream->fences;
    REQUIRE(is_on_gpu(address, bytes));
    push(&first, (struct work){.target = (void *)address, .bytes = bytes, .next = older});
}

static void free_work(struct work *work) {
    for (struct work *next = NULL; work; work = next) {
        next = work->next;
        free((void *)work->thread.arguments);
        free(work);
    }
}

static cu_result cuStreamSynchronize(cu_stream stream) {
    REQUIRE(current && stream);
    for (struct work *work = stream->first; work; work = work->next) {
        if (work->kernel) {
            set_fences(stream, true);
            run_grid(work);
            set_fences(stream, false);
        } else {
            memcpy(work->target, work->source, work->bytes);
        }
    }
    free_work(stream->first);
    free_work(stream->fences);
    *stream = (struct CUstream_st){.last = &stream->first};
    return is_faulty(__func__) ? FAULT : 0;
}

static cu_result cuLaunchKernel(cu_function kernel, unsigned blocks, unsigned grid_y, unsigned grid_z,
                                unsigned threads, unsigned block_y, unsigned block_z, unsigned shared_bytes,
                                cu_stream stream, void **parameters, void **extra) {
    ENTER();
    REQUIRE(blocks > 0 && blocks <= INT32_MAX && grid_y == 1 && grid_z == 1);
    REQUIRE(threads == BLOCK_THREADS && block_y == 1 && block_z == 1 && !shared_bytes && !extra);
    void *arguments = malloc(kernel->argument_bytes);
    REQUIRE(arguments);
    const struct emulated_thread thread = {memcpy(arguments, parameters[0], kernel->argument_bytes),
                                           kernel->has_count ? *(int64_t *)parameters[1] : 0};
    push(&stream->last, (struct work){.kernel = kernel, .blocks = blocks, .thread = thread});
    return 0;
}

static cu_result queue_copy(cu_stream stream, void *target, bool to_gpu, const void *source, bool from_gpu,
                            size_t bytes) {
    REQUIRE(is_on_gpu(target, bytes) == to_gpu && is_on_gpu(source, bytes) == from_gpu);
    push(&stream->last, (struct work){target, source, bytes});
    return 0;
}

static cu_result cuMemcpyHtoDAsync(cu_address target, const void *source, size_t bytes, cu_stream stream) {
    ENTER();
    return queue_copy(stream, pointer_to(target), true, source, false, bytes);
}

static cu_result cuMemcpyDtoHAsync(void *target, cu_address source, size_t bytes, cu_stream stream) {
    ENTER();
    return queue_copy(stream, target, false, pointer_to(source), true, bytes);
}

static cu_result cuMemcpyDtoDAsync(cu_address target, cu_address source, size_t bytes, cu_stream stream) {
    ENTER();
    return queue_copy(stream, pointer_to(target), true, pointer_to(source), true, bytes);
}

static cu_result cuStreamCreate(cu_stream *stream, unsigned flags) {
    ENTER();
    *stream = calloc(1, sizeof **stream);
    REQUIRE(*stream);
    (*stream)->last = &(*stream)->first;
    streams++;
    return 0;
}

static cu_result cuStreamDestroy(cu_stream stream) {
    REQUIRE(!stream->first && !stream->fences);
    free(stream);
    streams--;
    return 0;
}

static cu_result cuMemAlloc(cu_address *address, size_t bytes) {
    ENTER();
    void *memory = NULL;
    const cu_result result = allocate(&memory, bytes, false);
    *address = (uintptr_t)memory;
    return result;
}

static cu_result cuMemHostAlloc(void **memory, size_t bytes, unsigned flags) {
    ENTER();
    return allocate(memory, bytes, true);
}

static cu_result cuMemFree(cu_address address) {
    return release(pointer_to(address), false);
}

static cu_result cuMemFreeHost(void *memory) {
    return release(memory, true);
}

static cu_result cuMemGetInfo(size_t *free_bytes, size_t *total_bytes) {
    ENTER();
    *free_bytes = *total_bytes = (size_t)4 << 30;
    return 0;
}

static cu_result cuModuleLoadData(cu_module *module, const void *image) {
    ENTER();
    *module = (cu_module)&modules;
    modules++;
    return 0;
}

static cu_result cuModuleUnload(cu_module module) {
    modules--;
    return 0;
}

static cu_result cuModuleGetFunction(cu_function *found, cu_module module, const char *name) {
    ENTER();
    for (*found = kernels; *found && strcmp((*found)->name, name) != 0;)
        *found = (*found)->next;
    return *found ? 0 : DRIVER_NOT_FOUND;
}

/* Cannot be made to fail, because teardown calls it too. */
static cu_result cuCtxSetCurrent(cu_context context) {
    current = context;
    return 0;
}

static cu_result cuDevicePrimaryCtxRetain(cu_context *context, int device) {
    if (is_faulty(__func__))
        return FAULT;
    *context = (cu_context)&contexts;
    contexts++;
    return 0;
}

static cu_result cuDevicePrimaryCtxRelease(int device) {
    REQUIRE(--contexts > 0 || (!allocations && !streams && !modules));
    log_line("peak", NULL, peak_bytes);
    return 0;
}

static cu_result cuDevicePrimaryCtxSetFlags(int device, unsigned flags) {
    return is_faulty(__func__) ? FAULT : 0;
}

static cu_result cuDeviceGetName(char *name, int size, int device) {
    snprintf(name, (size_t)size, "emulated");
    return is_faulty(__func__) ? FAULT : 0;
}

static cu_result cuDeviceGet(int *device, int index) {
    REQUIRE(index >= 0 && index < setting("EMULATOR_DEVICES", 1));
    *device = index;
    return is_faulty(__func__) ? FAULT : 0;
}

static cu_result cuDeviceGetCount(int *count) {
    *count = (int)setting("EMULATOR_DEVICES", 1);
    return is_faulty(__func__) ? FAULT : 0;
}

static cu_result cuDriverGetVersion(int *version) {
    *version = 13000;
    return is_faulty(__func__) ? FAULT : 0;
}

static cu_result cuInit(unsigned flags) {
    return is_faulty(__func__) ? FAULT : setting("EMULATOR_DEVICES", 1) ? 0 : DRIVER_NO_DEVICE;
}

static cu_result cuGetErrorString(cu_result result, const char **text) {
    *text = "an emulated fault";
    return 0;
}

bool driver_load(struct driver *driver, samepix_error *error) {
    static const void *const images[] = {"", NULL};
#define DRIVER_ENTRY(name, suffix, parameters) name,
    *driver = (struct driver){DRIVER_CALLS(DRIVER_ENTRY) images, fence};
    return true;
}

const char *cuda_build_description(void) {
    return "emulated on the CPU, for tests";
}
