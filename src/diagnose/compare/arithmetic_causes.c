/* The causes that remain when two plans have the same weights. */
#include "diagnose/compare/causes.h"
#include "diagnose/compare/response.h"

static bool truncates(const struct side *side) {
    const struct chain *chain = chain_of(side);
    for (const struct stage *stage = chain->stages; stage < chain->stages + chain->length; stage++)
        if (stage->rounding == ROUND_TOWARD_ZERO && type_is_integer(stage->out.type))
            return true;
    return false;
}

/* The type that the first or the last of the resampling stages writes. */
static samepix_type resampled_type(const struct side *side, bool last) {
    const struct chain *chain = chain_of(side);
    samepix_type type = SAMEPIX_TYPE_DEFAULT;
    for (const struct stage *stage = chain->stages; stage < chain->stages + chain->length; stage++)
        if ((resampling_pass(stage, ALONG_X) || resampling_pass(stage, ALONG_Y)) && (last || !type))
            type = stage->out.type;
    return type ? type : chain->output.type;
}

static bool clips_between_passes(const struct side *side) {
    return type_peak(resampled_type(side, false)) != 0;
}

static bool keeps_overshoot(const struct side *side) {
    return type_peak(resampled_type(side, true)) == 0 && !side_step(side, STEP_CLAMP) &&
           type_peak(chain_of(side)->output.type) == 0;
}

static const struct stage *first_pass(const struct side *side) {
    const struct stage *across = side_stage(side, STAGE_HORIZONTAL, 0),
                       *down = side_stage(side, STAGE_VERTICAL, 0);
    return across && down ? MIN(across, down) : NULL;
}

static bool goes_down_first(const struct side *side) {
    return first_pass(side)->kind == STAGE_VERTICAL;
}

void causes_from_pass_order(const struct side *first, const struct side *other, struct causes *causes) {
    if (first_pass(first) && first_pass(other) && clips_between_passes(first) && clips_between_passes(other))
        causes_name_odd_one(causes, first, other, goes_down_first, "pass-order",
                            "runs the vertical pass first");
}

static bool differ_in_torch_settings(const samepix_spec *a, const samepix_spec *b) {
    return (a->torch_threads == SAMEPIX_MANY_THREADS) != (b->torch_threads == SAMEPIX_MANY_THREADS) ||
           (a->torch_layout == SAMEPIX_CHANNELS_LAST) != (b->torch_layout == SAMEPIX_CHANNELS_LAST);
}

static const char *rounding_hint(const struct side *first, const struct side *other,
                                 const struct difference *difference) {
    const struct stage *a = side_stage(first, STAGE_HORIZONTAL, 0),
                       *b = side_stage(other, STAGE_HORIZONTAL, 0);
    if (method_of(first)->library == method_of(other)->library &&
        differ_in_torch_settings(method_of(first), method_of(other)))
        return "torch picks its kernel by threads and memory format";
    if (is_float_rounding(&first->result->image, &other->result->image, difference))
        return FLOAT_ROUNDING_HINT;
    return a && b && a->x.shift && b->x.shift && a->x.shift != b->x.shift ? "weights of another precision"
                                                                          : NULL;
}

void causes_from_arithmetic(const struct side *first, const struct side *other,
                            const struct difference *difference, bool has_negative_weights,
                            struct causes *causes) {
    /* Two roundings of half a level each, widened by the filter's lobes, stay below this. */
    if (has_negative_weights && difference->largest > 1.5 * difference->peak / 255 &&
        (causes_name_odd_one(causes, first, other, keeps_overshoot, "overshoot",
                             "keeps overshoot that the other clips") ||
         causes_name_odd_one(causes, first, other, clips_between_passes, "overshoot",
                             "clips overshoot between its two passes")))
        return;
    const samepix_type a = resampled_type(first, true), b = resampled_type(other, true);
    if (truncates(first) != truncates(other))
        causes_add(causes, "rounding", "rounding only: %s truncates",
                   (truncates(first) ? first : other)->name);
    else if (a != b)
        causes_add(causes, "rounding", "rounding only: %s against %s", name_of(type_names, (int)b),
                   name_of(type_names, (int)a));
    else
        causes_add(causes, "rounding", "rounding only");
    causes_hint(causes, rounding_hint(first, other, difference));
}
