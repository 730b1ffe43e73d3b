/* Streams rows through a plan. Each kernel pulls what it needs from the ring before it, so a row is used
 * while it is in cache and memory does not grow with the image's height. */
#include <assert.h>

#include "engine/plan/plan.h"

struct cursor {
    int32_t next, end; /* positions in the ring's list of rows */
    int32_t next_slot;
    uint8_t *storage;
    const uint8_t **slots;
};

struct run {
    const samepix_plan *plan;
    const struct row_source *source;
    uint8_t *scratch;
    uint8_t *direct_output; /* set if the last kernel can write the caller's rows itself */
    size_t output_stride;
    samepix_error *error;
    struct cursor cursors[MAX_STAGES + 1];
};

static bool advance(struct run *run, int index, int32_t end);

/* The row at `position` must have been made and still be in the ring. */
static int32_t slot_of(const struct run *run, int index, int32_t position) {
    const struct cursor *cursor = &run->cursors[index];
    int32_t slot = cursor->next_slot - (cursor->next - position);
    return slot < 0 ? slot + run->plan->rings[index].capacity : slot;
}

static const uint8_t *held_row(const struct run *run, int index, int32_t position) {
    return run->cursors[index].slots[slot_of(run, index, position)];
}

static uint8_t *next_room(const struct run *run, int index) {
    const struct cursor *cursor = &run->cursors[index];
    const struct ring *ring = &run->plan->rings[index];
    if (run->direct_output && index == run->plan->kernel_count)
        return run->direct_output + (size_t)cursor->next * run->output_stride;
    return cursor->storage + (size_t)cursor->next_slot * ring->stride;
}

static void hold_row(struct run *run, int index, const uint8_t *row) {
    struct cursor *cursor = &run->cursors[index];
    cursor->slots[cursor->next_slot] = row;
    cursor->next++;
    if (++cursor->next_slot == run->plan->rings[index].capacity)
        cursor->next_slot = 0;
}

static bool fetch_source_row(struct run *run) {
    const struct chain *chain = &run->plan->chain;
    const struct row_source *source = run->source;
    int32_t y = chain->window.y + run->plan->rings[0].rows[run->cursors[0].next];
    uint8_t *room = run->cursors[0].storage + (size_t)run->cursors[0].next_slot * run->plan->rings[0].stride;
    const uint8_t *row;
    if (source->pixels) {
        size_t size = pixel_bytes(chain->source);
        row = source->pixels + (size_t)y * source->stride + (size_t)chain->window.x * size;
        /* The rows below are the slack of a row in memory. The last ones have none, so they are copied. */
        if ((size_t)(chain->source.height - 1 - y) * source->stride < ROW_SLACK)
            row = memcpy(room, row, (size_t)chain->window.width * size);
    } else if (!(row = source->read(source->context, y, room, run->error))) {
        return false;
    }
    hold_row(run, 0, row);
    return true;
}

static bool collect_window(struct run *run, int index, int32_t y, const uint8_t **in) {
    const struct axis *axis = kernel_rows(&run->plan->kernels[index]);
    const int32_t *position = run->plan->rings[index].position, count = axis->count[y];
    if (count && !advance(run, index, position[axis_tap(axis, y, count - 1)] + 1))
        return false;
    const struct cursor *cursor = &run->cursors[index];
    const int32_t first = axis->first[y], last_input = axis->inputs - 1,
                  capacity = run->plan->rings[index].capacity;
    int32_t tap = 0, slot = count ? slot_of(run, index, position[axis_tap(axis, y, 0)]) : 0;
    for (; tap < count; tap++) {
        in[tap] = cursor->slots[slot];
        if (first + tap >= 0 && first + tap < last_input && ++slot == capacity)
            slot = 0;
    }
    for (; tap % WINDOW_PADDING; tap++)
        in[tap] = in[tap - 1];
    return true;
}

/* The rows in memory that the first kernel will ask for next. */
static const uint8_t *const *list_upcoming(const struct run *run, int32_t count, const uint8_t **upcoming) {
    const struct chain *chain = &run->plan->chain;
    const struct cursor *cursor = &run->cursors[0];
    if (!run->source->pixels || cursor->next >= cursor->end)
        return NULL;
    const uint8_t *left = run->source->pixels + (size_t)chain->window.x * pixel_bytes(chain->source);
    for (int32_t row = 0; row < count; row++) {
        const int32_t y =
            chain->window.y + run->plan->rings[0].rows[MIN(cursor->next + row, cursor->end - 1)];
        upcoming[row] = left + (size_t)y * run->source->stride;
    }
    return upcoming;
}

/* How many of `most` output rows from `rows[0]` on follow each other and read the same window. */
static int32_t sharing_window(const struct axis *axis, const int32_t *rows, int32_t most) {
    const int32_t y = rows[0];
    int32_t count = 1;
    while (count < most && rows[count] == y + count && axis->first[y + count] == axis->first[y] &&
           axis->count[y + count] == axis->count[y])
        count++;
    return count;
}

/* Runs the kernel that writes ring `index` once. */
static bool run_kernel(struct run *run, int index) {
    const struct kernel *kernel = &run->plan->kernels[index - 1];
    const struct ring *ring = &run->plan->rings[index];
    const struct axis *axis = kernel_rows(kernel);
    const int32_t start = run->cursors[index].next,
                  most = MIN(kernel->batch, run->cursors[index].end - start),
                  rows = axis ? sharing_window(axis, ring->rows + start, most) : most;
    const uint8_t **in = (const uint8_t **)(run->scratch + ring->window);
    const int32_t held = run->cursors[index - 1].next;
    uint8_t *out[MAX_BATCH];

    if (axis) {
        if (!collect_window(run, index - 1, ring->rows[start], in))
            return false;
    } else {
        /* With no vertical axis, the two rings list the same rows. */
        if (!advance(run, index - 1, start + rows))
            return false;
        for (int32_t row = 0; row < kernel->batch; row++)
            in[row] = held_row(run, index - 1, start + MIN(row, rows - 1));
    }
    for (int32_t row = 0; row < kernel->batch; row++) {
        out[row] = row && row >= rows ? out[row - 1] : next_room(run, index);
        if (row < rows)
            hold_row(run, index, out[row]);
    }
    /* The next window will take about as many new rows as this one did. */
    const uint8_t *upcoming[MAX_BATCH];
    const int32_t wanted = axis ? MIN(run->cursors[index - 1].next - held, MAX_BATCH) : kernel->batch;
    const struct kernel_call call = {in,
                                     out,
                                     ring->rows[start],
                                     run->scratch + ring->kernel_scratch,
                                     index == 1 ? list_upcoming(run, wanted, upcoming) : NULL,
                                     wanted,
                                     rows};
    kernel->run(kernel->first, kernel->packed, &call);
    for (int32_t row = 0; kernel->first->patch_count && row < rows; row++)
        scalar_run_patches(kernel->first, axis ? in : in + row, out[row], ring->rows[start + row]);
    return true;
}

static bool advance(struct run *run, int index, int32_t end) {
    while (run->cursors[index].next < end)
        if (!(index ? run_kernel(run, index) : fetch_source_row(run)))
            return false;
    return true;
}

static void start_run(struct run *run, int32_t start, int32_t end, void *scratch) {
    const samepix_plan *plan = run->plan;
    assert(plan->kernel_count >= 0);
    run->scratch = (uint8_t *)scratch + -(uintptr_t)scratch % KERNEL_ALIGNMENT;
    for (int index = plan->kernel_count; index >= 0; index--) {
        const struct ring *ring = &plan->rings[index];
        run->cursors[index] =
            (struct cursor){ring->position[start], ring->position[end], 0, run->scratch + ring->storage,
                            (const uint8_t **)(run->scratch + ring->slots)};
        if (index && kernel_rows(&plan->kernels[index - 1]))
            axis_reach(kernel_rows(&plan->kernels[index - 1]), start, end, &start, &end);
    }
}

bool plan_run_rows(const samepix_plan *plan, const struct row_source *source, const struct row_sink *sink,
                   int32_t start, int32_t end, void *scratch, samepix_error *error) {
    struct run run = {.plan = plan, .source = source, .error = error};
    start_run(&run, start, end, scratch);
    for (int32_t y = start; y < end; y++) {
        if (!advance(&run, plan->kernel_count, y + 1))
            return false;
        sink->write(sink->context, y, held_row(&run, plan->kernel_count, y));
    }
    return true;
}

struct image_sink {
    const samepix_plan *plan;
    uint8_t *output;
    size_t stride, plane_stride;
};

static void write_image_row(void *context, int32_t y, const uint8_t *row) {
    const struct image_sink *image = context;
    store_span(&image->plan->store, row, 0, image->plan->chain.output.width,
               image->output + (size_t)y * image->stride, image->plane_stride);
}

bool plan_run(const samepix_plan *plan, const struct row_source *source, uint8_t *output, size_t stride,
              int32_t start, int32_t end, void *scratch, samepix_error *error) {
    const samepix_shape shape = plan->chain.output;
    const int last = plan->kernel_count;
    const bool planar = plan->chain.planar && shape.channels > 1;
    if (!last || planar || plan->kernels[last - 1].spills) {
        struct image_sink image = {plan, output, stride, planar ? (size_t)shape.height * stride : 0};
        return plan_run_rows(plan, source, &(struct row_sink){write_image_row, &image}, start, end, scratch,
                             error);
    }
    struct run run = {plan, source, .direct_output = output, .output_stride = stride, .error = error};
    start_run(&run, start, end, scratch);
    return advance(&run, last, end);
}
