#include "recipe/resolve.h"

#include "base/limits.h"
#include "recipe/resolver.h"

static bool apply_rule(const struct resolver *resolver, const struct sizing *sizing,
                       struct rule_output *size) {
    const struct extent image = size_so_far(resolver);
    *size = sizing->rule ? sizing->rule->apply(sizing, (struct rule_input){image, resolver->before_resize})
                         : rule_size(image.width, image.height);
    return !size->refusal || fail(resolver->error, SAMEPIX_BAD_INPUT, "%s", size->refusal);
}

static bool take_size(const struct resolver *resolver, struct rule_output size, struct resolved_step *step) {
    step->size = (struct extent){side_from_real(size.width), side_from_real(size.height)};
    return check_shape((samepix_shape){step->size.width, step->size.height, 1, SAMEPIX_U8}, "the result",
                       resolver->error) &&
           check_pixel_count(step->size.width, step->size.height, resolver->recipe->decode.max_pixels,
                             "the result", resolver->error);
}

static bool resolve_color(struct resolver *resolver, struct resolved_step *step) {
    const enum color target = step->step->color.target;
    const bool is_beyond_rgb = step->step->color.asker == ASKED_BY_STACK &&
                               (resolver->type != SAMEPIX_U8 || resolver->branch->model == MODEL_CHANNELS);
    if ((target <= COLOR_KEEP || is_beyond_rgb) && resolver->branch->model != MODEL_CMYK)
        return false;
    step->color = target <= COLOR_KEEP ? COLOR_RGB : target;
    resolver->branch->model = model_of_color(step->color);
    return true;
}

static samepix_window overlap(samepix_window a, struct extent size) {
    const int32_t x = CLAMP(a.x, 0, size.width), y = CLAMP(a.y, 0, size.height);
    return (samepix_window){x, y, CLAMP(a.x + a.width, x, size.width) - x,
                            CLAMP(a.y + a.height, y, size.height) - y};
}

static void place(struct resolver *resolver, const struct resolved_step *step, bool cuts) {
    struct placement *placement = &resolver->branch->placement;
    struct mapping *mapping = &resolver->branch->mapping;
    placement->output = step->size;
    placement->left += step->left;
    placement->top += step->top;
    mapping->offset_x += step->left;
    mapping->offset_y += step->top;
    mapping->shown.x += step->left;
    mapping->shown.y += step->top;
    if (cuts)
        mapping->shown = overlap(mapping->shown, step->size);
}

static bool resolve_region(struct resolver *resolver, samepix_window region, struct resolved_step *step) {
    const struct extent image = size_so_far(resolver);
    const samepix_window inside = overlap(region, image);
    if (!inside.width || !inside.height)
        return fail(resolver->error, SAMEPIX_BAD_INPUT,
                    "the region %d,%d,%d,%d lies outside the image of %dx%d", region.x, region.y,
                    region.x + region.width, region.y + region.height, image.width, image.height);
    if (inside.width < region.width || inside.height < region.height)
        notices_add(&resolver->resolved->notices,
                    "the region reaches outside the image, and is padded with zeros there");
    if (resolver->may_shrink)
        notices_add(&resolver->resolved->notices, "--draft has no effect on a region; --box takes it");
    resolver->may_shrink = false;
    resolver->branch->mapping.region = region;
    step->left = -region.x;
    step->top = -region.y;
    if (!take_size(resolver, rule_size(region.width, region.height), step))
        return false;
    place(resolver, step, true);
    resolver->resolved->model_input = step->size;
    if (resolver->recipe->output_count)
        resolver->branch->placement = (struct placement){step->size, step->size};
    return true;
}

static int32_t centred(int32_t length, int32_t frame, enum anchor anchor) {
    if (anchor == ANCHOR_LATE || anchor == ANCHOR_EARLY)
        return (int32_t)(anchor == ANCHOR_LATE ? ceil : floor)((frame - length) / 2.0);
    return anchor == ANCHOR_START                     ? 0
           : frame > length || anchor == ANCHOR_FLOOR ? (frame - length) / 2
                                                      : -(int32_t)rint((length - frame) / 2.0);
}

static bool resolve_frame(struct resolver *resolver, struct resolved_step *step, bool is_joined) {
    const struct frame_step *frame = &step->step->frame;
    const struct extent image = size_so_far(resolver);
    struct rule_output size;
    if (!apply_rule(resolver, &frame->sizing, &size))
        return false;
    /* No image of this size is made if the next frame takes its place. */
    step->size = (struct extent){side_from_real(size.width), side_from_real(size.height)};
    if (!is_joined && !take_size(resolver, size, step))
        return false;
    step->grows = step->size.width > image.width || step->size.height > image.height;
    step->left = centred(image.width, step->size.width, frame->anchor);
    step->top = centred(image.height, step->size.height, frame->anchor);
    if (frame->anchor == ANCHOR_LETTERBOX && !resolver->was_held_back) {
        const samepix_window own =
            dialect_of(frame->sizing.library)->fit_inside(resolver->before_resize, step->size, true);
        step->left = own.x;
        step->top = own.y;
    }
    place(resolver, step, !is_joined);
    return true;
}

static bool resolve_method(struct resolver *resolver, struct resolved_step *step) {
    const struct resize_step *resize = &step->step->resize;
    const enum color_model model = resolver->branch->model;
    step->method = resize->method;
    if (model != MODEL_PALETTE && model != MODEL_BILEVEL)
        return true;
    /* Nearest loses nothing of a palette image, so there it is only said if something else was asked for. */
    if (!mode_is_nearest(resize->method.mode) && step_resamples(step->step) && !resize->keeps_type)
        notices_add(&resolver->resolved->notices, model == MODEL_BILEVEL ? NEAREST_BILEVEL_NOTICE
                                                  : resize->was_named    ? NEAREST_PALETTE_NOTICE
                                                                         : NULL);
    return dialect_for_indices(&step->method, resolver->error);
}

static double to_multiple(double side, double most, const struct resize_step *resize) {
    if (resize->to_multiple)
        return resize->multiple *
               (resize->to_multiple == MULTIPLE_ABOVE ? ceil : floor)(side / resize->multiple);
    const double count = rint(side / resize->multiple);
    return resize->multiple *
           fmax(resize->no_upscale ? fmin(count, floor(most / resize->multiple)) : count, 1);
}

static struct rule_output adjusted(struct resolver *resolver, const struct resize_step *resize,
                                   struct rule_output size) {
    const struct extent image = resolver->before_resize;
    resolver->was_held_back = resize->no_upscale && (size.width > image.width || size.height > image.height);
    if (resolver->was_held_back)
        size = rule_size(fmin(size.width, image.width), fmin(size.height, image.height));
    return resize->multiple ? rule_size(to_multiple(size.width, image.width, resize),
                                        to_multiple(size.height, image.height, resize))
                            : size;
}

static void scale_span(int32_t *start, int32_t *length, double from, double scale, int32_t size) {
    const int32_t end = (int32_t)CLAMP(rint((*start + *length - from) * scale), 0, size);
    *start = (int32_t)CLAMP(rint((*start - from) * scale), 0, end);
    *length = end - *start;
}

/* Pillow's draft(): the largest of 8, 4 and 2 that leaves the image no smaller than its target. */
static void shrink_in_decoder(struct resolver *resolver, double scale, samepix_spec *method) {
    int shrink = resolver->may_shrink ? 8 : 1;
    while (shrink > 1 && shrink * scale > 1)
        shrink /= 2;
    resolver->may_shrink = false;
    if (shrink == 1)
        return;
    resolver->resolved->shrink = shrink;
    method->scale_x = method->scale_y = 0;
    for (int edge = 0; edge < 4; edge++)
        method->box[edge] /= shrink;
}

static bool size_resize(struct resolver *resolver, struct resolved_step *step) {
    const struct resize_step *resize = &step->step->resize;
    const struct extent image = size_so_far(resolver);
    const bool has_box = spec_has_box(&resize->method);
    const double whole[4] = {0, 0, image.width, image.height}, *box = has_box ? resize->method.box : whole;
    struct placement *placement = &resolver->branch->placement;
    struct mapping *mapping = &resolver->branch->mapping;
    struct rule_output size;
    if (box[2] > image.width || box[3] > image.height)
        return fail(resolver->error, SAMEPIX_BAD_INPUT, "--box reaches outside the image of %dx%d",
                    image.width, image.height);
    resolver->before_resize = placement->output =
        (struct extent){MAX((int32_t)rint(box[2] - box[0]), 1), MAX((int32_t)rint(box[3] - box[1]), 1)};
    if (!apply_rule(resolver, &resize->sizing, &size))
        return false;
    if ((resolver->branch->is_skipped = size.skips))
        return true;
    size = adjusted(resolver, resize, size);
    if (!take_size(resolver, size, step))
        return false;
    *placement = (struct placement){step->size, step->size, 0, 0, size.factor_x, size.factor_y};
    step->method.width = step->size.width;
    step->method.height = step->size.height;
    step->method.scale_x = has_box ? 0 : size.factor_x;
    step->method.scale_y = has_box ? 0 : size.factor_y;

    const double across = step->size.width / (box[2] - box[0]), down = step->size.height / (box[3] - box[1]);
    mapping->scale_x *= across;
    mapping->scale_y *= down;
    mapping->offset_x = (mapping->offset_x - box[0]) * across;
    mapping->offset_y = (mapping->offset_y - box[1]) * down;
    scale_span(&mapping->shown.x, &mapping->shown.width, box[0], across, step->size.width);
    scale_span(&mapping->shown.y, &mapping->shown.height, box[1], down, step->size.height);
    shrink_in_decoder(resolver, fmax(across, down), &step->method);
    return true;
}

static void mirror(double *scale, double *offset, int32_t *start, int32_t length, int32_t size) {
    *scale = -*scale;
    *offset = size - *offset;
    *start = size - *start - length;
}

static bool resolve_flip(struct resolver *resolver, struct resolved_step *step) {
    struct mapping *map = &resolver->branch->mapping;
    map->flip = step->flip = draw_flip(&step->step->flip, resolver->draws, resolver->recipe->seed);
    if (step->flip == SAMEPIX_FLIP_HORIZONTAL)
        mirror(&map->scale_x, &map->offset_x, &map->shown.x, map->shown.width, step->size.width);
    else if (step->flip == SAMEPIX_FLIP_VERTICAL)
        mirror(&map->scale_y, &map->offset_y, &map->shown.y, map->shown.height, step->size.height);
    if (step->flip && resolver->recipe->flips_input)
        flip_input(resolver, step->flip);
    return step->flip || (!resolver->is_sized && step->step->flip.chance > 0);
}

/* Appends the step if this input meets it. */
static bool resolve_step(struct resolver *resolver, const struct step *given, bool is_joined) {
    struct resolved_step *step = &resolver->resolved->steps[resolver->resolved->step_count];
    const bool is_sized = resolver->is_sized;
    bool is_met = true, done = true;
    *step = (struct resolved_step){given, size_so_far(resolver)};
    switch (given->kind) {
    case STEP_COLOR: is_met = resolve_color(resolver, step); break;
    case STEP_EIGHT_BITS: is_met = resolver->is_deep_color; break;
    case STEP_REGION:
        is_met = resolver->draws->region.width || step_has_region(given);
        if (is_met && is_sized)
            done = resolve_region(
                resolver, draw_region(&given->region, resolver->draws, resolver->recipe->seed, step->size),
                step);
        break;
    case STEP_RESIZE:
        done = resolve_method(resolver, step) && (!is_sized || size_resize(resolver, step));
        break;
    case STEP_FRAME:
        resolver->may_shrink = false;
        done = !is_sized || resolve_frame(resolver, step, is_joined);
        break;
    case STEP_FLIP: is_met = resolve_flip(resolver, step); break;
    case STEP_TURN: is_met = turn_input(resolver, step); break;
    case STEP_CLAMP:
    case STEP_RANGE:
    case STEP_SCALE:
    case STEP_NORMALIZE: break;
    }
    resolver->resolved->step_count += is_met;
    return done;
}

static bool resolve_branch(struct resolver *resolver, const struct branch *branch) {
    const struct step *first = resolver->recipe->steps + branch->first_step,
                      *end = first + branch->step_count;
    resolver->branch->first_step = resolver->resolved->step_count;
    if (branch->cells && !resolver->branch->is_skipped && !take_cells(resolver, branch->cells))
        return false;
    resolver->branch->input = resolver->before_resize = size_so_far(resolver);
    for (const struct step *step = first; step < end && !resolver->branch->is_skipped; step++)
        if (!resolve_step(resolver, step, step + 1 < end && step_joins(step + 1)))
            return false;
    if (resolver->branch->is_skipped)
        resolver->resolved->step_count = resolver->branch->first_step;
    resolver->branch->step_count = resolver->resolved->step_count - resolver->branch->first_step;
    resolver->may_shrink = false;
    return true;
}

bool recipe_resolve(const struct recipe *recipe, const struct picture *stored, bool can_shrink,
                    const struct draws *draws, struct resolved *resolved, samepix_error *error) {
    static const struct draws no_draws;
    draws = draws ? draws : &no_draws;
    const int tag = draws->orientation ? draws->orientation : stored->orientation;
    const bool heeds_tag = recipe->exif == EXIF_APPLY || (recipe->exif && !draws->is_for_tensor);
    const int orientation = heeds_tag && tag > 1 ? tag : 0;
    const samepix_shape shape = oriented_shape(stored->shape, orientation);
    const struct extent size = {shape.width, shape.height};
    if (size.width && recipe_leaves_out(recipe, shape))
        return fail(error, SAMEPIX_BAD_INPUT, "the image is %dx%d, which is below --min-size %d", size.width,
                    size.height, recipe->min_size);
    memset(resolved, 0, offsetof(struct resolved, branches));
    resolved->recipe = recipe;
    resolved->heeds_tag = heeds_tag;
    resolved->orientation = orientation;
    resolved->shrink = 1;
    resolved->model_input = size;
    resolved->step_count = 0;
    const struct resolved_branch input = {
        .cells = {0, 0, 1, 1},
        .placement = {size, size},
        .mapping = {size, 1, 1, .orientation = orientation, .shown = {0, 0, size.width, size.height}},
        .model = stored->model};
    struct resolver resolver = {recipe,
                                draws,
                                resolved,
                                error,
                                .type = shape.type,
                                .is_sized = size.width,
                                .may_shrink = recipe->draft && can_shrink,
                                .is_deep_color = shape.type == SAMEPIX_U16 && stored->model != MODEL_GRAY};
    for (int index = 0; index < recipe->branch_count; index++) {
        const struct branch *branch = &recipe->branches[index];
        resolver.branch = &resolved->branches[index];
        *resolver.branch = index ? resolved->branches[branch->parent] : input;
        if (!resolve_branch(&resolver, branch))
            return false;
    }
    return true;
}

const struct resolved_step *resolved_find(const struct resolved *resolved, enum step_kind kind) {
    for (int index = 0; index < resolved->step_count; index++)
        if (resolved->steps[index].step->kind == kind)
            return &resolved->steps[index];
    return NULL;
}

void resolved_map(const struct resolved *resolved, int branch, struct map *map) {
    const struct mapping *mapping = &resolved->branches[branch].mapping;
    map_init(map, oriented_extent(mapping->input, mapping->orientation));
    map_add_orientation(map, mapping->orientation);
    map_add_scale(map, (struct vertex){mapping->scale_x, mapping->scale_y},
                  (struct vertex){mapping->offset_x, mapping->offset_y},
                  resolved->branches[branch].placement.output);
    outline_of_bounds(&map->visible, bounds_of_window(mapping->shown));
}

int resolved_first_view(const struct resolved *resolved) {
    int branch = 0;
    while (!resolved->recipe->branches[branch].name || resolved->branches[branch].is_skipped)
        branch++;
    return branch;
}
