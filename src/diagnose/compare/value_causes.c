/* The causes that lie in two recipes' steps on colours and values. */
#include "diagnose/compare/causes.h"

static bool same_values(const struct values *a, const struct values *b) {
    return a->count == b->count && !memcmp(a->at, b->at, (size_t)a->count * sizeof *a->at);
}

static bool is_bgr(const struct side *side) {
    return side->result->image.picture.model == MODEL_BGR;
}

static bool premultiplies(const struct side *side) {
    return side_stage(side, STAGE_PIXEL, PIXEL_PREMULTIPLY);
}

static bool flattens(const struct side *side) {
    return side_stage(side, STAGE_PIXEL, PIXEL_FLATTEN);
}

static bool have_same_table(const struct stage *a, const struct stage *b) {
    return a->table_bytes == b->table_bytes && !memcmp(a->table, b->table, a->table_bytes);
}

static bool is_near(double a, double b) {
    return fabs(a - b) <= 1e-6 * fmax(fabs(a), fabs(b)) + 1e-7;
}

/* Whether b's scales are a's times `factor`, with the same offsets. */
static bool maps_agree(const struct value_map *a, const struct value_map *b, double factor) {
    bool agree = true;
    for (int channel = 0; channel < MAPPED_CHANNELS; channel++)
        agree = agree && is_near(a->scale[channel] * factor, b->scale[channel]) &&
                is_near(a->offset[channel], b->offset[channel]);
    return agree;
}

static const char *range_text_of(const struct value_map *map) {
    return !map->is_scaled                                            ? "left as they are"
           : is_near(map->scale[0], 1) && map->offset[0] == 0         ? "from 0 to 1"
           : is_near(map->scale[0], 2) && is_near(map->offset[0], -1) ? "from -1 to 1"
                                                                      : "scaled otherwise";
}

static void add_scaling_cause(const struct side *first, const struct side *other, struct causes *causes) {
    const struct value_map a = value_map_of(first), b = value_map_of(other);
    const bool first_is_larger = maps_agree(&b, &a, 255);
    if (maps_agree(&a, &b, 1))
        return;
    if (!a.is_standardised && !b.is_standardised)
        causes_add(causes, "values", "values %s against %s", range_text_of(&b), range_text_of(&a));
    else if (first_is_larger || maps_agree(&a, &b, 255))
        causes_add(causes, "values", "a forgotten /255: %s normalises values from 0 to 255",
                   (first_is_larger ? first : other)->name);
    else
        causes_add(causes, "values", "normalised with another mean or std");
}

static bool clamp_alike(const struct step *a, const struct step *b) {
    return a && b ? a->clamp.low == b->clamp.low && a->clamp.high == b->clamp.high : !a && !b;
}

static const struct values *fill_of(const struct side *side) {
    const struct resolved *resolved = side->result->resolved;
    for (const struct resolved_step *step = resolved->steps; step < resolved->steps + resolved->step_count;
         step++)
        if (step->step->kind == STEP_FRAME && step->grows)
            return &step->step->frame.fill;
    return NULL;
}

void causes_from_values(const struct side *first, const struct side *other, struct causes *causes) {
    causes_name_odd_one(causes, first, other, is_bgr, "color", "has blue first (BGR)");
    add_scaling_cause(first, other, causes);
    if (!clamp_alike(side_step(first, STEP_CLAMP), side_step(other, STEP_CLAMP)))
        causes_add(causes, "values", "clamped to other limits");
    if (!causes_name_odd_one(causes, first, other, flattens, "alpha",
                             "blends transparent pixels onto a background") &&
        flattens(first) &&
        !have_same_table(side_stage(first, STAGE_PIXEL, PIXEL_FLATTEN),
                         side_stage(other, STAGE_PIXEL, PIXEL_FLATTEN)))
        causes_add(causes, "alpha", "another background behind transparent pixels");
    causes_name_odd_one(causes, first, other, premultiplies, "alpha", "premultiplies alpha");
    if (fill_of(first) && fill_of(other) && !same_values(fill_of(first), fill_of(other)))
        causes_add(causes, "padding", "padded with another colour");
}
