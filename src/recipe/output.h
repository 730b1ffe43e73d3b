/* The named tensors that a model's recipe makes from the views of its branches. */
#ifndef RECIPE_OUTPUT_H
#define RECIPE_OUTPUT_H

#include "recipe/size_rule.h"

enum { MAX_OUTPUTS = 6, MAX_NUMBERS = 3 };

/* All but pixels describe the views of the first output. */
enum output_role {
    HOLDS_PIXELS,
    HOLDS_MASK,      /* 1 where that is no padding */
    HOLDS_POSITIONS, /* the column and row of each patch; -1 for padding */
    HOLDS_NUMBERS,
};

enum quantity {
    FACT_CONSTANT,
    FACT_INPUT_HEIGHT,
    FACT_INPUT_WIDTH,
    FACT_RESIZED_HEIGHT,
    FACT_RESIZED_WIDTH,
    FACT_HEIGHT_SCALE,
    FACT_RULE_HEIGHT, /* of the input, by the output's own rule */
    FACT_RULE_WIDTH,
    FACT_PATCH_ROWS,
    FACT_PATCH_COLUMNS,
    FACT_BLOCKS,
    FACT_VIEWS,
    /* Of the recipe's split. All three are 0 for an image that is not cut. */
    FACT_TILES,
    FACT_TILE_ROWS,
    FACT_TILE_COLUMNS,
    /* The same, but that such an image is a grid of one. */
    FACT_GRID_ROWS,
    FACT_GRID_COLUMNS,
    FACT_GRID_NUMBER, /* its place among all grids of up to `slots` tiles, by rows and then columns, from 1 */
};

struct output {
    const char *name;
    enum output_role kind;
    samepix_type type; /* DEFAULT keeps that of the pixels */
    /* A word for each axis, and in it a letter for each index that the axis runs through, slowest first:
     *
     *     n    the view                     c    the channel
     *     H W  the row and column of a block    h w  of a patch in its block
     *     y x  of a pixel in its patch      t    the copy
     *     k    the number in a list         1    nothing
     *
     * With no `patch`, a view is one patch. A + after an axis pads it with zeros to `slots`. */
    const char *axes;
    int32_t patch, merge, copies; /* a patch's side, the patches across a block, the copies of each sample */
    int64_t slots;
    bool reversed;    /* the channels are stored last to first */
    bool pads;        /* views and inputs of unequal shape are padded with zeros to the largest */
    bool is_optional; /* left out if it is empty */

    int count;
    struct {
        enum quantity quantity;
        double constant;
    } numbers[MAX_NUMBERS];
    struct sizing sizing;
};

#endif
