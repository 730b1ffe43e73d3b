/* A plan in the making. */
#ifndef STEPS_PLANNER_H
#define STEPS_PLANNER_H

#include "steps/resolved.h"

/* What planning found out about the input. */
struct plan_findings {
    struct notices notices;
    bool spoils_labels;        /* if it is a label map, by a step that nobody named */
    const char *misfit_advice; /* unless NULL, its samples must be whole numbers from 0 to 255 */
};

struct planner {
    const struct step_context *context;
    struct plan_findings *findings;
    struct chain *chain;
    struct picture *picture; /* describes the chain's output */
    bool is_16_bit;          /* the values run to 65535, whatever their type is by now */
    samepix_error *error;
    bool reads_gray;
    const struct resolved_step *previous; /* the last that was planned, or NULL */
};

bool planner_convert(struct planner *planner, const struct color_step *color, enum color target);
/* Puts the image at `left` and `top` in a frame: crops what lies outside, and pads the rest. */
bool planner_frame(struct planner *planner, struct extent frame, int32_t left, int32_t top,
                   const struct values *color);

#endif
