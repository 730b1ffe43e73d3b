/* From the resolved steps of one branch to the plan that does them all in one stream of rows. */
#ifndef PIPELINE_PLANS_H
#define PIPELINE_PLANS_H

#include "engine/plan/plan.h"
#include "recipe/resolve.h"

/* All that a plan depends on, besides the resolved steps. */
struct plan_input {
    struct picture picture; /* as decoded and turned upright, or as the parent branch made it */
    enum format format;     /* of the output */
    bool planar;
};

struct branch_plan {
    samepix_plan *plan; /* NULL for a branch that is skipped */
    /* For a model's view: the last steps, which are left to the scatter. */
    struct value_table *table;
    int32_t left, top;

    struct picture result; /* its metadata is still the input's */
    struct notices notices;
    bool spoils_labels;        /* if the input is a label map, by a step that nobody named */
    const char *misfit_advice; /* unless NULL, the input's samples must be whole numbers from 0 to 255 */
};

/* A flip is left to the caller. Call branch_plan_free() either way. */
bool plan_branch(const struct resolved *resolved, int branch, const struct plan_input *input,
                 struct branch_plan *planned, samepix_error *error);
void branch_plan_free(struct branch_plan *planned);

#endif
