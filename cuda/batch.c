#include "batch.h"

#include <assert.h>

struct planned_launch {
    struct launch arguments;
    enum step_kernel kernel;
    uint32_t blocks;
};

struct gap {
    size_t offset, bytes;
};

enum { GUARD_BYTE = 0x6b };

static void free_memory(struct gpu_batch *batch) {
    gpu_free(batch->gpu, batch->memory);
    gpu_free_pinned(batch->gpu, batch->pinned);
    batch->memory = batch->pinned = NULL;
    batch->capacity = 0;
}

static bool start(struct gpu_batch *batch, samepix_error *error) {
#define KERNEL_NAME(name) #name,
    static const char *const names[] = {STEP_KERNELS(KERNEL_NAME)};
    for (int kernel = 0; kernel < STEP_KERNEL_COUNT; kernel++) {
        batch->kernels[kernel] = gpu_find_kernel(batch->gpu, names[kernel], error);
        if (!batch->kernels[kernel])
            return false;
    }
    return gpu_create_stream(batch->gpu, &batch->stream, error);
}

bool gpu_batch_reset(struct gpu_batch *batch, size_t capacity, samepix_error *error) {
    if (!batch->stream.work && !start(batch, error))
        return false;
    if (batch->capacity < capacity) {
        free_memory(batch);
        batch->memory = gpu_allocate(batch->gpu, capacity, error);
        batch->pinned = batch->memory ? gpu_allocate_pinned(batch->gpu, capacity, error) : NULL;
        if (!batch->pinned)
            return false;
        batch->capacity = capacity;
    }
    assert(batch->capacity % SLOT_ALIGNMENT == 0);
    batch->promised = batch->upload_end = 0;
    batch->download_start = batch->capacity;
    batch->pieces = NULL;
    return true;
}

void gpu_batch_free(struct gpu_batch *batch) {
    free_memory(batch);
    gpu_destroy_stream(batch->gpu, batch->stream);
    buffer_free(&batch->launches);
    buffer_free(&batch->gaps);
}

/* Takes the slot at `*end`, and moves that on. */
static size_t take_slot(size_t *end, size_t bytes) {
    *end += slot_bytes(bytes);
    return *end - slot_bytes(bytes);
}

static bool shares_tables(const struct piece *pieces, size_t index) {
    return index && pieces[index].route == pieces[index - 1].route;
}

void gpu_batch_add(struct gpu_batch *batch, struct piece *pieces, size_t count) {
    for (size_t index = 0; index < count; index++) {
        struct piece *piece = &pieces[index];
        const struct route *route = piece->route;
        piece->tables_at = shares_tables(pieces, index) ? pieces[index - 1].tables_at
                                                        : take_slot(&batch->upload_end, route->tables.size);
        if (!piece->input_is_pinned)
            piece->source_at = take_slot(&batch->upload_end, layout_bytes(route->source));
        piece->result_at = batch->download_start -= slot_bytes(layout_bytes(route->result));
        piece->steps_placed = 0;
        piece->next = batch->pieces;
        batch->pieces = piece;
        batch->promised += route->bytes;
    }
    assert(batch->promised <= batch->capacity);
}

static void copy_rows(uint8_t *target, size_t target_stride, const uint8_t *source, size_t source_stride,
                      struct layout layout) {
    if (layout.rows && target_stride == layout.row_bytes && source_stride == layout.row_bytes) {
        memcpy(target, source, layout.rows * layout.row_bytes);
        return;
    }
    for (size_t row = 0; row < layout.rows; row++)
        memcpy(target + row * target_stride, source + row * source_stride, layout.row_bytes);
}

void gpu_batch_copy_in(const struct gpu_batch *batch, const struct piece *pieces, size_t count) {
    for (size_t index = 0; index < count; index++) {
        const struct piece *piece = &pieces[index];
        const struct route *route = piece->route;
        if (route->tables.size && !shares_tables(pieces, index))
            memcpy(batch->pinned + piece->tables_at, route->tables.data, route->tables.size);
        if (!piece->input_is_pinned)
            copy_rows(batch->pinned + piece->source_at, route->source.pitch, piece->input,
                      piece->input_stride, route->source);
    }
}

void gpu_batch_copy_out(const struct gpu_batch *batch, const struct piece *pieces, size_t count) {
    for (const struct piece *piece = pieces; piece < pieces + count; piece++) {
        const struct layout layout = piece->route->result;
        for (size_t plane = 0; plane < layout.planes; plane++)
            copy_rows(piece->output + plane * piece->plane_stride, piece->output_stride,
                      batch->pinned + piece->result_at + plane * layout.rows * layout.pitch, layout.pitch,
                      layout);
    }
}

static bool note_gap_after(struct gpu_batch *batch, size_t offset, size_t bytes, samepix_error *error) {
    const struct gap gap = {offset + bytes, slot_bytes(bytes) - bytes};
    return !batch->gpu->checks_guards || buffer_append(&batch->gaps, &gap, sizeof gap, error);
}

/* The next step of the piece with the most left to do, so that the others can join in as it passes. */
static const struct route_step *most_urgent_step(const struct gpu_batch *batch) {
    const struct route_step *step = NULL;
    int most = 0;
    for (const struct piece *piece = batch->pieces; piece; piece = piece->next) {
        if (piece->route->length - piece->steps_placed > most) {
            most = piece->route->length - piece->steps_placed;
            step = &piece->route->steps[piece->steps_placed];
        }
    }
    return step;
}

static bool place_step(struct gpu_batch *batch, struct piece *piece, struct gpu_step *step,
                       size_t *scratch_end, samepix_error *error) {
    const struct route *route = piece->route;
    tables_place(&route->steps[piece->steps_placed++], batch->memory + piece->tables_at, step);
    step->in = batch->memory + piece->current_at;
    const bool last = piece->steps_placed == route->length;
    const size_t bytes = last ? layout_bytes(route->result) : step_output_bytes(step);
    piece->current_at = last ? piece->result_at : take_slot(scratch_end, bytes);
    step->out = batch->memory + piece->current_at;
    return note_gap_after(batch, piece->current_at, bytes, error);
}

static bool place_sources(struct gpu_batch *batch, size_t *scratch_end, samepix_error *error) {
    for (struct piece *piece = batch->pieces; piece; piece = piece->next) {
        const size_t bytes = layout_bytes(piece->route->source);
        if (piece->input_is_pinned)
            piece->source_at = take_slot(scratch_end, bytes);
        piece->current_at = piece->source_at;
        if (!note_gap_after(batch, piece->tables_at, piece->route->tables.size, error) ||
            !note_gap_after(batch, piece->source_at, bytes, error))
            return false;
    }
    return true;
}

/* Writes the steps and the block map, and lists the launches. */
static bool plan_launches(struct gpu_batch *batch, samepix_error *error) {
    size_t step_count = 0, block_count = 0;
    for (const struct piece *piece = batch->pieces; piece; piece = piece->next) {
        step_count += (size_t)piece->route->length;
        for (int index = 0; index < piece->route->length; index++)
            block_count += piece->route->steps[index].blocks;
    }
    const size_t step_bytes = step_count * sizeof(struct gpu_step),
                 bytes = step_bytes + block_count * sizeof(uint32_t);
    const size_t steps_at = take_slot(&batch->upload_end, bytes);
    size_t map_at = steps_at + step_bytes, scratch_end = batch->upload_end;
    struct gpu_step *steps = (struct gpu_step *)(batch->pinned + steps_at);
    uint32_t placed = 0;

    batch->launches.size = batch->gaps.size = 0;
    if (!note_gap_after(batch, steps_at, bytes, error) || !place_sources(batch, &scratch_end, error))
        return false;
    for (const struct route_step *urgent; (urgent = most_urgent_step(batch));) {
        struct planned_launch launch = {
            {(const struct gpu_step *)(batch->memory + steps_at), (const uint32_t *)(batch->memory + map_at)},
            urgent->kernel};
        uint32_t *map = (uint32_t *)(batch->pinned + map_at);
        for (struct piece *piece = batch->pieces; piece; piece = piece->next) {
            const struct route_step *next = &piece->route->steps[piece->steps_placed];
            if (piece->steps_placed == piece->route->length || next->kernel != launch.kernel)
                continue;
            if (!place_step(batch, piece, &steps[placed], &scratch_end, error))
                return false;
            steps[placed].first_block = launch.blocks;
            for (uint32_t block = 0; block < next->blocks; block++)
                map[launch.blocks++] = placed;
            placed++;
        }
        map_at += launch.blocks * sizeof *map;
        if (!buffer_append(&batch->launches, &launch, sizeof launch, error))
            return false;
    }
    assert(scratch_end <= batch->download_start);
    return true;
}

bool gpu_batch_launch(const struct gpu_batch *batch, samepix_error *error) {
    struct planned_launch *launches = (struct planned_launch *)batch->launches.data;
    for (size_t index = 0; index < batch->launches.size / sizeof *launches; index++) {
        void *parameters[] = {&launches[index].arguments};
        if (!gpu_launch(batch->gpu, batch->stream, batch->kernels[launches[index].kernel],
                        launches[index].blocks, parameters, error))
            return false;
    }
    return true;
}

static bool upload(const struct gpu_batch *batch, samepix_error *error) {
    const struct gap *gaps = (const struct gap *)batch->gaps.data;
    bool queued =
        gpu_upload(batch->gpu, batch->stream, batch->memory, batch->pinned, batch->upload_end, error);
    for (const struct piece *piece = batch->pieces; piece && queued; piece = piece->next) {
        const struct layout layout = piece->route->source;
        queued = !piece->input_is_pinned ||
                 gpu_upload_rows(batch->gpu, batch->stream, batch->memory + piece->source_at, layout.pitch,
                                 piece->input, piece->input_stride, layout.row_bytes, layout.rows, error);
    }
    for (size_t index = 0; index < batch->gaps.size / sizeof *gaps && queued; index++)
        queued = gpu_fill(batch->gpu, batch->stream, batch->memory + gaps[index].offset, GUARD_BYTE,
                          gaps[index].bytes, error);
    return queued;
}

static bool download_range(const struct gpu_batch *batch, size_t offset, size_t bytes, samepix_error *error) {
    return gpu_download(batch->gpu, batch->stream, batch->pinned + offset, batch->memory + offset, bytes,
                        error);
}

static bool download(const struct gpu_batch *batch, samepix_error *error) {
    const struct gap *gaps = (const struct gap *)batch->gaps.data;
    bool queued =
        download_range(batch, batch->download_start, batch->capacity - batch->download_start, error);
    for (size_t index = 0; index < batch->gaps.size / sizeof *gaps && queued; index++)
        queued = download_range(batch, gaps[index].offset, gaps[index].bytes, error);
    return queued;
}

static bool check_guards(const struct gpu_batch *batch, samepix_error *error) {
    const struct gap *gaps = (const struct gap *)batch->gaps.data;
    for (size_t index = 0; index < batch->gaps.size / sizeof *gaps; index++)
        for (size_t byte = 0; byte < gaps[index].bytes; byte++)
            if (batch->pinned[gaps[index].offset + byte] != GUARD_BYTE)
                return fail(error, SAMEPIX_UNAVAILABLE,
                            "a CUDA kernel wrote outside its image on %s; use --device cpu, and report this",
                            batch->gpu->model);
    return true;
}

bool gpu_batch_run(struct gpu_batch *batch, samepix_error *error) {
    const bool queued = plan_launches(batch, error) && upload(batch, error) &&
                        gpu_batch_launch(batch, error) && download(batch, error);
    /* After a failure too, since what was queued still uses the memory. */
    samepix_error later;
    return gpu_wait(batch->gpu, batch->stream, queued ? error : &later) && queued &&
           check_guards(batch, error);
}
