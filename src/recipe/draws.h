/* What may differ from one call to the next: a region and a flip, which are given or drawn by chance. */
#ifndef RECIPE_DRAWS_H
#define RECIPE_DRAWS_H

#include "recipe/step.h"

/* All zeros leaves everything to the recipe. */
struct draws {
    samepix_window region;
    samepix_flip flip;
    int orientation;    /* unless 0, in place of the file's, as a mask takes its image's */
    bool is_for_tensor; /* the image's output is no picture; a pipeline sets it if `orientation` is 0 */
    bool has_seed;
    uint64_t seed;
    uint64_t sample; /* a draw depends only on the seed and this */
};

/* All zeros for none. */
samepix_window draw_region(const struct region_step *step, const struct draws *draws, uint64_t seed,
                           struct extent image);
/* SAMEPIX_FLIP_DEFAULT for none. */
samepix_flip draw_flip(const struct flip_step *step, const struct draws *draws, uint64_t seed);

#endif
