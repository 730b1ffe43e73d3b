#include "pipeline/plan_cache.h"

#include <stdlib.h>

static void plans_free(struct plans *plans) {
    while (plans && plans->count)
        branch_plan_free(&plans->branches[--plans->count]);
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

static bool suits(const struct plans *plans, const struct resolved *resolved,
                  const struct plan_input *input) {
    const struct mapping *mapping = &resolved->branches[0].mapping;
    return plans && !memcmp(&plans->region, &mapping->region, sizeof plans->region) &&
           !memcmp(&plans->original, &mapping->input, sizeof plans->original) &&
           plans->shrink == resolved->shrink && plans->orientation == resolved->orientation &&
           plans->input.format == input->format && plans->input.planar == input->planar &&
           same_picture(&plans->input.picture, &input->picture);
}

static bool add_branch(struct plans *plans, const struct resolved *resolved, samepix_error *error) {
    const int index = plans->count++;
    const struct branch *branch = &resolved->recipe->branches[index];
    plans->branches[index] = (struct branch_plan){0};
    if (resolved->branches[index].is_skipped)
        return true;
    struct plan_input input = {index ? plans->branches[branch->parent].result : plans->input.picture,
                               plans->input.format,
                               branch->layout ? branch->layout == LAYOUT_CHW : plans->input.planar};
    if (branch->cells) {
        input.picture.shape.width = resolved->branches[index].input.width;
        input.picture.shape.height = resolved->branches[index].input.height;
    }
    return plan_branch(resolved, index, &input, &plans->branches[index], error);
}

static struct plans *make_plans(const struct resolved *resolved, const struct plan_input *input,
                                samepix_error *error) {
    const struct mapping *mapping = &resolved->branches[0].mapping;
    const int count = resolved->recipe->branch_count;
    struct plans *plans = malloc(sizeof *plans + (size_t)count * sizeof *plans->branches);
    if (!plans) {
        (void)fail_memory(error);
        return NULL;
    }
    *plans = (struct plans){*input, mapping->input, resolved->shrink, resolved->orientation, mapping->region};
    while (plans->count < count) {
        if (!add_branch(plans, resolved, error)) {
            plans_free(plans);
            return NULL;
        }
    }
    return plans;
}

/* Regions seldom repeat, so one with a region makes way before any other. */
static int64_t worth(const struct plans *plans) {
    return !plans ? 0 : plans->region.width ? -1 : plans->last_use;
}

const struct plans *plan_cache_find(struct plan_cache *cache, const struct resolved *resolved,
                                    const struct plan_input *input, samepix_error *error) {
    struct plans **entry = cache->entries, **least = entry;
    for (; entry < cache->entries + CACHED_PLANS && !suits(*entry, resolved, input); entry++)
        least = worth(*entry) < worth(*least) ? entry : least;
    if (entry == cache->entries + CACHED_PLANS) {
        entry = least;
        plans_free(*entry);
        *entry = make_plans(resolved, input, error);
    }
    if (*entry)
        (*entry)->last_use = ++cache->uses;
    return *entry;
}
