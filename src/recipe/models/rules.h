/* The size rules of image processors. Each repeats its processor's arithmetic in binary64, operation by
 * operation, since one rounding more or less moves a side by a pixel. */
#ifndef RECIPE_MODELS_RULES_H
#define RECIPE_MODELS_RULES_H

#include <math.h>

#include "steps/size_rule.h"

/* The arguments of each are beside it. These bound the sides. */
extern const struct size_rule detr_rule, yolos_rule, /* the short side, the most for the long one */
    within_rule, shrink_within_rule, thumbnail_rule, /* width, height */
    nearest_short_rule, vilt_rule,                   /* the short side */
    sam_rule, tvp_rule, even_long_rule,              /* the long side */
    nearest_long_rule, aria_rule, idefics2_rule,     /* the long side, the least for either */
    dpt_rule,                                        /* width, height, multiple, whether to keep the aspect */
    pixtral_rule,                                    /* width, height, and those of a patch */
    keep_ratio_rule,    /* width, height, whether to fit inside them, the least side */
    central_share_rule, /* the shares of the short side that give the width and the height */
    pad_rule,           /* width, height; refuses an image that is larger */
    zoe_rule,           /* none; adds a border that grows with the root of each side */
    next_cells_rule,    /* the multiple, and what is first added to the width and to the height */
    inkling_rule,       /* the factor, the most for a long side that grows */
    text_page_rule,     /* the least short side, the least and most long side, and a last limit */
    text_line_rule,     /* the usual width and height, the most width */
    at_least_rule,      /* width, height */
    square_rule,        /* none */
    whole_cells_rule;   /* the multiple that each side rises to */

/* These bound the area. */
extern const struct size_rule qwen_rule, ovis_rule, paddle_rule, /* multiple, least pixels, most pixels */
    glm_image_rule, lfm2_rule,                                   /* the same */
    glm_rule,                                                    /* the same, and the copies of a frame */
    naflex_rule, gemma4_rule,                                    /* the side of a patch, the most patches */
    navit_rule,    /* the side of a patch, the most patches, the most along a side */
    nemotron_rule, /* the side of a patch, the patches across a block, the least and most patches */
    glm5_fit_rule, glm5_canvas_rule, /* the side of a block, the least and most blocks */
    glimmer_rule, pix2struct_rule,   /* the side of a patch, the most patches */
    neomme_rule;                     /* the longest side, least pixels, most pixels; each 0 for none */

/* These choose a grid of tiles. A `_canvas_` rule gives the frame for the `_fit_` rule before it. */
extern const struct size_rule pins_fit_rule, pins_canvas_rule, /* each canvas's height and width */
    mllama_fit_rule, mllama_canvas_rule,                       /* the side of a tile, the most tiles */
    cohere_grid_rule,                                          /* a tile's width and height, the most tiles */
    aspect_grid_rule,   /* a tile's width and height, the least and most tiles; skips a single tile */
    large_grid_rule,    /* the same; skips an image that fits in a tile */
    idefics3_grid_rule, /* the side of a tile */
    lfm2_grid_rule,     /* as lfm2_rule; a tile, the least and most tiles, the tolerance, a patch */
    lfm2_overview_rule; /* the same, and whether tiles get an overview */

extern const struct size_rule llama4_fit_rule, llama4_canvas_rule,
    llama4_overview_rule,                                  /* a tile, the most, whether to fill them */
    phi4_fit_rule, phi4_canvas_rule, perception_grid_rule, /* the side of a tile, the most tiles */
    molmo_rule,        /* the side of a crop, the overlap, the most crops */
    ovis_grid_rule,    /* a tile's width and height, the most tiles */
    granite_grid_rule, /* as aspect_grid_rule; the most for a dense page, its most scale, its least and most
                          aspect */
    capped_long_rule,  /* the long side, the side of a tile, the most tiles */
    minicpm_overview_rule, minicpm_grid_rule, /* a slice's side, the multiple, the most slices */
    step_square_rule, step_limit_rule,
    step_grid_rule; /* the sides of the overview and a tile, the longest side */

/* Of two grids as close to the image's aspect, the later wins if the image would fill over half of it. */
struct extent closest_aspect(struct extent image, double tile_area, double least, double most,
                             double longest);

extern const struct split_rule overlapping_split, /* as molmo_rule */
    slice_split, window_split,                    /* as minicpm_grid_rule, and as step_grid_rule */
    tile_split,                                   /* a tile's width and height */
    several_tiles_split,                          /* the same; gives nothing for a single tile */
    quadrant_split,                               /* none */
    strip_split;                                  /* the least side, the most strips, the least aspect */

static inline double round_up_to(double side, double multiple) {
    return ceil(side / multiple) * multiple;
}

static inline double round_down_to(double side, double multiple) {
    return floor(side / multiple) * multiple;
}

/* Halves go to even, as in Python. */
static inline double round_to(double side, double multiple) {
    return rint(side / multiple) * multiple;
}

static inline struct rule_output rule_refusal(const char *why) {
    return (struct rule_output){.refusal = why};
}

#endif
