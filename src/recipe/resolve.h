/* A recipe, an input's header and one call's draws give the resolved steps: those that this input meets, with
 * their real sizes. Plans, explain and the manifest all read them. */
#ifndef RECIPE_RESOLVE_H
#define RECIPE_RESOLVE_H

#include "base/notices.h"
#include "geometry/map.h"
#include "recipe/draws.h"
#include "recipe/recipe.h"

struct resolved_step {
    const struct step *step;
    struct extent size;  /* after it */
    int32_t left, top;   /* of the image in a region or frame: below 0 for a crop, above for padding */
    bool grows;          /* a frame is larger than the image on some axis */
    enum color color;    /* of a conversion */
    samepix_spec method; /* of a resize, with its sizes; nearest for samples that cannot be blended */
    samepix_flip flip;
};

/* The last resize, and where its result lies in the output before a flip. */
struct placement {
    struct extent resized, output;
    int32_t left, top;
    double factor_x, factor_y; /* as a size rule gives them */
};

/* Where the input lies in the output: x' = x * scale_x + offset_x, on the edges of the upright input's
 * pixels. A flip makes a scale negative. */
struct mapping {
    struct extent input;
    double scale_x, scale_y, offset_x, offset_y;
    int orientation;       /* that made the input upright; 0 if it was not turned */
    samepix_window region; /* all zeros for none */
    samepix_flip flip;     /* SAMEPIX_FLIP_DEFAULT for none */
    samepix_window shown;  /* the part of the output that is not padding */
};

struct resolved_branch {
    int first_step, step_count;
    bool is_skipped;      /* it makes nothing of this input, and has no steps */
    samepix_window cells; /* those of the split that it reads; else the one at 0, 0 */
    struct extent input;  /* of each */
    struct placement placement;
    struct mapping mapping;
    enum color_model model;
};

struct resolved {
    const struct recipe *recipe;
    bool heeds_tag;
    int orientation; /* to apply, or 0 */
    int shrink;      /* the decoder's denominator: 1, 2, 4 or 8 */
    struct notices notices;
    struct extent model_input; /* the upright input's size, or its region's */
    struct cells cells;        /* of the recipe's split; zeros if it does not cut this input */
    struct resolved_branch branches[MAX_BRANCHES]; /* as the recipe's */
    int step_count;
    struct resolved_step steps[MAX_STEPS];
};

/* `stored` is as the header has it. If its width is 0, the steps get no sizes. `draws` may be NULL. */
bool recipe_resolve(const struct recipe *recipe, const struct picture *stored, bool can_shrink,
                    const struct draws *draws, struct resolved *resolved, samepix_error *error);

/* Among the notices, when the mode gives way to nearest. */
#define NEAREST_BILEVEL_NOTICE                                                                               \
    "a 1-bit image is resized with nearest; add --color gray or --color rgb to filter it"
#define NEAREST_PALETTE_NOTICE                                                                               \
    "a palette image is resized with nearest; add --color rgb to use the mode given"

/* The first branch that gives this input a result. */
int resolved_first_view(const struct resolved *resolved);
/* From the input as it is stored to the result of a branch, or its first view. */
void resolved_map(const struct resolved *resolved, int branch, struct map *map);

/* The first resolved step of that kind, or NULL. */
const struct resolved_step *resolved_find(const struct resolved *resolved, enum step_kind kind);

#endif
