/* The plan of a branch that makes views of a model's output. */
#ifndef PIPELINE_OUTPUTS_VIEW_PLAN_H
#define PIPELINE_OUTPUTS_VIEW_PLAN_H

#include "pipeline/plans.h"

/* The scatter takes over what it can: a last pad of zeros, and the steps on the values of 8-bit samples. */
bool plan_view(struct planner *planner, struct step_span span, const struct output *output, samepix_isa isa,
               struct branch_plan *planned);

#endif
