/* A model's recipe in the making. */
#ifndef RECIPE_MODELS_BUILDER_H
#define RECIPE_MODELS_BUILDER_H

#include "recipe/models/family.h"
#include "recipe/models/formula.h"
#include "recipe/options.h"

struct builder {
    struct recipe *recipe;
    const struct options *options;
    const struct recipe *flags; /* what the other options would do by themselves */
    struct formulas formulas;   /* holds the first failure */
    bool is_pil;

    const char *leaf; /* the output that the last branch is for; NULL for the first */
    enum margin_finder margin;
    bool is_reversed, skips_branch, has_resized, is_resizing, has_clamped;
};

extern const struct name quantity_names[]; /* the words that a row of numbers has beside formulas */

/* The first of the forms that the settings fill. A row with none gets no rule. */
struct sizing sizing_of_forms(struct builder *builder, const struct form *forms);

/* Each adds what one row stands for. `holds` tells whether its condition does. */
void add_resize_row(struct builder *builder, const struct row *row, bool holds);
/* Adds the steps of the other options that follow the resize, if the rows so far ended with one. */
void end_resizes(struct builder *builder);
void add_frame_row(struct builder *builder, const struct row *row);
void add_values_row(struct builder *builder, const struct row *row);
void add_own_step_row(struct builder *builder, const struct row *row);
void add_output_row(struct builder *builder, const struct row *row);

/* Puts the processor's own way with an input in the place of a conversion that nobody named. Call it last. */
void describe_input(struct builder *builder);

void copy_flag_steps(struct builder *builder, enum step_kind kind);
bool flags_change_geometry(const struct options *options);

#endif
