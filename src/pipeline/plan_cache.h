/* The most recent plans of a recipe. */
#ifndef PIPELINE_PLAN_CACHE_H
#define PIPELINE_PLAN_CACHE_H

#include "pipeline/plans.h"

enum { CACHED_PLANS = 16 };

/* One for each branch of the recipe. They are found by their input and by the resolved steps that plan. */
struct plans {
    struct plan_input input;
    struct resolved_step *steps;
    int step_count;
    bool is_drawn; /* so it will hardly be needed again */
    int64_t last_use;
    int count;
    struct branch_plan branches[];
};

/* All zeros is an empty one. */
struct plan_cache {
    struct plans *entries[CACHED_PLANS];
    int64_t uses; /* the caller counts it up for each input, whose plans last until then */
};

/* With several branches, `span` has all the steps. `input->planar` is for a branch with no layout of its own.
 */
const struct plans *plan_cache_find(struct plan_cache *cache, const struct resolved *resolved,
                                    struct step_span span, const struct plan_input *input,
                                    samepix_error *error);
void plan_cache_free(struct plan_cache *cache);

#endif
