#include "filters.h"

#include "engine/chain/axis.h"
#include "engine/kernels/rules.h"

static enum method digits_for(const struct axis *axis) {
    int32_t largest = 0;
    for (int32_t output = 0; output < axis->outputs; output++) {
        const int32_t first = axis->first[output], count = axis->count[output];
        const int32_t *weights = AXIS_WEIGHTS(const int32_t, axis, output);
        if (count < 1 || first < 0 || first + count > axis->inputs)
            return METHOD_ANY_RULE;
        for (int32_t tap = 0; tap < count; tap++)
            largest |= weights[tap] < 0 ? ~weights[tap] : weights[tap];
    }
    return largest < 1 << 15 ? METHOD_TWO_DIGITS : largest < 1 << 23 ? METHOD_THREE_DIGITS : METHOD_ANY_RULE;
}

enum method method_for(const struct stage *stage, const struct pass *pass) {
    const samepix_type type = stage->in.type;
    if (pass->rule == RULE_FIXED)
        return type == SAMEPIX_U8 && !stage_has_tail(stage) ? digits_for(&pass->axis) : METHOD_ANY_RULE;
    if (pass->rule == RULE_FIXED_WIDE)
        return type == SAMEPIX_U8 && pass == &stage->x && digits_for(&pass->axis) == METHOD_TWO_DIGITS
                   ? METHOD_TWO_DIGITS
                   : METHOD_ANY_RULE;
    if (pass->rule == RULE_FIXED_TRUNCATED)
        return stage_has_tail(stage) ? METHOD_ANY_RULE : METHOD_TRUNCATED;
    if (pass->axis.weight_type != SAMEPIX_F32 ||
        (type != SAMEPIX_U8 && type != SAMEPIX_U16 && type != SAMEPIX_F32))
        return METHOD_ANY_RULE;
    if (pass->rule != RULE_SUM)
        return pass->rule == RULE_LERP ? METHOD_LERP : METHOD_REAL_RULE;
    return pass->order == ORDER_ASCENDING ? METHOD_ASCENDING_SUM : METHOD_ORDERED_SUM;
}

static bool add_digits(struct buffer *tables, struct route_step *step, struct filter *filter,
                       const struct axis *axis, struct window *windows, samepix_error *error) {
    const int32_t digit_count = filter->method == METHOD_TWO_DIGITS ? 2 : 3;
    filter->stride = DIVIDE_UP(axis_most_taps(axis) + (windows ? 3 : 0), 4);
    struct wide *groups = tables_add(tables, step, &filter->weights,
                                     (size_t)axis->outputs * (size_t)filter->stride * sizeof *groups, error);
    if (!groups)
        return false;
    for (int32_t output = 0; output < axis->outputs; output++, groups += filter->stride) {
        const int32_t *weights = AXIS_WEIGHTS(const int32_t, axis, output);
        const int32_t lead = windows ? windows[output].first % 4 : 0, end = lead + axis->count[output];
        for (int32_t place = lead; place < end; place++)
            for (int32_t digit = 0; digit < digit_count; digit++)
                groups[place / 4].words[digit] |= ((uint32_t)weights[place - lead] >> 8 * digit & 255)
                                                  << place % 4 * 8;
        if (windows) {
            windows[output].first /= 4;
            windows[output].count = DIVIDE_UP(end, 4);
        }
    }
    return true;
}

bool axis_move(struct buffer *tables, struct route_step *step, struct axis *axis, samepix_error *error) {
    const size_t bytes = (size_t)axis->outputs * sizeof(int32_t);
    return tables_add_copy(tables, step, &axis->first, axis->first, bytes, error) &&
           tables_add_copy(tables, step, &axis->count, axis->count, bytes, error) &&
           tables_add_copy(tables, step, &axis->weights, axis->weights, axis_weight_bytes(axis), error);
}

bool filter_add(struct buffer *tables, struct route_step *step, struct filter *filter, struct pass *pass,
                struct window *windows, samepix_error *error) {
    struct axis *axis = &pass->axis;
    for (int32_t output = 0; windows && output < axis->outputs; output++) {
        windows[output].count = axis->count[output];
        windows[output].fused_from = (int16_t)first_fused_turn(pass, axis->count[output]);
    }
    if (method_has_digits(filter->method)) {
        if (!add_digits(tables, step, filter, axis, windows, error))
            return false;
        axis->weights = NULL;
    }
    if (!axis_move(tables, step, axis, error))
        return false;
    if (method_is_real(filter->method)) {
        tables_share_last(step, &filter->weights);
        filter->stride = axis->stride / 4;
        filter->empty_sum = empty_sum_f32(pass);
        filter->factor = pass->factor != 0 ? pass->factor : 1;
    }
    for (int32_t output = 0; windows && output < axis->outputs; output++)
        windows[output].weights = (uint32_t)output * (uint32_t)filter->stride;
    return tables_add_copy(tables, step, &filter->windows, windows, (size_t)axis->outputs * sizeof *windows,
                           error);
}
