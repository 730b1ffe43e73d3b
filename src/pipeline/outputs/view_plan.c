#include "pipeline/outputs/view_plan.h"

#include <stdlib.h>

#include "pipeline/outputs/scatter.h"

bool plan_view(struct planner *planner, struct step_span span, const struct output *output, samepix_isa isa,
               struct branch_plan *planned) {
    const struct resolved_step *steps = span.steps, *last = &steps[MAX(span.count - 1, 0)];
    if (span.count > 1 && last->step->kind == STEP_FRAME && step_is_on_values(last[-1].step) &&
        !last->step->frame.fill.count && last->size.width >= last[-1].size.width &&
        last->size.height >= last[-1].size.height) {
        planned->left = last->left;
        planned->top = last->top;
        span.count--;
    }
    int first = span.count;
    while (first && step_is_on_values(steps[first - 1].step))
        first--;
    const struct step_span values = {steps + first, span.count - first};
    if (!planner_add_steps(planner, (struct step_span){steps, first}))
        return false;
    const samepix_shape shape = planner->chain->output;
    if (shape.type != SAMEPIX_U8 && shape.channels > 1) {
        const bool done = planner_add_steps(planner, values);
        chain_add_cast(planner->chain, output->type);
        return done;
    }
    const struct cpu_level *level = level_for(isa, planner->error);
    if (!level)
        return false;
    if (!(planned->table = malloc(sizeof *planned->table)))
        return fail_memory(planner->error);
    value_table_make(planned->table, values.steps, values.count, output, level->features);
    return true;
}
