/* From resolved steps to the plan that does them in one stream of rows. */
#ifndef PIPELINE_PLANS_H
#define PIPELINE_PLANS_H

#include "engine/plan/plan.h"
#include "recipe/resolve.h"
#include "steps/planner.h"

/* All that a plan depends on, besides the resolved steps. */
struct plan_input {
    struct picture picture; /* as decoded and turned upright, or as the plan before made it */
    enum format format;     /* of the output */
    bool planar;
    bool is_partial;           /* another plan follows, so its result is not stored */
    bool is_16_bit;            /* the values run to 65535 */
    samepix_type decoded_type; /* before any plan */
};

/* Some of the resolved steps. Those among them that need a whole image are left to the caller. */
struct step_span {
    const struct resolved_step *steps;
    int count;
};

struct branch_plan {
    samepix_plan *plan; /* NULL for a branch that is skipped */
    /* For a model's view: the last steps, which are left to the scatter. */
    struct value_table *table;
    int32_t left, top;

    struct picture result; /* its metadata is still the input's */
    bool is_16_bit;
    struct plan_findings findings;
};

bool planner_add_steps(struct planner *planner, struct step_span span);
/* Call branch_plan_free() either way. */
bool plan_span(const struct recipe *recipe, int branch, struct step_span span, const struct plan_input *input,
               struct branch_plan *planned, samepix_error *error);
/* The same for a whole branch that reads the input, if it is one stream of rows. A last flip is left to the
 * caller. */
bool plan_branch(const struct resolved *resolved, int branch, const struct plan_input *input,
                 struct branch_plan *planned, samepix_error *error);
void branch_plan_free(struct branch_plan *planned);

/* Ends the plan of an output: its type and layout, within what the format can hold. */
bool planner_store(struct planner *planner, const struct recipe *recipe, const struct branch *branch,
                   const struct plan_input *input);

#endif
