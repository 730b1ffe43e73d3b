/* Which kernel runs a step, and over what grid. A fast kernel that does not suit leaves it to a general one.
 */
#include "route.h"

static uint32_t blocks_for(samepix_shape shape, size_t samples_per_thread) {
    return (uint32_t)DIVIDE_UP(DIVIDE_UP(row_samples(shape), samples_per_thread) * (size_t)shape.height,
                               BLOCK_THREADS);
}

void choose_general_grid(struct route_step *step, enum step_kernel kernel) {
    const samepix_shape out = step->step.stage.out;
    step->kernel = kernel;
    step->blocks = (uint32_t)DIVIDE_UP(row_samples(out) * (size_t)out.height, GENERAL_BLOCK_SAMPLES);
}

/* The base-256 digits that the weights need, or 0 if the digit kernels cannot run the axis. */
static int32_t count_digits(const struct axis *axis) {
    int32_t largest = 0;
    for (int32_t output = 0; output < axis->outputs; output++) {
        const int32_t first = axis->first[output], count = axis->count[output];
        const int32_t *weights = AXIS_WEIGHTS(const int32_t, axis, output);
        if (count < 1 || first < 0 || first + count > axis->inputs)
            return 0;
        for (int32_t tap = 0; tap < count; tap++)
            largest |= weights[tap] < 0 ? ~weights[tap] : weights[tap];
    }
    return largest < 1 << 15 ? 2 : largest < 1 << 23 ? 3 : 0;
}

/* A group's first tap reads an input that is a multiple of `alignment`. */
static bool add_digits(struct route *route, struct route_step *to, const struct axis *axis,
                       int32_t digit_count, int32_t alignment, samepix_error *error) {
    struct step *step = &to->step;
    step->digit_count = digit_count;
    step->groups_per_output = DIVIDE_UP(axis_most_taps(axis) + alignment - 1, 4);
    const size_t groups = (size_t)step->groups_per_output;
    struct wide *table =
        route_add_table(route, to, &step->digits, (size_t)axis->outputs * groups * sizeof *table, error);
    for (int32_t output = 0; table && output < axis->outputs; output++) {
        const int32_t *weights = AXIS_WEIGHTS(const int32_t, axis, output);
        const int32_t lead = axis->first[output] % alignment, count = axis->count[output];
        for (int32_t place = lead; place < lead + count; place++) {
            uint32_t *words = table[(size_t)output * groups + (size_t)place / 4].words;
            for (int32_t digit = 0; digit < digit_count; digit++)
                words[digit] |= ((uint32_t)weights[place - lead] >> 8 * digit & 255) << place % 4 * 8;
        }
    }
    return table;
}

static struct span span_of(const struct axis *axis, int32_t start, int32_t width) {
    struct span span;
    axis_reach(axis, start, MIN(start + width, axis->outputs), &span.low, &span.high);
    return span;
}

static bool tiles_fit(const struct stage *stage, int32_t width, int32_t planes) {
    const int32_t size = (int32_t)pixel_bytes(stage->in);
    for (int32_t x = 0; x < stage->out.width; x += width) {
        const struct span span = span_of(&stage->x.axis, x, width);
        if (span.high * size - tile_start(span, size, planes) > planes * tile_plane_bytes(planes))
            return false;
    }
    return true;
}

/* The widest tile that shared memory holds and that ends at a whole word, or 0. */
static int32_t widest_tile(const struct stage *stage, int32_t planes) {
    const size_t size = pixel_bytes(stage->out);
    for (int32_t width = (int32_t)(TILE_OUT_BYTES / size); width > 0; width--)
        if ((size_t)width * size % 4 == 0 && tiles_fit(stage, width, planes))
            return width;
    return 0;
}

static bool add_tiles(struct route *route, struct route_step *to, int32_t width, samepix_error *error) {
    struct step *step = &to->step;
    step->tile_width = width;
    step->tiles_across = DIVIDE_UP(step->stage.out.width, width);
    to->blocks = (uint32_t)step->tiles_across * (uint32_t)DIVIDE_UP(step->stage.out.height, TILE_ROWS);
    struct span *spans =
        route_add_table(route, to, &step->spans, (size_t)step->tiles_across * sizeof *spans, error);
    for (int32_t tile = 0; spans && tile < step->tiles_across; tile++)
        spans[tile] = span_of(&step->stage.x.axis, tile * width, width);
    return spans;
}

static bool choose_across(struct route *route, struct route_step *step, samepix_error *error) {
    const struct stage *stage = &step->step.stage;
    const samepix_type type = stage->in.type;
    const bool fixed = (stage->x.rule == RULE_FIXED || stage->x.rule == RULE_FIXED_WIDE) &&
                       type == SAMEPIX_U8 && stage->in.channels <= 4;
    const bool real = stage->x.axis.weight_type == SAMEPIX_F32 && type_size(stage->out.type) <= 4 &&
                      (type == SAMEPIX_U8 || type == SAMEPIX_U16 || type == SAMEPIX_F32);
    const int32_t digits = fixed ? count_digits(&stage->x.axis) : 0;
    const int32_t width = digits || real ? widest_tile(stage, digits ? stage->in.channels : 1) : 0;
    if (!width)
        return true;
    step->kernel = digits ? KERNEL_across_digits : KERNEL_across_reals;
    return add_tiles(route, step, width, error) &&
           (!digits || add_digits(route, step, &stage->x.axis, digits, 4, error));
}

static bool is_f32_sum(const struct pass *pass) {
    return pass->rule == RULE_SUM && pass->axis.weight_type == SAMEPIX_F32;
}

static bool choose_down(struct route *route, struct route_step *step, samepix_error *error) {
    const struct stage *stage = &step->step.stage;
    const bool has_tail = stage_has_tail(stage);
    if (stage->in.type == SAMEPIX_F32 && type_size(stage->out.type) <= 4 && is_f32_sum(&stage->y) &&
        (!has_tail || (is_f32_sum(&stage->tail) && stage->tail_start % DOWN_SUMS_SAMPLES == 0))) {
        step->kernel = KERNEL_down_sums;
        step->blocks = blocks_for(stage->out, DOWN_SUMS_SAMPLES);
        return true;
    }
    const bool fixed = stage->y.rule == RULE_FIXED && stage->in.type == SAMEPIX_U8 && !has_tail;
    const int32_t digits = fixed ? count_digits(&stage->y.axis) : 0;
    if (!digits)
        return true;
    step->kernel = KERNEL_down_digits;
    step->blocks = blocks_for(stage->out, DOWN_DIGITS_SAMPLES);
    return add_digits(route, step, &stage->y.axis, digits, 1, error);
}

bool choose_kernel(struct route *route, struct route_step *step, samepix_error *error) {
    const struct stage *stage = &step->step.stage;
    choose_general_grid(step, stage_has_y(stage)   ? KERNEL_any_window
                              : stage_has_x(stage) ? KERNEL_any_across
                                                   : KERNEL_any_pointwise);
    if (stage->kind == STAGE_HORIZONTAL)
        return choose_across(route, step, error);
    return stage->kind != STAGE_VERTICAL || choose_down(route, step, error);
}
