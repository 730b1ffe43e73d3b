#include "pipeline/route.h"

#include "steps/bench.h"

/* From here on the steps join the last plan, or can wait for its result. A flip can wait for all that treats
 * pixels alike, and other steps only if their values are stored as they are. */
static int find_tail(const struct resolved *resolved, enum format format) {
    /* A model has a plan for each branch, and applies the steps that end one itself. */
    if (resolved->recipe->output_count)
        return 0;
    bool keeps_values = !format_is_picture(format) && !resolved->recipe->branches[0].dtype;
    int tail = resolved->step_count;
    for (; tail; tail--) {
        const unsigned does = resolved->steps[tail - 1].type->does;
        keeps_values &= !(does & PIXEL_BY_PIXEL);
        if (!(does & PIXEL_BY_PIXEL) && !(does & ANY_LAYOUT && (keeps_values || !(does & CHANGES_VALUES))))
            break;
    }
    return tail;
}

static void add_findings(struct plan_findings *all, const struct plan_findings *more) {
    notices_add_all(&all->notices, &more->notices);
    all->spoils_labels |= more->spoils_labels;
    all->misfit_advice = all->misfit_advice ? all->misfit_advice : more->misfit_advice;
}

bool route_find(struct route *route, struct plan_cache *cache, const struct resolved *resolved,
                const struct picture *picture, enum format format, bool planar, samepix_error *error) {
    const struct resolved_step *next = resolved->steps, *end = next + resolved->step_count,
                               *tail = next + find_tail(resolved, format);
    struct plan_input input = {*picture, format, .is_16_bit = picture->shape.type == SAMEPIX_U16,
                               picture->shape.type};
    input.picture.shape = oriented_shape(picture->shape, resolved->orientation);
    route->count = 0;
    route->findings = (struct plan_findings){resolved->notices};
    cache->uses++;
    for (;;) {
        const struct resolved_step *first = next;
        while (next < tail && !step_applies(next))
            next++;
        const struct resolved_step *applied = next;
        while (next < tail && step_applies(next))
            next++;
        input.is_partial = applied < tail;
        input.planar = planar && !input.is_partial;
        if (route->count == MAX_LEGS)
            return fail(error, SAMEPIX_BAD_REQUEST, "the recipe needs more than %d passes over the image",
                        MAX_LEGS);
        struct leg *leg = &route->legs[route->count++];
        leg->applied = (struct step_span){applied, (int)((input.is_partial ? next : end) - applied)};
        leg->plans = plan_cache_find(
            cache, resolved, (struct step_span){first, (int)((input.is_partial ? applied : end) - first)},
            &input, error);
        if (!leg->plans)
            return false;
        for (int branch = 0; branch < leg->plans->count; branch++)
            add_findings(&route->findings, &leg->plans->branches[branch].findings);
        const struct branch_plan *planned = leg->plans->branches;
        for (const struct resolved_step *step = applied; step < applied + leg->applied.count; step++)
            if (step_applies(step) && !step_check_picture(step, &planned->result, error))
                return false;
        if (!input.is_partial)
            return true;
        input.picture = planned->result;
        input.picture.shape.width = next[-1].size.width;
        input.picture.shape.height = next[-1].size.height;
        input.is_16_bit = planned->is_16_bit;
    }
}
