#include "choose.h"

#include "filters.h"
#include "picks.h"
#include "tiling.h"

static void choose_general(struct route_step *step, enum step_kernel kernel) {
    const samepix_shape out = step->step.output;
    step->kernel = kernel;
    step->blocks = (uint32_t)DIVIDE_UP(row_samples(out) * (size_t)out.height, GENERAL_BLOCK_SAMPLES);
}

void choose_copy(struct route_step *step, samepix_shape shape) {
    step->step.stage.in = step->step.stage.out = step->step.output = shape;
    choose_general(step, KERNEL_copy_samples);
}

bool kernel_writes_planes(enum step_kernel kernel) {
    return kernel != KERNEL_down_digits && kernel != KERNEL_down_sums;
}

static void take_down_kernel(struct route_step *step, enum step_kernel kernel, size_t samples_per_thread) {
    const samepix_shape out = step->step.output;
    step->kernel = kernel;
    step->blocks = (uint32_t)DIVIDE_UP(row_samples(out), samples_per_thread * WARP_THREADS) *
                   (uint32_t)DIVIDE_UP(out.height, WARPS);
}

static bool is_f32_sum(const struct pass *pass) {
    return pass->rule == RULE_SUM && pass->axis.weight_type == SAMEPIX_F32;
}

static void try_down(struct route_step *step) {
    const struct stage *stage = &step->step.stage;
    const enum method method = method_for(stage, &stage->y);
    if (method_has_digits(method)) {
        step->step.down.method = method;
        take_down_kernel(step, KERNEL_down_digits, DOWN_DIGITS_SAMPLES);
    } else if (stage->in.type == SAMEPIX_F32 && type_size(stage->out.type) <= 4 && is_f32_sum(&stage->y) &&
               (!stage_has_tail(stage) ||
                (is_f32_sum(&stage->tail) && stage->tail_start % DOWN_SUMS_SAMPLES == 0))) {
        take_down_kernel(step, KERNEL_down_sums, DOWN_SUMS_SAMPLES);
    }
}

bool choose_step(struct buffer *tables, struct route_step *step, const struct stage *stages, int count,
                 int *taken, samepix_error *error) {
    struct stage *stage = &step->step.stage;
    *stage = stages[0];
    step->step.output = stage->out;
    /* Only the general kernels know patches. */
    const bool is_plain = !stage->patch_count;
    if (!(is_plain && stage->kind == STAGE_HORIZONTAL
              ? tiling_try(tables, step, count > 1 ? &stages[1] : NULL, taken, error)
              : picks_try(tables, step, stages, count, taken, error)))
        return false;
    if (*taken)
        return true;
    *taken = 1;
    choose_general(step, stage_has_y(stage)   ? KERNEL_any_window
                         : stage_has_x(stage) ? KERNEL_any_across
                                              : KERNEL_any_pointwise);
    if (is_plain && stage->kind == STAGE_VERTICAL)
        try_down(step);
    return axis_move(tables, step, &stage->x.axis, error) &&
           filter_add(tables, step, &step->step.down, &stage->y, NULL, error) &&
           axis_move(tables, step, &stage->tail.axis, error) &&
           tables_add_copy(tables, step, &stage->table, stage->table, stage->table_bytes, error);
}
