/* A plan in the making. */
#ifndef PIPELINE_PLANNER_H
#define PIPELINE_PLANNER_H

#include "pipeline/plans.h"

struct planner {
    const struct recipe *recipe;
    struct branch_plan *planned;
    struct chain *chain;
    struct picture *picture; /* describes the chain's output */
    bool is_16_bit;          /* the values run to 65535, whatever their type is by now */
    samepix_error *error;
    bool reads_gray;
};

bool planner_convert(struct planner *planner, const struct color_step *color, enum color target);
/* Ends the plan of an output: its type and layout, within what the format can hold. */
bool planner_store(struct planner *planner, const struct branch *branch, const struct plan_input *input);

#endif
