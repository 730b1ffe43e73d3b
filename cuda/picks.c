#include "picks.h"

#include "engine/kernels/pixel_rules.h"
#include "filters.h"

/* What the stages so far make of the pixel whose samples all have each value, and of the padding. */
struct look_up {
    uint8_t pixels[PICK_VALUES][MAX_LINES * sizeof(double)];
    uint8_t sources[MAX_LINES];
    const struct stage *mover;
};

static bool is_mover(const struct stage *stage) {
    return stage->kind == STAGE_PICK || stage->kind == STAGE_PAD;
}

static bool suits(const struct stage *stage, const struct look_up *so_far) {
    if (stage->patch_count || stage->out.channels > MAX_LINES || type_size(stage->out.type) > 4)
        return false;
    if (stage->kind == STAGE_PIXEL)
        return stage->pixel_op == PIXEL_SWIZZLE || stage->pixel_op == PIXEL_PALETTE;
    return is_mover(stage) ? !so_far->mover : stage->kind == STAGE_CAST || stage->kind == STAGE_NORMALISE;
}

static void pass_through(const struct stage *stage, struct look_up *look_up) {
    if (is_mover(stage)) {
        look_up->mover = stage;
        if (stage->table)
            memcpy(look_up->pixels[PICK_FILL], stage->table, pixel_bytes(stage->out));
        return;
    }
    const struct look_up before = *look_up;
    for (int32_t channel = 0; channel < stage->out.channels; channel++) {
        for (int value = 0; value < PICK_VALUES; value++)
            pointwise_sample(stage, before.pixels[value], channel,
                             &look_up->pixels[value][(size_t)channel * type_size(stage->out.type)]);
        if (stage->kind == STAGE_PIXEL) {
            const uint8_t source =
                stage->pixel_op == PIXEL_SWIZZLE ? ((const uint8_t *)stage->table)[channel] : 0;
            look_up->sources[channel] = before.sources[source == SWIZZLE_OPAQUE ? 0 : source];
        }
    }
}

bool picks_try(struct buffer *tables, struct route_step *to, const struct stage *stages, int count,
               int *taken, samepix_error *error) {
    struct look_up look_up = {.sources = {0, 1, 2, 3}};
    *taken = 0;
    if (stages->in.type != SAMEPIX_U8 || stages->in.channels > MAX_LINES)
        return true;
    for (int value = 0; value < PICK_FILL; value++)
        memset(look_up.pixels[value], value, MAX_LINES);
    while (*taken < count && suits(&stages[*taken], &look_up))
        pass_through(&stages[(*taken)++], &look_up);
    if (!*taken)
        return true;

    struct gpu_step *step = &to->step;
    const samepix_shape output = step->output = stages[*taken - 1].out;
    const size_t size = type_size(output.type);
    to->kernel = KERNEL_pick_bytes;
    to->blocks =
        (uint32_t)DIVIDE_UP(output.width, WARP_THREADS) * (uint32_t)DIVIDE_UP(output.height, PICK_BLOCK_ROWS);
    step->stage = (struct stage){.in = stages->in, .out = output};
    memcpy(step->sources, look_up.sources, sizeof step->sources);
    uint8_t *values = tables_add(tables, to, &step->values, PICK_VALUES * pixel_bytes(output), error);
    if (!values)
        return false;
    for (size_t channel = 0; channel < (size_t)output.channels; channel++)
        for (int value = 0; value < PICK_VALUES; value++, values += size)
            memcpy(values, &look_up.pixels[value][channel * size], size);
    if (look_up.mover) {
        step->stage.x = look_up.mover->x;
        step->stage.y = look_up.mover->y;
    }
    return axis_move(tables, to, &step->stage.x.axis, error) &&
           axis_move(tables, to, &step->stage.y.axis, error);
}
