#include "engine/chain/chain.h"

#include <assert.h>
#include <stdlib.h>

void chain_init(struct chain *chain, samepix_shape source) {
    chain->source = chain->output = source;
    chain->window = (samepix_window){0, 0, source.width, source.height};
    chain->planar = false;
    chain->length = 0;
}

void chain_free(struct chain *chain) {
    while (chain->length) {
        struct stage *stage = &chain->stages[--chain->length];
        axis_free(&stage->x.axis);
        axis_free(&stage->y.axis);
        axis_free(&stage->tail.axis);
        free(stage->table);
    }
}

struct stage *chain_add(struct chain *chain, enum stage_kind kind, samepix_shape output) {
    assert(chain->length < MAX_STAGES);
    struct stage *stage = &chain->stages[chain->length++];
    *stage = (struct stage){.kind = kind, .in = chain->output, .out = output};
    bool pointwise = kind == STAGE_PIXEL || kind == STAGE_CAST || kind == STAGE_NORMALISE;
    if (!pointwise && kind != STAGE_VERTICAL)
        stage->x.axis = (struct axis){.inputs = stage->in.width, .outputs = output.width};
    if (!pointwise && kind != STAGE_HORIZONTAL)
        stage->y.axis = (struct axis){.inputs = stage->in.height, .outputs = output.height};
    chain->output = output;
    return stage;
}

struct pass *chain_add_pass(struct chain *chain, enum direction direction, int32_t length,
                            samepix_type type) {
    samepix_shape output = chain->output;
    output.type = type;
    if (direction == ALONG_X) {
        output.width = length;
        return &chain_add(chain, STAGE_HORIZONTAL, output)->x;
    }
    output.height = length;
    return &chain_add(chain, STAGE_VERTICAL, output)->y;
}

struct stage *chain_add_2d(struct chain *chain, enum stage_kind kind, int32_t width, int32_t height) {
    return chain_add(chain, kind, (samepix_shape){width, height, chain->output.channels, chain->output.type});
}

void chain_add_cast(struct chain *chain, samepix_type type) {
    samepix_shape output = chain->output;
    output.type = type;
    if (type != chain->output.type)
        chain_add(chain, STAGE_CAST, output);
}

void chain_wrap_cast(struct chain *chain) {
    if (!chain->length || chain_last(chain)->kind != STAGE_CAST || chain->output.type != SAMEPIX_U16)
        return;
    chain->output.type = chain_last(chain)->out.type = SAMEPIX_I32;
    chain_add_cast(chain, SAMEPIX_U16);
    chain_last(chain)->wraps = true;
}

struct stage *chain_add_pixel_op(struct chain *chain, enum pixel_op op, int32_t channels) {
    samepix_shape output = {chain->output.width, chain->output.height, channels, SAMEPIX_U8};
    struct stage *stage = chain_add(chain, STAGE_PIXEL, output);
    stage->pixel_op = op;
    return stage;
}

static bool shift_axis(struct axis *axis, int32_t offset, samepix_error *error) {
    if (!axis_allocate(axis, 1, SAMEPIX_TYPE_DEFAULT, error))
        return false;
    for (int32_t input = 0; input < axis->inputs; input++)
        axis_pick(axis, offset + input, input);
    return true;
}

bool chain_add_pad(struct chain *chain, int32_t width, int32_t height, samepix_window place, const void *fill,
                   samepix_error *error) {
    struct stage *stage = chain_add_2d(chain, STAGE_PAD, width, height);
    return shift_axis(&stage->x.axis, place.x, error) && shift_axis(&stage->y.axis, place.y, error) &&
           stage_set_table(stage, fill, pixel_bytes(stage->out), error);
}

struct stage *chain_last(struct chain *chain) {
    return &chain->stages[chain->length - 1];
}

bool chain_add_tail(struct chain *chain, int32_t tail_start, samepix_error *error) {
    struct stage *stage = chain_last(chain);
    stage->tail = stage->y;
    stage->tail_start = tail_start;
    return axis_copy(&stage->tail.axis, &stage->y.axis, error);
}

bool stage_set_table(struct stage *stage, const void *bytes, size_t count, samepix_error *error) {
    stage->table = malloc(count);
    if (!stage->table)
        return fail_memory(error);
    memcpy(stage->table, bytes, count);
    stage->table_bytes = count;
    return true;
}

/* `window` comes in as the outputs to keep and leaves as the inputs that they read. */
static void crop_stage(struct stage *stage, samepix_window *window) {
    crop_patches(stage, *window);
    stage->out.width = window->width;
    stage->out.height = window->height;
    if (stage_has_tail(stage)) {
        samepix_window same = *window;
        int32_t tail_start = stage->tail_start - window->x * stage->out.channels;
        stage->tail_start = CLAMP(tail_start, 0, (int32_t)row_samples(stage->out));
        axis_narrow(&stage->tail.axis, &same.y, &same.height);
    }
    if (stage_has_x(stage))
        axis_narrow(&stage->x.axis, &window->x, &window->width);
    /* If only padding is left across, then every row is padding. */
    if (stage->kind == STAGE_PAD && !axis_most_taps(&stage->x.axis))
        memset(stage->y.axis.count, 0, (size_t)stage->y.axis.outputs * sizeof *stage->y.axis.count);
    if (stage_has_y(stage))
        axis_narrow(&stage->y.axis, &window->y, &window->height);
    stage->in.width = window->width;
    stage->in.height = window->height;
}

void chain_crop(struct chain *chain, samepix_window window) {
    chain->output.width = window.width;
    chain->output.height = window.height;
    for (int index = chain->length - 1; index >= 0; index--)
        crop_stage(&chain->stages[index], &window);
    chain->window =
        (samepix_window){chain->window.x + window.x, chain->window.y + window.y, window.width, window.height};
}

static bool filters_in_f32(const struct stage *stage) {
    const struct pass *pass = stage->kind == STAGE_HORIZONTAL ? &stage->x : &stage->y;
    return stage->kind == STAGE_BLOCK ? pass->accumulator == SAMEPIX_F32
                                      : pass->axis.weight_type == SAMEPIX_F32;
}

static bool is_small_integer(samepix_type type) {
    return type == SAMEPIX_U8 || type == SAMEPIX_U16;
}

void chain_absorb_casts(struct chain *chain) {
    int kept = 0;
    for (int index = 0; index < chain->length; index++) {
        struct stage *stage = &chain->stages[index];
        struct stage *before = kept ? &chain->stages[kept - 1] : NULL;
        struct stage *after = index + 1 < chain->length ? stage + 1 : NULL;
        const bool cast = stage->kind == STAGE_CAST;
        if (cast && after && is_small_integer(stage->in.type) && stage->out.type == SAMEPIX_F32 &&
            filters_in_f32(after)) {
            after->in.type = stage->in.type;
        } else if (cast && before && stage->in.type == SAMEPIX_F32 &&
                   (before->kind == STAGE_NORMALISE ||
                    (is_small_integer(stage->out.type) && filters_in_f32(before)))) {
            before->out.type = stage->out.type;
            before->rounding = stage->rounding;
        } else {
            chain->stages[kept++] = *stage;
        }
    }
    chain->length = kept;
}
