/* SLANeXt's bilinear resize. It has OpenCV's weights of 11 bits, but finds its places in binary32, and rounds
 * only once. */
#include "engine/chain/chain.h"
#include "recipe/models/own_steps.h"
#include "steps/resize.h"
#include "steps/type.h"

enum { WEIGHT_BITS = 11, WHOLE_WEIGHT = 1 << WEIGHT_BITS };

static bool resolve_fixed_point(const struct step *step, struct resolver *resolver) {
    const int place = resolver->resolved->step_count;
    if (!resolve_resize(resolver, SAMEPIX_MODE_DEFAULT))
        return false;
    if (place < resolver->resolved->step_count && !resolver->context->is_mask)
        resolver->resolved->steps[place].type = step->own_type;
    return true;
}

static bool set_taps(struct pass *pass, enum rule rule, int32_t shift, samepix_error *error) {
    struct axis *axis = &pass->axis;
    const float pitch = (float)((double)axis->inputs / axis->outputs);
    pass->rule = rule;
    pass->shift = shift;
    if (!axis_allocate(axis, 2, SAMEPIX_I32, error))
        return false;
    for (int32_t output = 0; output < axis->outputs; output++) {
        const float place = ((float)output + 0.5F) * pitch - 0.5F, first = floorf(place),
                    weight = floorf((place - first) * WHOLE_WEIGHT + 0.5F);
        axis_set(axis, output, (int32_t)first, 2, (const double[]){WHOLE_WEIGHT - weight, weight});
    }
    axis_merge_edges(axis);
    return true;
}

static bool plan_fixed_point(const struct resolved_step *step, struct planner *planner) {
    struct chain *chain = planner->chain;
    return set_taps(chain_add_pass(chain, ALONG_X, step->size.width, SAMEPIX_I32), RULE_FIXED_WIDE, 0,
                    planner->error) &&
           set_taps(chain_add_pass(chain, ALONG_Y, step->size.height, SAMEPIX_U8), RULE_FIXED,
                    2 * WEIGHT_BITS, planner->error);
}

static void fixed_point_words(const struct resolved_step *step, struct wording *wording) {
    const struct sizing *sizing = &step->step->resize.sizing;
    sizing_add_text(sizing, sizing->rule->words, NULL, wording->text);
    text_add(wording->text, ", as the processor does: bilinear in fixed point");
}

const struct step_type fixed_point_resize_type = {"resize", .does = MOVES_PIXELS | RESAMPLES,
                                                  .resolve = resolve_fixed_point, .plan = plan_fixed_point,
                                                  .words = fixed_point_words};
