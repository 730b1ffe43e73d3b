#include "engine/ops/gradient.h"

#include <stdlib.h>

/* One axis of a stage, seen as a matrix. Every stage with real samples is a product of two of them. */
struct matrix {
    const struct stage *stage; /* NULL for the identity */
    const struct pass *pass;
    int32_t outputs;
    int32_t offset, inputs; /* the stage reads a window from `offset` on, out of `inputs` */
};

static bool is_pick(const struct stage *stage) {
    return stage->kind == STAGE_PICK || stage->kind == STAGE_PAD;
}

static int32_t tap_count(const struct matrix *matrix, int32_t output) {
    return matrix->stage ? matrix->pass->axis.count[output] : 1;
}

static int32_t tap_input(const struct matrix *matrix, int32_t output, int32_t tap) {
    return matrix->offset + (matrix->stage ? axis_tap(&matrix->pass->axis, output, tap) : output);
}

static double tap_weight(const struct matrix *matrix, int32_t output, int32_t tap) {
    if (!matrix->stage || is_pick(matrix->stage))
        return 1;
    const struct pass *pass = matrix->pass;
    const struct axis *axis = &pass->axis;
    const int32_t count = axis->count[output];
    if (matrix->stage->kind == STAGE_BLOCK)
        return 1.0 / count;
    double weight = axis_weight(axis, output, tap);
    if (matrix->stage->kind == STAGE_FOUR_TAP)
        return count == 1 ? weight + axis_weight(axis, output, 1) : weight;
    if (pass->rule == RULE_LERP)
        return count == 1 ? 1 : tap ? weight : 1 - axis_weight(axis, output, 1);
    if (pass->rule != RULE_DIVIDED_SUM)
        return pass->factor != 0 ? weight * pass->factor : weight;
    double total = 0;
    for (int32_t other = 0; other < count; other++)
        total += axis_weight(axis, output, other);
    return weight / total;
}

/* The outputs [first, end) that read one input. */
struct readers {
    int32_t first, end;
};

static int32_t find_readers(const struct matrix *matrix, struct readers *readers) {
    int32_t most = 0;
    for (int32_t output = 0; output < matrix->outputs; output++) {
        for (int32_t tap = 0; tap < tap_count(matrix, output); tap++) {
            struct readers *range = &readers[tap_input(matrix, output, tap)];
            *range = (struct readers){range->end ? range->first : output, output + 1};
            most = MAX(most, range->end - range->first);
        }
    }
    return most;
}

static void fill_transposed(struct axis *axis, const struct matrix *matrix, const struct readers *readers) {
    for (int32_t input = 0; input < matrix->inputs; input++) {
        /* An input that nothing reads gets no tap at all: a weight of 0 would let an infinity through. */
        axis->count[input] = readers[input].end - readers[input].first;
        axis->first[input] = axis->count[input] || !input ? readers[input].first : axis->first[input - 1];
    }
    for (int32_t output = 0; output < matrix->outputs; output++) {
        for (int32_t tap = 0; tap < tap_count(matrix, output); tap++) {
            const int32_t input = tap_input(matrix, output, tap), place = output - axis->first[input];
            axis_set_weight(axis, input, place,
                            axis_weight(axis, input, place) + tap_weight(matrix, output, tap));
        }
    }
}

static bool add_transposed(struct chain *gradient, enum direction direction, const struct matrix *matrix,
                           samepix_error *error) {
    struct readers *readers = calloc((size_t)matrix->inputs, sizeof *readers);
    if (!readers)
        return fail_memory(error);
    const samepix_type type = gradient->output.type;
    struct pass *pass = chain_add_pass(gradient, direction, matrix->inputs, type);
    pass->rule = RULE_SUM;
    pass->from_zero = true;
    const bool allocated = axis_allocate(&pass->axis, find_readers(matrix, readers), type, error);
    if (allocated)
        fill_transposed(&pass->axis, matrix, readers);
    free(readers);
    return allocated;
}

static bool add_direction(struct chain *gradient, const struct chain *resize, enum direction direction,
                          samepix_error *error) {
    const bool across = direction == ALONG_X;
    const int32_t length = across ? resize->source.width : resize->source.height;
    const int32_t window = across ? resize->window.width : resize->window.height;
    struct matrix matrices[MAX_STAGES] = {{.outputs = window}};
    int count = 0;
    for (const struct stage *stage = resize->stages; stage < resize->stages + resize->length; stage++) {
        const struct pass *pass = across ? &stage->x : &stage->y;
        if (pass->axis.outputs)
            matrices[count++] = (struct matrix){stage, pass, pass->axis.outputs, 0, pass->axis.inputs};
    }
    if (!count && window < length)
        count = 1;
    matrices[0].offset = across ? resize->window.x : resize->window.y;
    matrices[0].inputs = length;
    while (count--)
        if (!add_transposed(gradient, direction, &matrices[count], error))
            return false;
    return true;
}

static bool chain_add_gradient(struct chain *gradient, const struct chain *resize, samepix_error *error) {
    bool is_linear = !type_is_integer(resize->source.type);
    for (const struct stage *stage = resize->stages; stage < resize->stages + resize->length; stage++)
        is_linear = is_linear && !type_is_integer(stage->out.type) && stage->kind != STAGE_NORMALISE;
    if (!is_linear)
        return fail(error, SAMEPIX_BAD_REQUEST, "only a resize of real samples has a gradient");
    /* The directions commute. Horizontal passes cost more, so they go where there are fewer rows. */
    const bool down_first = resize->output.height >= resize->source.height;
    return add_direction(gradient, resize, down_first ? ALONG_Y : ALONG_X, error) &&
           add_direction(gradient, resize, down_first ? ALONG_X : ALONG_Y, error);
}

bool plan_finish_gradient(samepix_plan *plan, const samepix_plan *resize, samepix_type compute,
                          samepix_type result, samepix_error *error) {
    chain_add_cast(&plan->chain, compute);
    if (!chain_add_gradient(&plan->chain, &resize->chain, error))
        return false;
    chain_add_cast(&plan->chain, result);
    return plan_finish(plan, resize->isa, error);
}
