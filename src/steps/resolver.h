/* A resolution in the making. */
#ifndef STEPS_RESOLVER_H
#define STEPS_RESOLVER_H

#include "steps/resolved.h"

struct resolver {
    const struct step_context *context;
    const struct draws *draws;
    struct generators *generators;
    struct resolved *resolved;
    samepix_error *error;
    samepix_type type; /* of the input */
    bool is_sized, may_shrink, is_deep_color, is_full;

    /* The branch so far. */
    struct resolved_branch *branch;
    const struct step *step, *end; /* the one at hand, and the end of its branch */
    struct extent before_resize;
    bool was_held_back;          /* the last resize would have enlarged, and may not */
    struct resolved_step unkept; /* takes what a mask does not follow */
};

static inline struct extent size_so_far(const struct resolver *resolver) {
    return resolver->branch->placement.output;
}

/* Draws whether the input meets the step, and resolves it if so. */
bool resolve_step(struct resolver *resolver, const struct step *step);
/* The step after this one and those that it groups. */
const struct step *step_after(const struct step *step);

/* Appends a step of the size so far. `arguments` are those of its type, and may be NULL. */
struct resolved_step *resolver_add(struct resolver *resolver, const struct step_type *type,
                                   const void *arguments, size_t bytes);
/* Memory that lasts as long as the step. NULL if there is none left. */
void *resolver_keep(struct resolver *resolver, struct resolved_step *step, size_t bytes);

bool resolver_apply_rule(const struct resolver *resolver, const struct sizing *sizing,
                         struct rule_output *size);
/* Gives the step that size, if it is within the limits. */
bool resolver_take_size(const struct resolver *resolver, struct rule_output size, struct resolved_step *step);
/* Puts the image at `left` and `top` in a frame of the step's size. */
void resolver_place(struct resolver *resolver, const struct resolved_step *step);
/* A mask's padding is its label, whatever the image's is. */
struct numbers resolver_fill(const struct resolver *resolver, struct numbers fill);

#endif
