#include "steps/resolver.h"

#include "base/limits.h"

struct resolved_step *resolver_add(struct resolver *resolver, const struct step_type *type,
                                   const void *arguments, size_t bytes) {
    struct resolved *resolved = resolver->resolved;
    resolver->is_full |= resolved->step_count == MAX_RESOLVED_STEPS;
    const bool is_kept = !resolver->is_full && (!resolver->context->is_mask || type->does & MOVES_PIXELS);
    /* Plans are found by these bytes, padding and all. */
    struct resolved_step *step =
        memset(is_kept ? &resolved->steps[resolved->step_count++] : &resolver->unkept, 0, sizeof *step);
    step->step = resolver->step;
    step->type = type;
    step->style = resolver->step->style;
    step->size = size_so_far(resolver);
    if (arguments)
        memcpy(step->arguments, arguments, bytes);
    resolver->may_shrink &= type->words != NULL;
    return step;
}

void *resolver_keep(struct resolver *resolver, struct resolved_step *step, size_t bytes) {
    struct resolved *resolved = resolver->resolved;
    if ((resolver->is_full |= resolved->drawn_bytes + bytes > DRAWN_BYTES))
        return NULL;
    step->drawn = (int32_t)resolved->drawn_bytes;
    resolved->drawn_bytes += ROUND_UP(bytes, sizeof(double));
    return resolved->drawn + step->drawn;
}

bool resolver_apply_rule(const struct resolver *resolver, const struct sizing *sizing,
                         struct rule_output *size) {
    const struct extent image = size_so_far(resolver);
    *size = sizing->rule ? sizing->rule->apply(sizing, (struct rule_input){image, resolver->before_resize})
                         : rule_size(image.width, image.height);
    return !size->refusal || fail(resolver->error, SAMEPIX_BAD_INPUT, "%s", size->refusal);
}

bool resolver_take_size(const struct resolver *resolver, struct rule_output size,
                        struct resolved_step *step) {
    step->size = (struct extent){side_from_real(size.width), side_from_real(size.height)};
    return check_shape((samepix_shape){step->size.width, step->size.height, 1, SAMEPIX_U8}, "the result",
                       resolver->error) &&
           check_pixel_count(step->size.width, step->size.height, resolver->context->max_pixels, "the result",
                             resolver->error);
}

void resolver_place(struct resolver *resolver, const struct resolved_step *step) {
    struct placement *placement = &resolver->branch->placement;
    struct vertex offset = {step->left, step->top};
    placement->output = step->size;
    placement->left += step->left;
    placement->top += step->top;
    resolver->may_shrink = false;
    if (step->is_done)
        return;
    for (const struct resolved_step *joined = step; !resolver->is_full && step_joins(joined->step); joined--)
        offset = (struct vertex){offset.x + joined[-1].left, offset.y + joined[-1].top};
    map_add_scale(&resolver->branch->map, (struct vertex){1, 1}, offset, step->size);
}

struct numbers resolver_fill(const struct resolver *resolver, struct numbers fill) {
    return resolver->context->is_mask ? (struct numbers){1, {resolver->context->mask_fill}} : fill;
}

const struct step *step_after(const struct step *step) {
    const struct step *after = step + 1;
    for (int member = 0; step_type_of(step)->does & GROUPS && member < step->group.steps; member++)
        after = step_after(after);
    return after;
}

/* The libraries compare the draw and the probability in several ways, which differ on ties. */
static bool passes_gate(struct resolver *resolver, const struct step *step) {
    const unsigned does = step_type_of(step)->does;
    if (step->style == STYLE_TIMM)
        return python_random(resolver->generators) <= step->chance;
    const float drawn = torch_rand(resolver->generators);
    return step->style == STYLE_V1 && does & GROUPS          ? drawn <= (float)step->chance
           : step->style == STYLE_V1 && does & V1_GATES_WIDE ? drawn < step->chance
                                                             : drawn < (float)step->chance;
}

bool resolve_step(struct resolver *resolver, const struct step *step) {
    const struct step_type *type = step_type_of(step);
    bool done = true;
    resolver->step = step;
    if (!resolver->is_sized && (step->is_gated || (!type->words && type->does & (DRAWS | MOVES_PIXELS)))) {
        for (const struct step *end = step_after(step); resolver->step < end; resolver->step++)
            resolver_add(resolver, step_type_of(resolver->step), NULL, 0)->is_as_given = true;
    } else if (!step->is_gated || passes_gate(resolver, step)) {
        if (type->resolve)
            done = type->resolve(step, resolver);
        else
            resolver_add(resolver, type, step->arguments, RESOLVED_ARGUMENT_BYTES);
    }
    return resolver->is_full ? fail(resolver->error, SAMEPIX_BAD_REQUEST,
                                    "the recipe drew more steps than one image can take, which is %d at most",
                                    MAX_RESOLVED_STEPS)
                             : done;
}

const struct resolved_step *resolved_find(const struct resolved *resolved, enum step_kind kind) {
    const struct resolved_step *found = NULL;
    for (const struct resolved_step *step = resolved->steps + resolved->step_count; step-- > resolved->steps;)
        if (step->type == step_types[kind] && !step->is_as_given &&
            (!found || kind != STEP_RESIZE || step_resamples(step->step) || !step_resamples(found->step)))
            found = step;
    return found;
}
