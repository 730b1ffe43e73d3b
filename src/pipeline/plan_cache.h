/* The plans of a recipe for its most recent kinds of input. */
#ifndef PIPELINE_PLAN_CACHE_H
#define PIPELINE_PLAN_CACHE_H

#include "pipeline/plans.h"

enum { CACHED_PLANS = 16 };

struct plans {
    struct plan_input input;
    struct extent original; /* the input's size before the decoder shrank it */
    int shrink, orientation;
    samepix_window region;
    int64_t last_use;
    int count;
    struct branch_plan branches[];
};

/* All zeros is an empty one. */
struct plan_cache {
    struct plans *entries[CACHED_PLANS];
    int64_t uses;
};

/* `input->planar` is for the outputs whose branch has no layout of its own. The plans last until the next
 * call.
 */
const struct plans *plan_cache_find(struct plan_cache *cache, const struct resolved *resolved,
                                    const struct plan_input *input, samepix_error *error);
void plan_cache_free(struct plan_cache *cache);

#endif
