/* The driver's calls on streams and events. Work is only listed until somebody waits for it, so a missing
 * wait shows as a wrong result. */
#include <inttypes.h>

#include "calls.h"
#include "memory.h"
#include "ptx/machine.h"

struct work {
    enum { COPY, GUARD, LAUNCH } kind;
    uint8_t *target;
    const uint8_t *source;
    size_t bytes, rows, target_pitch, source_pitch;
    CUdeviceptr guard;
    uint8_t value;
    CUfunction kernel;
    uint32_t blocks, threads;
    uint8_t *parameters;
    struct work *next;
};

struct CUstream_st {
    struct work *first, **last;
    struct machine machine;
};

struct CUevent_st {
    CUstream stream;
    struct work **position;
};

static CUresult queue(CUstream stream, struct work work) {
    *stream->last = emulator_allocate(1, sizeof work);
    **stream->last = work;
    stream->last = &(*stream->last)->next;
    return CUDA_SUCCESS;
}

static void launch(CUstream stream, const struct work *work) {
    struct machine *machine = &stream->machine;
    machine->kernel_name = function_name(work->kernel);
    machine->program = function_program(work->kernel);
    machine->parameters = work->parameters;
    machine_run(machine, work->blocks, work->threads);
    const struct counts *counts = &machine->counts;
    emulator_log("%s %" PRIu32 " %" PRIu64 " %" PRIu64 " %" PRIu64 " %" PRIu64, machine->kernel_name,
                 work->blocks, counts->instructions, counts->bytes_read, counts->bytes_written,
                 counts->shared_cycles);
}

static void set_guard(const struct work *work, bool guarded) {
    const size_t early = (size_t)emulator_setting("EMULATOR_EARLY_GUARDS", 0);
    const size_t before = MIN(early, offset_of(work->guard));
    memory_guard(work->guard - before, before + work->bytes, guarded);
}

static void run_all(CUstream stream) {
    uint8_t *last_guard = NULL;
    for (const struct work *work = stream->first; work; work = work->next) {
        if (work->kind == GUARD) {
            last_guard = memset(work->target, work->value, work->bytes);
            set_guard(work, true);
        } else if (work->kind == LAUNCH) {
            launch(stream, work);
            if (last_guard && emulator_setting("EMULATOR_SCRIBBLE", 0))
                ++*last_guard;
        }
        for (size_t row = 0; row < work->rows; row++)
            memcpy(work->target + row * work->target_pitch, work->source + row * work->source_pitch,
                   work->bytes);
    }
    for (struct work *next = NULL; stream->first; stream->first = next) {
        next = stream->first->next;
        if (stream->first->kind == GUARD)
            set_guard(stream->first, false);
        free(stream->first->parameters);
        free(stream->first);
    }
    stream->last = &stream->first;
    emulator_log("wait");
}

CUresult cuStreamCreate(CUstream *stream, unsigned flags) {
    ENTER();
    *stream = emulator_allocate(1, sizeof **stream);
    (*stream)->last = &(*stream)->first;
    live_objects++;
    return CUDA_SUCCESS;
}

CUresult cuStreamDestroy(CUstream stream) {
    REQUIRE(has_context() && !stream->first);
    free(stream->machine.registers);
    free(stream);
    live_objects--;
    return CUDA_SUCCESS;
}

/* Cannot be made to fail, because it is what a caller falls back on. */
CUresult cuStreamSynchronize(CUstream stream) {
    REQUIRE(has_context() && stream);
    run_all(stream);
    return CUDA_SUCCESS;
}

CUresult cuEventCreate(CUevent *event, unsigned flags) {
    ENTER();
    *event = emulator_allocate(1, sizeof **event);
    live_objects++;
    return CUDA_SUCCESS;
}

CUresult cuEventDestroy(CUevent event) {
    REQUIRE(has_context());
    free(event);
    live_objects--;
    return CUDA_SUCCESS;
}

CUresult cuEventRecord(CUevent event, CUstream stream) {
    ENTER();
    *event = (struct CUevent_st){stream, stream->last};
    return CUDA_SUCCESS;
}

CUresult cuEventSynchronize(CUevent event) {
    ENTER();
    REQUIRE(event->stream && event->position == event->stream->last);
    run_all(event->stream);
    return CUDA_SUCCESS;
}

CUresult cuLaunchKernel(CUfunction kernel, unsigned blocks, unsigned grid_y, unsigned grid_z,
                        unsigned threads, unsigned block_y, unsigned block_z, unsigned shared_bytes,
                        CUstream stream, void **parameters, void **extra) {
    ENTER();
    REQUIRE(blocks > 0 && blocks <= INT32_MAX && grid_y == 1 && grid_z == 1);
    REQUIRE(threads > 0 && block_y == 1 && block_z == 1 && !shared_bytes && !extra);
    const struct program *program = function_program(kernel);
    uint8_t *copy = emulator_allocate(program->parameter_bytes, 1);
    for (uint32_t index = 0; index < program->parameter_count; index++)
        memcpy(copy + program->parameters[index].offset, parameters[index], program->parameters[index].bytes);
    return queue(stream, (struct work){LAUNCH, .kernel = kernel, .blocks = blocks, .threads = threads,
                                       .parameters = copy});
}

CUresult cuMemsetD8Async(CUdeviceptr target, unsigned char value, size_t bytes, CUstream stream) {
    ENTER();
    return queue(stream, (struct work){GUARD, memory_at(target, bytes), .bytes = bytes, .guard = target,
                                       .value = value});
}

CUresult cuMemcpyHtoDAsync(CUdeviceptr target, const void *source, size_t bytes, CUstream stream) {
    ENTER();
    emulator_log("upload %zu", bytes);
    return queue(stream, (struct work){COPY, memory_at(target, bytes), source, bytes, 1});
}

CUresult cuMemcpyDtoHAsync(void *target, CUdeviceptr source, size_t bytes, CUstream stream) {
    ENTER();
    return queue(stream, (struct work){COPY, target, memory_at(source, bytes), bytes, 1});
}

CUresult cuMemcpyDtoDAsync(CUdeviceptr target, CUdeviceptr source, size_t bytes, CUstream stream) {
    ENTER();
    return queue(stream, (struct work){COPY, memory_at(target, bytes), memory_at(source, bytes), bytes, 1});
}

/* Only from pinned memory to the GPU. */
CUresult cuMemcpy2DAsync(const CUDA_MEMCPY2D *copy, CUstream stream) {
    ENTER();
    const size_t bytes = copy->WidthInBytes, rows = copy->Height;
    REQUIRE(copy->srcMemoryType == CU_MEMORYTYPE_HOST && copy->dstMemoryType == CU_MEMORYTYPE_DEVICE);
    REQUIRE(!copy->srcXInBytes && !copy->srcY && !copy->dstXInBytes && !copy->dstY);
    REQUIRE(bytes && rows && bytes <= MIN(copy->srcPitch, copy->dstPitch));
    REQUIRE(memory_is_pinned(copy->srcHost, (rows - 1) * copy->srcPitch + bytes));
    emulator_log("upload-rows %zu", rows * bytes);
    return queue(stream, (struct work){COPY, memory_at(copy->dstDevice, (rows - 1) * copy->dstPitch + bytes),
                                       copy->srcHost, bytes, rows, copy->dstPitch, copy->srcPitch});
}
