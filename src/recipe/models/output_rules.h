/* Outputs that one family fills in a way of its own. The arguments of each are beside it. */
#ifndef RECIPE_MODELS_OUTPUT_RULES_H
#define RECIPE_MODELS_OUTPUT_RULES_H

#include "recipe/output.h"

extern const struct output_rule phi4_mask_output, phi4_tokens_output, /* the sides of a tile and a patch */
    molmo_pooling_output, molmo_grid_output, /* the height and width of a pool; the two margins in patches */
    row_ends_output,                         /* whether each tile ends a row, but for the last */
    patch_places_output;                     /* before each patch, its row and column from 1 */

#endif
