/* From a recipe and a kind of picture to the plan that does all of it: colour, resize, crop, pad and values.
 */
#ifndef PIPELINE_STEPS_H
#define PIPELINE_STEPS_H

#include "engine/plan/plan.h"
#include "recipe/options.h"

/* All that a plan depends on, besides the recipe. */
struct steps_input {
    struct picture picture; /* as decoded and turned upright */
    struct extent original; /* its size before the decoder shrank it */
    int shrink;             /* the decoder's denominator: 1, 2, 4 or 8 */
    enum format format;     /* of the output */
    bool planar;
};

struct steps {
    samepix_plan *plan;
    struct picture result; /* without ICC profile and orientation */
    struct placement placement;
    const char *warning;
};

/* Where the recipe puts an image of this size, or the region of it that --box names. */
bool steps_place(const struct options *recipe, struct extent image, struct placement *placement,
                 samepix_error *error);
/* Palette indices and single bits cannot be blended, so this changes to the library's nearest rule. */
bool method_for_indices(samepix_spec *spec, samepix_error *error);
/* Release `steps->plan` with samepix_plan_free(), also after a failure. */
bool steps_build(const struct options *recipe, const struct steps_input *input, struct steps *steps,
                 samepix_error *error);

#endif
