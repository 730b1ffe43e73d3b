/* An input's way through its resolved steps. Each run of steps that plan is one stream of rows, and a step
 * that needs the whole image ends it. */
#ifndef PIPELINE_ROUTE_H
#define PIPELINE_ROUTE_H

#include "pipeline/plan_cache.h"

enum { MAX_LEGS = CACHED_PLANS };

struct route {
    int count;
    struct leg {
        const struct plans *plans;
        struct step_span applied; /* after the plan; in the last leg, to the stored result */
    } legs[MAX_LEGS];
    struct plan_findings findings; /* of them all */
};

/* `picture` is as it is decoded. */
bool route_find(struct route *route, struct plan_cache *cache, const struct resolved *resolved,
                const struct picture *picture, enum format format, bool planar, samepix_error *error);

static inline const struct branch_plan *route_last(const struct route *route) {
    return route->legs[route->count - 1].plans->branches;
}

#endif
