#include "engine/plan/plan.h"

#include <stdlib.h>

#include "base/limits.h"

/* libjpeg-turbo writes an aligned row straight to main memory, past the cache where we want it. */
enum { SOURCE_SKEW = 8 };

samepix_plan *plan_start(samepix_shape source, samepix_error *error) {
    samepix_plan *plan = calloc(1, sizeof *plan);
    if (plan)
        chain_init(&plan->chain, source);
    else
        (void)fail_memory(error);
    return plan;
}

void samepix_plan_free(samepix_plan *plan) {
    if (!plan)
        return;
    for (int index = 0; index < plan->kernel_count; index++)
        kernel_free(&plan->kernels[index]);
    for (int index = 0; index <= plan->kernel_count; index++)
        free(plan->rings[index].rows);
    store_free(&plan->store);
    chain_free(&plan->chain);
    free(plan);
}

/* Lists the rows of `ring` that `reader` needs for the rows in `wanted`. With no reader, all are needed. */
static bool list_rows(struct ring *ring, int32_t height, const struct kernel *reader,
                      const struct ring *wanted) {
    ring->rows = calloc(2 * (size_t)height + 1, sizeof *ring->rows);
    if (!ring->rows)
        return false;
    /* First `position` counts the windows that open at each row, less those that have just closed. */
    int32_t *position = ring->position = ring->rows + height;
    position[0] = !reader;
    const struct axis *axis = reader ? kernel_rows(reader) : NULL;
    for (int32_t index = 0; reader && index < wanted->count; index++) {
        int32_t low = wanted->rows[index], high = low + 1;
        if (axis) {
            high = axis->count[low] ? axis_tap(axis, low, axis->count[low] - 1) + 1 : 0;
            low = MIN(axis_tap(axis, low, 0), high);
        }
        position[low]++;
        position[high]--;
    }
    int32_t open = 0, count = 0, *rows = ring->rows;
    for (int32_t y = 0; y < height; y++) {
        open += position[y];
        position[y] = count;
        rows[count] = y;
        count += open != 0;
    }
    position[height] = ring->count = count;
    return true;
}

/* The most rows from the start of a window to the furthest row made so far. Windows can step back a little.
 */
static int32_t widest_window(const struct ring *ring, const struct axis *axis, const struct ring *wanted) {
    int32_t widest = 1, furthest = 0;
    for (int32_t index = 0; index < wanted->count; index++) {
        int32_t y = wanted->rows[index];
        if (!axis->count[y])
            continue;
        furthest = MAX(furthest, ring->position[axis_tap(axis, y, axis->count[y] - 1)] + 1);
        widest = MAX(widest, furthest - ring->position[axis_tap(axis, y, 0)]);
    }
    return widest;
}

static size_t claim_scratch(samepix_plan *plan, size_t bytes) {
    size_t offset = plan->scratch_bytes;
    plan->scratch_bytes += ROUND_UP(bytes, KERNEL_ALIGNMENT);
    return offset;
}

static size_t ring_stride(samepix_shape shape) {
    size_t stride = ROUND_UP(row_bytes(shape) + ROW_SLACK, KERNEL_ALIGNMENT);
    /* An odd number of cache lines spreads a column over all the cache's sets. */
    return stride | KERNEL_ALIGNMENT;
}

static bool schedule_ring(samepix_plan *plan, int index) {
    const struct chain *chain = &plan->chain;
    const struct kernel *writer = index ? &plan->kernels[index - 1] : NULL;
    const struct kernel *reader = index < plan->kernel_count ? &plan->kernels[index] : NULL;
    struct ring *ring = &plan->rings[index];
    if (!list_rows(ring, writer ? writer->last->out.height : chain->window.height, reader, ring + 1))
        return false;

    int32_t read_at_once = !reader ? 1
                           : kernel_rows(reader)
                               ? widest_window(ring, kernel_rows(reader), ring + 1) + reader->slides
                               : reader->batch;
    int32_t written_at_once = writer ? writer->batch : 1;
    ring->capacity = MIN(read_at_once + written_at_once - 1, MAX(ring->count, 1));
    ring->stride = ring_stride(writer ? writer->last->out : chain->source);
    const size_t skew = writer ? 0 : SOURCE_SKEW;
    ring->storage = claim_scratch(plan, (size_t)ring->capacity * ring->stride + skew) + skew;
    ring->slots = claim_scratch(plan, (size_t)ring->capacity * sizeof(uint8_t *));
    if (writer) {
        size_t window = kernel_rows(writer) ? (size_t)kernel_rows(writer)->stride : MAX_BATCH;
        ring->window = claim_scratch(plan, (window + WINDOW_PADDING) * sizeof(uint8_t *));
        ring->kernel_scratch = claim_scratch(plan, writer->scratch_bytes);
    }
    return true;
}

static bool choose_kernels(samepix_plan *plan, unsigned features) {
    if (!store_prepare(&plan->store, &plan->chain, features))
        return false;
    const struct stage *stage = plan->chain.stages, *end = stage + plan->chain.length - !!plan->store.table;
    while (stage < end) {
        struct kernel *kernel = &plan->kernels[plan->kernel_count++];
        const bool may_fuse = stage + 1 < end && !stage[0].patch_count && !stage[1].patch_count;
        if (!kernel_choose(kernel, stage, may_fuse ? stage + 1 : NULL, features))
            return false;
        stage = kernel->last + 1;
    }
    return true;
}

bool plan_finish_at(samepix_plan *plan, const struct cpu_level *level, samepix_error *error) {
    chain_absorb_casts(&plan->chain);
    plan->isa = level->isa;
    for (int index = 0; index < plan->chain.length; index++)
        if (!check_shape(plan->chain.stages[index].out, "the result", error))
            return false;
    if (!choose_kernels(plan, level->features))
        return fail_memory(error);
    for (int index = plan->kernel_count; index >= 0; index--)
        if (!schedule_ring(plan, index))
            return fail_memory(error);
    plan->scratch_bytes += KERNEL_ALIGNMENT; /* lets the caller's scratch start anywhere */
    return true;
}

bool plan_finish(samepix_plan *plan, samepix_isa isa, samepix_error *error) {
    const struct cpu_level *level = level_for(isa, error);
    return level && plan_finish_at(plan, level, error);
}

size_t plan_output_stride(const samepix_plan *plan) {
    return row_bytes(plan->chain.output) / (size_t)(plan->chain.planar ? plan->chain.output.channels : 1);
}
