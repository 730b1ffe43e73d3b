#include "emulator.h"

#include <sanitizer/asan_interface.h>
#include <stdatomic.h>
#include <string.h>

#include "driver.h"
#include "emulated_memory.h"
#include "engine/plan/device.h"
#include "step.h"

enum { FAULT = 999, TOOLKIT_VERSION = 13000, MAX_SHARED_BYTES = 48 << 10, MAX_ARGUMENT_BYTES = 4096 };

/* Every call that needs a context, and can fail, starts with this. */
#define ENTER()                                                                                              \
    REQUIRE(has_context());                                                                                  \
    if (is_faulty(__func__))                                                                                 \
    return FAULT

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

static cu_function kernels;
static atomic_long calls, contexts, modules, streams;
static _Thread_local cu_context current;

long emulator_setting(const char *name, long otherwise) {
    const char *text = getenv(name);
    return text ? strtol(text, NULL, 10) : otherwise;
}

static bool has_context(void) {
    return current && contexts > 0;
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
    if (++calls != emulator_setting("EMULATOR_FAIL", 0))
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

static void push(struct work ***last, struct work work) {
    struct work *copy = malloc(sizeof *copy);
    REQUIRE(copy);
    *copy = work;
    **last = copy;
    *last = &copy->next;
}

static void check_addresses(const struct step *step) {
    const struct axis *x = &step->stage.x.axis, *y = &step->stage.y.axis, *tail = &step->stage.tail.axis;
    const void *addresses[] = {step->in,   step->out,   step->digits, step->spans,  step->stage.table,
                               x->first,   x->count,    x->weights,   y->first,     y->count,
                               y->weights, tail->first, tail->count,  tail->weights};
    for (size_t index = 0; index < COUNT_OF(addresses); index++)
        REQUIRE(!addresses[index] || memory_is_on_gpu(addresses[index], 0));
}

/* Returns the number of images in a resize launch, or 1 for any other. */
static size_t check_steps(const struct work *work) {
    if (strcmp(work->kernel->argument_type, "struct launch") != 0)
        return 1;
    const struct launch *launch = work->thread.arguments;
    REQUIRE(memory_is_on_gpu(launch->steps, sizeof *launch->steps) &&
            memory_is_on_gpu(launch->step_of_block, work->blocks * sizeof *launch->step_of_block));
    const uint32_t first = launch->step_of_block[0], last = launch->step_of_block[work->blocks - 1];
    for (uint32_t index = first; index <= last; index++)
        check_addresses(&launch->steps[index]);
    return last - first + 1;
}

static void run_grid(struct work *work) {
    const struct CUfunc_st *kernel = work->kernel;
    const bool backwards = emulator_setting("EMULATOR_BACKWARDS", 0);
    struct emulated_thread *at = &work->thread;
    log_line(kernel->name, NULL, check_steps(work));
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
    REQUIRE(memory_is_on_gpu(address, bytes));
    push(&first, (struct work){.target = (void *)address, .bytes = bytes, .next = older});
}

static void free_work(struct work *work) {
    for (struct work *next = NULL; work; work = next) {
        next = work->next;
        free((void *)work->thread.arguments);
        free(work);
    }
}

/* Work reaches only the blocks that it names, directly or in its arguments. */
static void expose_memory(cu_stream stream, bool exposed) {
    for (const struct work *work = stream->first; work; work = work->next) {
        const void *const *words = work->thread.arguments;
        memory_expose(work->target, exposed);
        memory_expose(work->source, exposed);
        for (size_t index = 0; work->kernel && index < work->kernel->argument_bytes / sizeof *words; index++)
            memory_expose(words[index], exposed);
    }
}

static cu_result cuStreamSynchronize(cu_stream stream) {
    REQUIRE(has_context() && stream);
    expose_memory(stream, true);
    for (struct work *work = stream->first; work; work = work->next) {
        if (work->kernel) {
            set_fences(stream, true);
            run_grid(work);
            set_fences(stream, false);
        } else {
            memcpy(work->target, work->source, work->bytes);
        }
    }
    expose_memory(stream, false);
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
    REQUIRE(memory_is_on_gpu(target, bytes) == to_gpu && memory_is_on_gpu(source, bytes) == from_gpu);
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
    REQUIRE(has_context() && !stream->first && !stream->fences);
    free(stream);
    streams--;
    return 0;
}

static cu_result cuMemAlloc(cu_address *address, size_t bytes) {
    ENTER();
    *address = (uintptr_t)memory_allocate(bytes, false);
    return *address ? 0 : DRIVER_OUT_OF_MEMORY;
}

static cu_result cuMemHostAlloc(void **memory, size_t bytes, unsigned flags) {
    ENTER();
    *memory = memory_allocate(bytes, true);
    return 0;
}

static cu_result cuMemFree(cu_address address) {
    REQUIRE(has_context());
    memory_free(pointer_to(address), false);
    return 0;
}

static cu_result cuMemFreeHost(void *memory) {
    REQUIRE(has_context());
    memory_free(memory, true);
    return 0;
}

static cu_result cuMemGetInfo(size_t *free_bytes, size_t *total_bytes) {
    ENTER();
    *free_bytes = *total_bytes = (size_t)4 << 30;
    return 0;
}

static int driver_version(void) {
    return (int)emulator_setting("EMULATOR_VERSION", TOOLKIT_VERSION);
}

static cu_result cuModuleLoadData(cu_module *module, const void *image) {
    ENTER();
    if (driver_version() < TOOLKIT_VERSION)
        return FAULT;
    *module = (cu_module)&modules;
    modules++;
    return 0;
}

static cu_result cuModuleUnload(cu_module module) {
    REQUIRE(has_context());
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
    REQUIRE(--contexts > 0 || (memory_is_all_free() && !streams && !modules));
    log_line("peak", NULL, memory_peak());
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
    REQUIRE(index >= 0 && index < emulator_setting("EMULATOR_DEVICES", 1));
    *device = index;
    return is_faulty(__func__) ? FAULT : 0;
}

static cu_result cuDeviceGetCount(int *count) {
    *count = (int)emulator_setting("EMULATOR_DEVICES", 1);
    return is_faulty(__func__) ? FAULT : 0;
}

static cu_result cuDriverGetVersion(int *version) {
    *version = driver_version();
    return is_faulty(__func__) ? FAULT : 0;
}

static cu_result cuInit(unsigned flags) {
    return is_faulty(__func__) ? FAULT : emulator_setting("EMULATOR_DEVICES", 1) ? 0 : DRIVER_NO_DEVICE;
}

static cu_result cuGetErrorString(cu_result result, const char **text) {
    *text = "an emulated fault";
    return 0;
}

bool driver_load(struct driver *driver, samepix_error *error) {
    static const void *const images[] = {"", NULL};
#define DRIVER_ENTRY(name, suffix, parameters) name,
    *driver = (struct driver){DRIVER_CALLS(DRIVER_ENTRY) images, TOOLKIT_VERSION, fence};
    return true;
}

const char *cuda_build_description(void) {
    return "emulated on the CPU, for tests";
}
