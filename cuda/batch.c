#include "batch.h"

#include <assert.h>

struct planned_launch {
    struct launch arguments;
    enum step_kernel kernel;
    uint32_t blocks;
};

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
    batch->stream = gpu_create_stream(batch->gpu, error);
    return batch->stream;
}

bool gpu_batch_reset(struct gpu_batch *batch, size_t capacity, samepix_error *error) {
    if (!batch->stream && !start(batch, error))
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
        piece->current_at = piece->source_at = take_slot(&batch->upload_end, layout_bytes(route->source));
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
        copy_rows(batch->pinned + piece->source_at, route->source.pitch, piece->input, piece->input_stride,
                  route->source);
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

static void fence_after(const struct gpu_batch *batch, size_t offset, size_t bytes) {
    if (batch->gpu->driver.fence)
        batch->gpu->driver.fence(batch->stream, batch->memory + offset + bytes, slot_bytes(bytes) - bytes);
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

static void place_step(const struct gpu_batch *batch, struct piece *piece, struct step *step,
                       size_t *scratch_end) {
    const struct route *route = piece->route;
    route_place_step(&route->steps[piece->steps_placed++], batch->memory + piece->tables_at, step);
    step->in = batch->memory + piece->current_at;
    const bool last = piece->steps_placed == route->length;
    const size_t bytes = last ? layout_bytes(route->result) : step_output_bytes(step);
    piece->current_at = last ? piece->result_at : take_slot(scratch_end, bytes);
    step->out = batch->memory + piece->current_at;
    fence_after(batch, piece->current_at, bytes);
}

/* Writes the steps and the block map, and lists the launches. */
static bool plan_launches(struct gpu_batch *batch, samepix_error *error) {
    size_t step_count = 0, block_count = 0;
    for (const struct piece *piece = batch->pieces; piece; piece = piece->next) {
        step_count += (size_t)piece->route->length;
        for (int index = 0; index < piece->route->length; index++)
            block_count += piece->route->steps[index].blocks;
        fence_after(batch, piece->tables_at, piece->route->tables.size);
        fence_after(batch, piece->source_at, layout_bytes(piece->route->source));
    }
    const size_t step_bytes = step_count * sizeof(struct step),
                 bytes = step_bytes + block_count * sizeof(uint32_t);
    const size_t steps_at = take_slot(&batch->upload_end, bytes);
    fence_after(batch, steps_at, bytes);
    size_t map_at = steps_at + step_bytes, scratch_end = batch->upload_end;
    struct step *steps = (struct step *)(batch->pinned + steps_at);
    uint32_t placed = 0;

    batch->launches.size = 0;
    for (const struct route_step *urgent; (urgent = most_urgent_step(batch));) {
        struct planned_launch launch = {
            {(const struct step *)(batch->memory + steps_at), (const uint32_t *)(batch->memory + map_at)},
            urgent->kernel};
        uint32_t *map = (uint32_t *)(batch->pinned + map_at);
        for (struct piece *piece = batch->pieces; piece; piece = piece->next) {
            const struct route_step *next = &piece->route->steps[piece->steps_placed];
            if (piece->steps_placed == piece->route->length || next->kernel != launch.kernel)
                continue;
            place_step(batch, piece, &steps[placed], &scratch_end);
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

bool gpu_batch_run(struct gpu_batch *batch, samepix_error *error) {
    const struct gpu *gpu = batch->gpu;
    const size_t results = batch->download_start;
    const bool queued =
        plan_launches(batch, error) &&
        gpu_upload(gpu, batch->stream, batch->memory, batch->pinned, batch->upload_end, error) &&
        gpu_batch_launch(batch, error) &&
        gpu_download(gpu, batch->stream, batch->pinned + results, batch->memory + results,
                     batch->capacity - results, error);
    /* After a failure too, since what was queued still uses the memory. */
    samepix_error later;
    return gpu_wait(gpu, batch->stream, queued ? error : &later) && queued;
}
