#include "pipeline/plans.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/limits.h"
#include "pipeline/outputs/view_plan.h"

/* A pass between two long, thin images can be far larger than either. */
enum { INTERMEDIATE_ALLOWANCE = 4 };
/* No step adds more stages than this, and nor does the store. */
enum { MOST_STAGES_OF_A_STEP = 8 };

static bool check_room(const struct planner *planner) {
    return planner->chain->length + MOST_STAGES_OF_A_STEP <= MAX_STAGES ||
           fail(planner->error, SAMEPIX_BAD_REQUEST,
                "the recipe has too many steps for one pass over the image");
}

static bool check_work(const struct planner *planner) {
    const int64_t limit = planner->context->max_pixels;
    for (int index = 0; index < planner->chain->length; index++) {
        const samepix_shape shape = planner->chain->stages[index].out;
        if ((int64_t)shape.width * shape.height > MAX(limit, DEFAULT_MAX_PIXELS) * INTERMEDIATE_ALLOWANCE)
            return check_pixel_count(shape.width, shape.height, limit, "the image between the two passes",
                                     planner->error);
    }
    const samepix_shape output = planner->chain->output;
    if ((int64_t)output.width * output.height * ((output.channels + 3) / 4) > limit)
        return fail(planner->error, SAMEPIX_TOO_LARGE,
                    "the result is %dx%d with %d channels, past the limit of %" PRId64
                    " pixels of 4 channels; raise --max-pixels to allow it",
                    output.width, output.height, output.channels, limit);
    return true;
}

bool planner_add_steps(struct planner *planner, struct step_span span) {
    for (const struct resolved_step *step = span.steps; step < span.steps + span.count; step++) {
        if (!step->type->plan || step_applies(step))
            continue;
        if (!step->type->plan(step, planner) || !check_room(planner))
            return false;
        planner->previous = step;
    }
    return true;
}

bool plan_span(const struct recipe *recipe, int branch, struct step_span span, const struct plan_input *input,
               struct branch_plan *planned, samepix_error *error) {
    const struct step_context context = recipe_context(recipe);
    *planned =
        (struct branch_plan){.plan = plan_start(input->picture.shape, error), .result = input->picture};
    if (!planned->plan || !recipe_check_format(recipe, input->format, error))
        return false;
    struct chain *chain = &planned->plan->chain;
    struct planner planner = {&context,
                              &planned->findings,
                              chain,
                              &planned->result,
                              input->is_16_bit,
                              error,
                              input->picture.model == MODEL_GRAY};
    const struct branch *own = &recipe->branches[branch];
    const struct output *output = recipe_output(recipe, own->name);
    if (!(output ? plan_view(&planner, span, output, recipe->isa, planned)
                 : planner_add_steps(&planner, span) &&
                       (!own->name || input->is_partial || planner_store(&planner, recipe, own, input))) ||
        !check_work(&planner))
        return false;
    planned->result.shape = chain->output;
    planned->is_16_bit = planner.is_16_bit;
    return plan_finish(planned->plan, recipe->isa, error);
}

bool plan_branch(const struct resolved *resolved, int branch, const struct plan_input *input,
                 struct branch_plan *planned, samepix_error *error) {
    const struct step_span span = {resolved->steps + resolved->branches[branch].first_step,
                                   resolved->branches[branch].step_count};
    const samepix_type type = input->picture.shape.type;
    *planned = (struct branch_plan){0};
    for (const struct resolved_step *step = span.steps; step < span.steps + span.count; step++)
        if (step_applies(step) && (step->type != &flip_type || step->step->is_given))
            return fail(error, SAMEPIX_BAD_REQUEST, "this command cannot follow the step %s",
                        step_name(step->step));
    return plan_span(
        resolved->recipe, branch, span,
        &(struct plan_input){input->picture, input->format, input->planar, false, type == SAMEPIX_U16, type},
        planned, error);
}

void branch_plan_free(struct branch_plan *planned) {
    samepix_plan_free(planned->plan);
    free(planned->table);
}
