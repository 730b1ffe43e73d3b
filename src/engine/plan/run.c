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
    /* For a source in memory: the corner of the window, and its first row with too little after it. */
    const uint8_t *corner;
    int32_t first_tight_row;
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

/* The rows below are the slack of a row in memory. The last ones have none, so they are copied. */
ALWAYS_INLINE const uint8_t *row_in_memory(const struct run *run, int32_t y) {
    const uint8_t *row = run->corner + (size_t)y * run->source->stride;
    if (y < run->first_tight_row)
        return row;
    const struct ring *ring = &run->plan->rings[0];
    return memcpy(run->cursors[0].storage + (size_t)(ring->position[y] % ring->capacity) * ring->stride, row,
                  (size_t)run->plan->chain.window.width * pixel_bytes(run->plan->chain.source));
}

static bool fetch_source_row(struct run *run) {
    const struct cursor *cursor = &run->cursors[0];
    const struct ring *ring = &run->plan->rings[0];
    const int32_t y = ring->rows[cursor->next];
    const uint8_t *row =
        run->corner
            ? row_in_memory(run, y)
            : run->source->read(run->source->context, run->plan->chain.window.y + y,
                                cursor->storage + (size_t)cursor->next_slot * ring->stride, run->error);
    if (row)
        hold_row(run, 0, row);
    return row;
}

/* Rows in memory need no ring, which counts when a row is a hundred nanoseconds' work. */
static void window_in_memory(struct run *run, const struct axis *axis, int32_t y, int32_t count,
                             const uint8_t **in) {
    int32_t tap = 0, input = 0;
    for (; tap < count; tap++)
        in[tap] = row_in_memory(run, input = axis_tap(axis, y, tap));
    for (; tap % WINDOW_PADDING; tap++)
        in[tap] = in[count - 1];
    run->cursors[0].next = MAX(run->cursors[0].next, run->plan->rings[0].position[input + 1]);
}

static bool collect_window(struct run *run, int index, int32_t y, int32_t count, const uint8_t **in) {
    const struct axis *axis = kernel_rows(&run->plan->kernels[index]);
    const int32_t *position = run->plan->rings[index].position;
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
    const struct cursor *cursor = &run->cursors[0];
    if (!run->corner || cursor->next >= cursor->end)
        return NULL;
    for (int32_t row = 0; row < count; row++)
        upcoming[row] =
            run->corner +
            (size_t)run->plan->rings[0].rows[MIN(cursor->next + row, cursor->end - 1)] * run->source->stride;
    return upcoming;
}

/* Whether the output row after `rows[0]` is the next one made, and has as many taps, `gap` rows further on.
 */
static bool follows(const struct axis *axis, const int32_t *rows, int32_t gap) {
    const int32_t y = rows[0];
    return rows[1] == y + 1 && axis->first[y + 1] == axis->first[y] + gap &&
           axis->count[y + 1] == axis->count[y];
}

/* The one tap of each of several outputs, where all of them can be read in place. */
static bool pick_in_memory(struct run *run, const struct axis *axis, const int32_t *outputs, int32_t count,
                           const uint8_t **in) {
    int32_t furthest = 0;
    for (int32_t row = 0; row < count; row++) {
        const int32_t input = axis_tap(axis, outputs[row], 0);
        in[row] = run->corner + (size_t)input * run->source->stride;
        furthest = MAX(furthest, input);
    }
    return furthest < run->first_tight_row;
}

/* Runs the kernel that writes ring `index` once. */
static bool run_kernel(struct run *run, int index) {
    const struct kernel *kernel = &run->plan->kernels[index - 1];
    const struct ring *ring = &run->plan->rings[index];
    const struct axis *axis = kernel_rows(kernel);
    const int32_t start = run->cursors[index].next, y = ring->rows[start],
                  most = MIN(kernel->batch, run->cursors[index].end - start);
    /* A window of one row stays alone: the next would be read with no weight, and 0 times infinity is NaN. */
    const bool slid =
        kernel->slides && axis && most > 1 && axis->count[y] > 1 && follows(axis, ring->rows + start, 1);
    int32_t rows = axis ? 1 + slid : most;
    while (axis && !slid && rows < most && follows(axis, ring->rows + start + rows - 1, 0))
        rows++;
    const uint8_t **in = (const uint8_t **)(run->scratch + ring->window);
    const int32_t held = run->cursors[index - 1].next;
    uint8_t *out[MAX_BATCH];

    if (kernel->picks_apart && index == 1 && run->corner &&
        pick_in_memory(run, axis, ring->rows + start, most, in)) {
        rows = most;
    } else if (axis && index == 1 && run->corner) {
        window_in_memory(run, axis, y, axis->count[y] + slid, in);
    } else if (axis) {
        if (!collect_window(run, index - 1, y, axis->count[y] + slid, in))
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
                                     y,
                                     run->scratch + ring->kernel_scratch,
                                     index == 1 ? list_upcoming(run, wanted, upcoming) : NULL,
                                     wanted,
                                     rows,
                                     slid};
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
    if (run->source->pixels) {
        const samepix_window window = plan->chain.window;
        const size_t stride = run->source->stride;
        const int32_t height = plan->chain.source.height;
        run->corner = run->source->pixels + (size_t)window.y * stride +
                      (size_t)window.x * pixel_bytes(plan->chain.source);
        run->first_tight_row = height - window.y - (stride ? (int32_t)DIVIDE_UP(ROW_SLACK, stride) : height);
    }
    for (int index = plan->kernel_count; index >= 0; index--) {
        const struct ring *ring = &plan->rings[index];
        run->cursors[index] =
            (struct cursor){ring->position[start], ring->position[end], 0, run->scratch + ring->storage,
                            (const uint8_t **)(run->scratch + ring->slots)};
        if (index && kernel_rows(&plan->kernels[index - 1]))
            axis_reach(kernel_rows(&plan->kernels[index - 1]), start, end, &start, &end);
    }
}

struct row_span plan_source_rows(const samepix_plan *plan, int32_t start, int32_t end) {
    for (int index = plan->kernel_count; index--;)
        if (kernel_rows(&plan->kernels[index]))
            axis_reach(kernel_rows(&plan->kernels[index]), start, end, &start, &end);
    return (struct row_span){plan->rings[0].position[start], plan->rings[0].position[end]};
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
