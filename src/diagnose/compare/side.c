#include "diagnose/compare/side.h"

#include "diagnose/compare/difference.h"

const struct step *side_step(const struct side *side, enum step_kind kind) {
    const struct resolved_step *step = resolved_find(side->result->resolved, kind);
    return step ? step->step : NULL;
}

const struct stage *side_stage(const struct side *side, enum stage_kind kind, enum pixel_op op) {
    const struct chain *chain = chain_of(side);
    for (const struct stage *stage = chain->stages; stage < chain->stages + chain->length; stage++)
        if (stage->kind == kind && (kind != STAGE_PIXEL || stage->pixel_op == op))
            return stage;
    return NULL;
}

const samepix_spec *method_of(const struct side *side) {
    static const samepix_spec none = {.mode = SAMEPIX_NEAREST};
    const struct resolved_step *resize = resolved_find(side->result->resolved, STEP_RESIZE);
    return resize ? &resize->method : &none;
}

static double listed(const struct values *values, int channel, double otherwise) {
    return !values->count ? otherwise : values->at[channel < values->count ? channel : 0];
}

static void apply_step(struct value_map *map, const struct step *step, double full_scale, int channel) {
    double scale = 1, offset = 0;
    if (step->kind == STEP_RANGE) {
        scale = (step->range.to == RANGE_SIGNED ? 2 : 1) / full_scale;
        offset = step->range.to == RANGE_SIGNED ? -1 : 0;
    } else if (step->kind == STEP_SCALE) {
        scale = step->scale.factor;
    } else if (step->kind == STEP_NORMALIZE) {
        scale = 1 / listed(&step->normalize.std, channel, 1);
        offset = -listed(&step->normalize.mean, channel, 0) * scale;
    }
    map->scale[channel] *= scale;
    map->offset[channel] = map->offset[channel] * scale + offset;
    map->is_standardised |= step->kind == STEP_NORMALIZE;
    map->is_scaled |= step->kind == STEP_RANGE || step->kind == STEP_SCALE || step->kind == STEP_NORMALIZE;
}

struct value_map value_map_of(const struct side *side) {
    const struct resolved *resolved = side->result->resolved;
    const struct step *color = side_step(side, STEP_COLOR);
    const double levels =
        color && color->color.target > COLOR_KEEP ? 255 : type_peak(chain_of(side)->source.type);
    /* A model's branches repeat their steps on values, so one run of those is enough. */
    const struct resolved_step *start = resolved->steps, *end = start + resolved->step_count;
    for (const struct resolved_branch *branch = resolved->branches + resolved->recipe->branch_count;
         branch-- > resolved->branches && start == resolved->steps;)
        for (int index = 0; index < branch->step_count; index++)
            if (step_is_on_values(resolved->steps[branch->first_step + index].step)) {
                start = resolved->steps + branch->first_step;
                end = start + branch->step_count;
            }
    struct value_map map = {0};
    for (int channel = 0; channel < MAPPED_CHANNELS; channel++) {
        map.scale[channel] = levels != 0 ? levels : 1;
        for (const struct resolved_step *step = start; step < end; step++)
            apply_step(&map, step->step, levels != 0 ? levels : 1, channel);
        map.peak = fmax(map.peak, map.is_scaled ? fabs(map.scale[channel]) : levels);
    }
    return map;
}
