/* The recipe for an image's label map. */
#include "recipe/recipe.h"

/* The first nearest rule that samples where the filter is centred: the library's own, else another's. */
static bool line_up(samepix_spec *method, samepix_error *error) {
    static const samepix_mode modes[] = {SAMEPIX_NEAREST_EXACT, SAMEPIX_NEAREST};
    method->compute = SAMEPIX_TYPE_DEFAULT;
    method->reducing_gap = 0;
    if (mode_is_nearest(method->mode))
        return true;
    samepix_spec own = *method;
    own.antialias = SAMEPIX_UNSET;
    if (!own.half_pixel_centers && own.align_corners != SAMEPIX_ON)
        own.half_pixel_centers = SAMEPIX_ON;
    const samepix_spec any = {.struct_size = sizeof any,
                              .align_corners = own.align_corners,
                              .half_pixel_centers = own.half_pixel_centers};
    for (size_t attempt = 0; attempt < 2 * COUNT_OF(modes); attempt++) {
        *method = attempt < COUNT_OF(modes) ? own : any;
        method->mode = modes[attempt % COUNT_OF(modes)];
        if (dialect_resolve(method, error))
            return true;
    }
    return false;
}

bool recipe_turn_to_masks(struct recipe *recipe, double fill, samepix_error *error) {
    if (recipe->branch_count > 1 || recipe->outputs[0].patch)
        return fail(error, SAMEPIX_BAD_REQUEST, "a mask cannot follow a model that makes tiles or patches");
    recipe->output_count = 0;
    recipe->is_mask = true;
    recipe->mask_fill = fill;
    recipe->draft = false;
    recipe->branches[0] = (struct branch){recipe->branches[0].name, NO_BRANCH, 0, recipe->step_count};
    /* A step that draws stays, so that the steps after it draw as the image's do. Resolving leaves out its
     * values. */
    for (struct step *step = recipe->steps; step < recipe->steps + recipe->step_count; step++) {
        const unsigned does = step_type_of(step)->does;
        if (!(does & (MOVES_PIXELS | DRAWS | GROUPS)))
            *step =
                (struct step){STEP_COMPOSE, step->style, .is_gated = step->is_gated, .chance = step->chance};
        if (does & RESAMPLES && !line_up(&step->resize.method, error))
            return false;
    }
    return true;
}
