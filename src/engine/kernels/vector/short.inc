/* Filters of two or four taps in binary32, which are those without antialiasing. The sums are so short that
 * any test in a loop would cost as much as they do, so each form of sum gets loops of its own.
 *
 * Besides what types.h lists, the level defines these. The first four work on each quad alone.
 *   ints shuffle_bytes(bytes, indices)             an index past 127 gives 0
 *   floats drop_first_lane(values)                 moves the other lanes down
 *   floats spread_lane(values, lane)               that lane, over the quad
 *   floats spread_lane_by_threes(values, lane)     the same over three lanes, with no gaps between quads
 *   bool any_lane(ints mask)
 *   ints round_for_bytes(floats, to_even)          or toward zero; what is clamped next is the 8-bit sample
 *   ints narrow_to_bytes(const ints values[4])     clamps, and keeps the order
 *   void store_quads_as_bytes(target, step, ints)  clamps; four bytes for each quad
 */
#include "engine/chain/axis.h"
#include "engine/kernels/choosers.h"
#include "engine/kernels/rules.h"

#include "engine/kernels/vector/samples.inc"

/* The second is how many output rows can share a window, or how many rows a horizontal pass takes at once. */
enum { MOST_TAPS = 4, MOST_ROWS = 4, QUADS = VECTOR_BYTES / 16 };

/* The sums are unfused and ascending, but for those that say otherwise. Those with the second tap first are
 * fused. */
enum form {
    NO_FORM,
    LERP,
    LERP_FUSED,
    SUM_2,
    SECOND_FIRST_2,
    SUM_4,
    SECOND_FIRST_4,
    FUSED_4,
    DESCENDING_4,
    PAIRS_4
};

ALWAYS_INLINE int taps_of(enum form form) {
    return form >= SUM_4 ? 4 : 2;
}

static enum form form_of(const struct pass *pass, int32_t taps) {
    const bool fused = pass->unfused_group == ALL_FUSED;
    if (pass->axis.weight_type != SAMEPIX_F32 || pass->axis.stride != MOST_TAPS || pass->factor != 0)
        return NO_FORM;
    if (pass->rule == RULE_LERP)
        return fused ? LERP_FUSED : LERP;
    if (pass->rule == RULE_PAIRS)
        return taps == 4 && !pass->from_zero ? PAIRS_4 : NO_FORM;
    if (pass->rule != RULE_SUM || (fused ? pass->from_zero : pass->unfused_group != NONE_FUSED))
        return NO_FORM;
    if (pass->order == ORDER_SECOND_FIRST && fused)
        return taps == 2 ? SECOND_FIRST_2 : taps == 4 ? SECOND_FIRST_4 : NO_FORM;
    if (pass->order == ORDER_ASCENDING)
        return taps == 4 ? (fused ? FUSED_4 : SUM_4) : taps == 2 && !fused ? SUM_2 : NO_FORM;
    return pass->order == ORDER_DESCENDING && taps == 4 && !fused ? DESCENDING_4 : NO_FORM;
}

/* The outputs before the first that has another form. A lerp with one tap reads it twice, which a sum must
 * not. */
static int32_t count_regular(const struct axis *axis, enum form form) {
    const int32_t most = taps_of(form), least = form <= LERP_FUSED ? 1 : most;
    int32_t outputs = 0;
    while (outputs < axis->outputs && axis->count[outputs] >= least && axis->count[outputs] <= most)
        outputs++;
    return outputs;
}

/* NO_FORM unless every output has the same. */
static enum form whole_form(const struct pass *pass) {
    const enum form form = form_of(pass, pass->axis.count[0]);
    return form && count_regular(&pass->axis, form) == pass->axis.outputs ? form : NO_FORM;
}

/* `empty` is the sum of no taps. It is -0 for the fused forms, where adding it would change nothing. */
ALWAYS_INLINE floats combine(enum form form, const floats *values, const floats *weights, floats empty) {
    if (form == LERP)
        return (values[1] - values[0]) * weights[1] + values[0];
    if (form == LERP_FUSED)
        return fused_f32(values[1] - values[0], weights[1], values[0]);
    if (form == PAIRS_4)
        return fused_f32(values[0], weights[0], values[1] * weights[1]) +
               fused_f32(values[2], weights[2], values[3] * weights[3]);
    const bool second_first = form == SECOND_FIRST_2 || form == SECOND_FIRST_4,
               fused = second_first || form == FUSED_4;
    const enum tap_order order = second_first           ? ORDER_SECOND_FIRST
                                 : form == DESCENDING_4 ? ORDER_DESCENDING
                                                        : ORDER_ASCENDING;
    floats sum = empty;
    UNROLLED
    for (int turn = 0; turn < taps_of(form); turn++) {
        const int tap = tap_in_turn(order, taps_of(form), turn);
        sum = !fused ? values[tap] * weights[tap] + sum
              : turn ? fused_f32(values[tap], weights[tap], sum)
                     : values[tap] * weights[tap];
    }
    return sum;
}

ALWAYS_INLINE void splat_weights(const float *given, floats weights[MOST_TAPS]) {
    UNROLLED
    for (int tap = 0; tap < MOST_TAPS; tap++)
        weights[tap] = SPLAT(floats, given[tap]);
}

/* NaNs are rare, so loops only note them, and leave it to this to make them uniform. */
static void mend_nans(uint8_t *samples, size_t bytes) {
    for (size_t at = 0; at < bytes; at += sizeof(float))
        store_sample(SAMEPIX_F32, samples + at, READ_AS(float, samples + at), ROUND_HALF_EVEN);
}

ALWAYS_INLINE float_quad load_quad(const uint8_t *address) {
    float_quad quad;
    memcpy(&quad, address, sizeof quad);
    return quad;
}

static bool has_quad_pixels(const struct stage *stage) {
    return stage->in.channels == 3 || stage->in.channels == 4;
}

static bool is_short_type(samepix_type type) {
    return type == SAMEPIX_U8 || type == SAMEPIX_F32;
}

static bool has_short_types(const struct stage *stage) {
    return is_short_type(stage->in.type) && is_short_type(stage->out.type) &&
           stores_f32(stage->out.type, stage->rounding);
}

#include "engine/kernels/vector/pixel_blocks.inc"
#include "engine/kernels/vector/short_rows.inc"
#include "engine/kernels/vector/short_spans.inc"

#include "engine/kernels/vector/short_pixels.inc"

static bool choose_short(struct kernel *kernel, const struct stage *stage) {
    switch (stage->kind) {
    case STAGE_HORIZONTAL: return choose_short_pixels(kernel, stage);
    case STAGE_VERTICAL: choose_short_rows(kernel, stage); return true;
    case STAGE_FOUR_TAP: return choose_corners(kernel, stage);
    case STAGE_BLOCK: choose_pixel_blocks(kernel, stage); return true;
    default: return true;
    }
}
