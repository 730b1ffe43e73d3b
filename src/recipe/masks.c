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
    int kept = 0;
    if (recipe->branch_count > 1 || recipe->outputs[0].patch)
        return fail(error, SAMEPIX_BAD_REQUEST, "a mask cannot follow a model that makes tiles or patches");
    recipe->output_count = 0;
    recipe->is_mask = true;
    recipe->mask_fill = fill;
    recipe->draft = false;
    for (struct branch *branch = recipe->branches; branch < recipe->branches + recipe->branch_count;
         branch++) {
        struct step *first = recipe->steps + branch->first_step, *end = first + branch->step_count;
        *branch = (struct branch){branch->name, branch->parent, kept};
        for (struct step *step = first; step < end; step++) {
            if (step->kind == STEP_COLOR || step->kind == STEP_EIGHT_BITS || step_is_on_values(step))
                continue;
            if (step->kind == STEP_RESIZE && !line_up(&step->resize.method, error))
                return false;
            memmove(&recipe->steps[kept++], step, sizeof *step);
            branch->step_count++;
        }
    }
    recipe->step_count = kept;
    return true;
}
