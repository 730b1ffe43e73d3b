/* A resolution in the making. */
#ifndef RECIPE_RESOLVER_H
#define RECIPE_RESOLVER_H

#include "recipe/resolve.h"

struct resolver {
    const struct recipe *recipe;
    const struct draws *draws;
    struct resolved *resolved;
    samepix_error *error;
    samepix_type type; /* of the input */
    bool is_sized, may_shrink, is_deep_color;

    /* The branch so far. */
    struct resolved_branch *branch;
    struct extent before_resize;
    bool was_held_back; /* the last resize would have enlarged, and may not */
};

static inline struct extent size_so_far(const struct resolver *resolver) {
    return resolver->branch->placement.output;
}

/* These two add to the orientation that makes the input upright, so only a region may come before them. */
void flip_input(struct resolver *resolver, samepix_flip flip);
/* Returns whether the step turns this input. */
bool turn_input(struct resolver *resolver, struct resolved_step *step);

/* Gives a branch that reads cells of a split its share of them, or skips it if it has none. */
bool take_cells(struct resolver *resolver, enum cell_kind kind);

#endif
