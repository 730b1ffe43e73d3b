/* The steps that only models have: turning the input, and cutting an image into views. */
#include "recipe/resolver.h"

static struct resolved_step *region_of(struct resolved *resolved) {
    return (struct resolved_step *)resolved_find(resolved, STEP_REGION);
}

void flip_input(struct resolver *resolver, samepix_flip flip) {
    struct resolved *resolved = resolver->resolved;
    struct resolved_step *region = region_of(resolved);
    const struct extent whole = resolver->branch->mapping.input;
    const bool is_across = flip == SAMEPIX_FLIP_HORIZONTAL;
    resolved->orientation =
        orientation_then(resolved->orientation, is_across ? MIRRORS_ACROSS : MIRRORS_DOWN);
    if (region && is_across)
        region->left = region->size.width - whole.width - region->left;
    else if (region)
        region->top = region->size.height - whole.height - region->top;
}

static struct extent transposed(struct extent size) {
    return (struct extent){size.height, size.width};
}

bool turn_input(struct resolver *resolver, struct resolved_step *step) {
    const struct extent image = size_so_far(resolver);
    if (!resolver->is_sized)
        return true;
    if ((step->step->turn.at[0] - step->step->turn.at[1]) * (image.width - image.height) >= 0)
        return false;
    struct resolved *resolved = resolver->resolved;
    struct resolved_step *region = region_of(resolved);
    struct mapping *mapping = &resolver->branch->mapping;
    resolved->orientation = orientation_then(resolved->orientation, TRANSPOSES);
    if (region)
        *region = (struct resolved_step){region->step, transposed(region->size), region->top, region->left};
    mapping->input = transposed(mapping->input);
    flip_input(resolver, SAMEPIX_FLIP_HORIZONTAL);

    /* No scale and offset can say a turn, so the mapping starts from the turned input. */
    step->size = transposed(image);
    resolver->branch->placement = (struct placement){step->size, step->size};
    mapping->orientation = resolved->orientation;
    mapping->scale_x = mapping->scale_y = 1;
    mapping->offset_x = region ? region->left : 0;
    mapping->offset_y = region ? region->top : 0;
    mapping->shown = (samepix_window){0, 0, step->size.width, step->size.height};
    return true;
}

/* The cells of one kind along an axis: the last if it has a length of its own, or all the others. */
static void share_axis(int32_t image, int32_t count, bool is_edge, int32_t *first, int32_t *taken,
                       int32_t *length) {
    const int32_t last = image - (count - 1) * *length, inner = count - (last != *length);
    *first = is_edge ? inner : 0;
    *taken = is_edge ? count - inner : inner;
    *length = is_edge ? last : *length;
}

bool take_cells(struct resolver *resolver, enum cell_kind kind) {
    const struct recipe *recipe = resolver->recipe;
    struct resolved_branch *branch = resolver->branch;
    const struct extent image = size_so_far(resolver);
    if (!resolver->is_sized) {
        branch->is_skipped = kind != INNER_CELLS;
        return true;
    }
    const struct cells cells = resolver->resolved->cells = recipe->split->apply(&recipe->split_sizing, image);
    struct extent size = cells.size;
    samepix_window *own = &branch->cells;
    share_axis(image.width, cells.columns, kind == RIGHT_CELLS || kind == CORNER_CELL, &own->x, &own->width,
               &size.width);
    share_axis(image.height, cells.rows, kind == LOWER_CELLS || kind == CORNER_CELL, &own->y, &own->height,
               &size.height);
    branch->is_skipped = !cells.columns || !own->width || !own->height;
    branch->placement = (struct placement){size, size};
    branch->mapping.offset_x -= own->x * cells.size.width;
    branch->mapping.offset_y -= own->y * cells.size.height;
    branch->mapping.shown = (samepix_window){0, 0, size.width, size.height};
    return branch->is_skipped || (size.width > 0 && size.height > 0) ||
           fail(resolver->error, SAMEPIX_BAD_INPUT, "%dx%d pixels are too few to cut into %d by %d views",
                image.width, image.height, cells.columns, cells.rows);
}
