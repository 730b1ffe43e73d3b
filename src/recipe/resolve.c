#include "recipe/resolve.h"

#include "steps/arguments.h"
#include "steps/resolver.h"

/* The cells of one kind along an axis: the last if it has a length of its own, or all the others. */
static void share_axis(int32_t image, int32_t count, int32_t pitch, bool is_edge, int32_t *first,
                       int32_t *taken, int32_t *length) {
    const int32_t last = image - (count - 1) * pitch, inner = count - (last != *length);
    *first = is_edge ? inner : 0;
    *taken = is_edge ? count - inner : inner;
    *length = is_edge ? last : *length;
}

/* Gives a branch that reads cells of a split its share of them, or skips it if it has none. */
static bool take_cells(struct resolver *resolver, enum cell_kind kind) {
    const struct recipe *recipe = resolver->resolved->recipe;
    struct resolved_branch *branch = resolver->branch;
    const struct extent image = size_so_far(resolver);
    if (!resolver->is_sized) {
        branch->is_skipped = kind != INNER_CELLS;
        return true;
    }
    const struct cells cells = resolver->resolved->cells =
        recipe->split->apply(&recipe->split_sizing, image, resolver->resolved->model_input);
    const struct extent pitch = cells_pitch(cells);
    struct extent size = cells.size;
    samepix_window *own = &branch->cells;
    share_axis(image.width, cells.columns, pitch.width, kind == RIGHT_CELLS || kind == CORNER_CELL, &own->x,
               &own->width, &size.width);
    share_axis(image.height, cells.rows, pitch.height, kind == LOWER_CELLS || kind == CORNER_CELL, &own->y,
               &own->height, &size.height);
    branch->is_skipped = !cells.columns || !own->width || !own->height;
    branch->placement = (struct placement){size, size};
    map_add_scale(&branch->map, (struct vertex){1, 1},
                  (struct vertex){-own->x * pitch.width, -own->y * pitch.height}, size);
    outline_of_bounds(&branch->map.visible, bounds_of_extent(size));
    return branch->is_skipped || (size.width > 0 && size.height > 0) ||
           fail(resolver->error, SAMEPIX_BAD_INPUT, "%dx%d pixels are too few to cut into %d by %d views",
                image.width, image.height, cells.columns, cells.rows);
}

static void sum_up(const struct map *map, struct mapping *mapping) {
    const double(*at)[3] = map->matrix;
    const struct bounds shown = map_visible_bounds(map);
    mapping->is_warped = at[0][1] != 0 || at[1][0] != 0 || at[2][0] != 0 || at[2][1] != 0;
    mapping->scale_x = mapping->is_warped ? 0 : at[0][0] / at[2][2];
    mapping->scale_y = mapping->is_warped ? 0 : at[1][1] / at[2][2];
    mapping->offset_x = mapping->is_warped ? 0 : at[0][2] / at[2][2];
    mapping->offset_y = mapping->is_warped ? 0 : at[1][2] / at[2][2];
    mapping->shown =
        (samepix_window){(int32_t)shown.left, (int32_t)shown.top, (int32_t)(shown.right - shown.left),
                         (int32_t)(shown.bottom - shown.top)};
}

static bool resolve_branch(struct resolver *resolver, const struct branch *branch) {
    struct resolved *resolved = resolver->resolved;
    struct resolved_branch *own = resolver->branch;
    const struct step *first = resolved->recipe->steps + branch->first_step;
    resolver->end = first + branch->step_count;
    own->first_step = resolved->step_count;
    if (branch->cells && !own->is_skipped && !take_cells(resolver, branch->cells))
        return false;
    own->input = resolver->before_resize = size_so_far(resolver);
    for (const struct step *step = first; step < resolver->end && !own->is_skipped; step = step_after(step))
        if (!resolve_step(resolver, step))
            return false;
    if (own->is_skipped)
        resolved->step_count = own->first_step;
    own->step_count = resolved->step_count - own->first_step;
    resolver->may_shrink = false;
    sum_up(&own->map, &own->mapping);
    return true;
}

bool recipe_resolve(const struct recipe *recipe, const struct picture *stored, bool can_shrink,
                    const struct draws *draws, struct resolved *resolved, samepix_error *error) {
    static const struct draws no_draws;
    draws = draws ? draws : &no_draws;
    const int tag = draws->orientation ? draws->orientation : stored->orientation;
    const bool heeds_tag = recipe->exif == EXIF_APPLY || (recipe->exif && !draws->is_for_tensor) ||
                           (recipe->turns_untagged && draws->loses_tag);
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
    const struct step_context context = recipe_context(recipe);
    struct generators seeded;
    struct resolver resolver = {&context,
                                draws,
                                draws->generators ? draws->generators : &seeded,
                                resolved,
                                error,
                                shape.type,
                                .is_sized = size.width,
                                .may_shrink = recipe->draft && can_shrink,
                                .is_deep_color = shape.type == SAMEPIX_U16 && stored->model != MODEL_GRAY};
    struct generators *generators = resolver.generators;
    generators_start(&seeded, draws, recipe->seed);
    *resolved->branches = (struct resolved_branch){.cells = {0, 0, 1, 1},
                                                   .placement = {size, size},
                                                   .mapping = {size, .orientation = orientation},
                                                   .model = stored->model};
    map_init(&resolved->branches->map, size);
    bool done = true;
    for (int index = 0; index < recipe->branch_count && done; index++) {
        resolver.branch = &resolved->branches[index];
        if (index)
            *resolver.branch = resolved->branches[recipe->branches[index].parent];
        done = resolve_branch(&resolver, &recipe->branches[index]);
    }
    if (generators->settle)
        generators->settle(generators, done && !generators->has_failed);
    return done &&
           (!generators->has_failed || fail(error, SAMEPIX_BAD_REQUEST, "the host's generators failed"));
}

int resolved_first_view(const struct resolved *resolved) {
    int branch = 0;
    while (!resolved->recipe->branches[branch].name || resolved->branches[branch].is_skipped)
        branch++;
    return branch;
}

void resolved_map(const struct resolved *resolved, int branch, struct map *map) {
    const struct resolved_branch *own = &resolved->branches[branch];
    const int orientation = own->mapping.orientation;
    *map = orientation ? map_upright(oriented_extent(own->map.from, orientation), orientation) : own->map;
    if (orientation)
        map_add(map, &own->map);
}

json_t *resolved_draws(const struct resolved *resolved) {
    json_t *list = json_array();
    for (const struct resolved_step *step = resolved->steps; step < resolved->steps + resolved->step_count;
         step++) {
        struct text text = {0};
        if (!step->step->is_given || step->type->words)
            continue;
        resolved_step_show(step, &text);
        json_push(&list, text.failed ? NULL : json_string(text_string(&text)));
        text_free(&text);
    }
    return list;
}
