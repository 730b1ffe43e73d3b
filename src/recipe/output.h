/* The named tensors that a model's recipe makes from the views of its branches. */
#ifndef RECIPE_OUTPUT_H
#define RECIPE_OUTPUT_H

#include "steps/size_rule.h"

enum { MAX_OUTPUTS = 6, MAX_NUMBERS = 4 };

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
    FACT_VIEW_HEIGHT,
    FACT_VIEW_WIDTH,
    FACT_CANVAS_HEIGHT, /* of the first branch's result */
    FACT_CANVAS_WIDTH,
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

struct output;
struct resolved;
struct tensor;

/* A family's own way to make an output, from the constants among its numbers. */
struct output_rule {
    /* NULL if the output's axes tell its shape, and not only its rank. */
    void (*measure)(const struct resolved *resolved, const struct output *output, struct tensor *tensor);
    /* The tensor may have been padded for a batch. Of pixels, it fills only the `lead`. */
    void (*fill)(const struct resolved *resolved, const struct output *output, const struct tensor *tensor);
    int lead;            /* the numbers before each patch's samples */
    bool pads_with_ones; /* along its second axis, the only one that differs in a batch */
};

/* The part of an input that is no margin, by whose grey and rounding. */
enum margin_finder { KEEPS_MARGIN, MARGIN_BY_TORCH, MARGIN_BY_PILLOW };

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
    bool is_ragged;   /* its views differ in size, and follow each other along its last axis */
    bool is_alone;    /* the model's batch is not its inputs' outputs along the first axis */
    bool is_paired;   /* each input is half of a sample, and a batch has the halves along its second axis */
    bool is_in_bf16;  /* each step on values is rounded to bfloat16 */
    enum margin_finder crops_margin;
    const struct output_rule *rule;

    int count;
    struct {
        enum quantity quantity;
        double constant;
    } numbers[MAX_NUMBERS];
    struct sizing sizing;
};

#endif
