#include "pipeline/plan_cache.h"

#include <stdlib.h>

static void plans_free(struct plans *plans) {
    while (plans && plans->count)
        branch_plan_free(&plans->branches[--plans->count]);
    free(plans ? plans->steps : NULL);
    free(plans);
}

void plan_cache_free(struct plan_cache *cache) {
    for (int index = 0; index < CACHED_PLANS; index++)
        plans_free(cache->entries[index]);
    *cache = (struct plan_cache){0};
}

static bool same_picture(const struct picture *a, const struct picture *b) {
    return !memcmp(&a->shape, &b->shape, sizeof a->shape) && a->model == b->model &&
           a->has_key == b->has_key && !memcmp(a->key, b->key, sizeof a->key) &&
           a->palette_size == b->palette_size && !memcmp(a->palette, b->palette, sizeof a->palette);
}

/* The resolver starts each step as zeros, padding and all. */
static bool is_same_step(const void *a, const void *b) {
    return !memcmp(a, b, sizeof(struct resolved_step));
}

static bool suits(const struct plans *plans, struct step_span span, const struct plan_input *input) {
    int matched = 0;
    for (const struct resolved_step *step = span.steps; plans && step < span.steps + span.count; step++)
        if (!step_applies(step) &&
            (matched == plans->step_count || !is_same_step(step, &plans->steps[matched++])))
            return false;
    return plans && matched == plans->step_count && plans->input.format == input->format &&
           plans->input.planar == input->planar && plans->input.is_partial == input->is_partial &&
           plans->input.is_16_bit == input->is_16_bit && plans->input.decoded_type == input->decoded_type &&
           same_picture(&plans->input.picture, &input->picture);
}

static bool add_branch(struct plans *plans, const struct resolved *resolved, struct step_span span,
                       samepix_error *error) {
    const int index = plans->count++;
    const struct branch *branch = &resolved->recipe->branches[index];
    const struct resolved_branch *own = &resolved->branches[index];
    struct plan_input input = plans->input;
    plans->branches[index] = (struct branch_plan){0};
    if (own->is_skipped)
        return true;
    if (resolved->recipe->branch_count > 1)
        span = (struct step_span){resolved->steps + own->first_step, own->step_count};
    if (index) {
        input.picture = plans->branches[branch->parent].result;
        input.is_16_bit = plans->branches[branch->parent].is_16_bit;
    }
    if (index || branch->cells) {
        input.picture.shape.width = own->input.width;
        input.picture.shape.height = own->input.height;
    }
    input.planar = branch->layout ? branch->layout == LAYOUT_CHW : input.planar;
    return plan_span(resolved->recipe, index, span, &input, &plans->branches[index], error);
}

static struct plans *make_plans(const struct resolved *resolved, struct step_span span,
                                const struct plan_input *input, samepix_error *error) {
    const int count = resolved->recipe->branch_count;
    struct plans *plans = malloc(sizeof *plans + (size_t)count * sizeof *plans->branches);
    if (plans)
        *plans = (struct plans){*input, malloc((size_t)MAX(span.count, 1) * sizeof *span.steps)};
    bool done = (plans && plans->steps) || fail_memory(error);
    for (const struct resolved_step *step = span.steps; done && step < span.steps + span.count; step++) {
        if (!step_applies(step))
            memcpy(&plans->steps[plans->step_count++], step, sizeof *step);
        plans->is_drawn |= step->type == &region_type || step->type == &crop_type;
    }
    while (done && plans->count < count)
        done = add_branch(plans, resolved, span, error);
    if (!done)
        plans_free(plans);
    return done ? plans : NULL;
}

static int64_t worth(const struct plan_cache *cache, const struct plans *plans) {
    return !plans ? 0 : plans->is_drawn && plans->last_use < cache->uses ? -1 : plans->last_use;
}

const struct plans *plan_cache_find(struct plan_cache *cache, const struct resolved *resolved,
                                    struct step_span span, const struct plan_input *input,
                                    samepix_error *error) {
    struct plans **entry = cache->entries, **least = entry;
    for (; entry < cache->entries + CACHED_PLANS && !suits(*entry, span, input); entry++)
        least = worth(cache, *entry) < worth(cache, *least) ? entry : least;
    if (entry == cache->entries + CACHED_PLANS) {
        entry = least;
        plans_free(*entry);
        *entry = make_plans(resolved, span, input, error);
    }
    if (*entry)
        (*entry)->last_use = cache->uses;
    return *entry;
}
