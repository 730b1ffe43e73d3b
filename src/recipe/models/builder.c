/* Walks a family's rows, and shapes the tree of branches. */
#include "recipe/models/builder.h"

#include <stdlib.h>

#include "recipe/models/classes.h"
#include "recipe/models/folder.h"
#include "recipe/models/settings.h"

static struct branch *last_branch(const struct builder *builder) {
    return &builder->recipe->branches[builder->recipe->branch_count - 1];
}

/* The cells at the right and lower edge of a split may have other sizes, so each kind gets the same steps. */
static void end_leaf(struct builder *builder, const char *output) {
    struct branch *leaf = last_branch(builder);
    leaf->name = output;
    for (int cells = INNER_CELLS + 1; leaf->cells && cells <= CORNER_CELL; cells++) {
        struct branch *edge = recipe_add_branch(builder->recipe, output, leaf->parent);
        *edge = *leaf;
        edge->cells = (enum cell_kind)cells;
    }
}

static void add_branch_row(struct builder *builder, const struct row *row, bool holds) {
    if (builder->leaf)
        end_leaf(builder, builder->leaf);
    builder->leaf = holds ? row->text : NULL;
    builder->skips_branch = !holds;
    builder->has_clamped = builder->has_resized = false;
    if (holds)
        recipe_add_branch(builder->recipe, NULL, 0);
}

static void add_split_row(struct builder *builder, const struct row *row) {
    struct recipe *recipe = builder->recipe;
    recipe->split = row->split;
    recipe->split_sizing.count =
        formulas_need(&builder->formulas, row->arguments, -1, recipe->split_sizing.at, MAX_RULE_ARGUMENTS);
    if (last_branch(builder)->step_count)
        recipe_add_branch(recipe, NULL, recipe->branch_count - 1);
    last_branch(builder)->cells = INNER_CELLS;
}

static void add_rows(struct builder *builder, const struct row *rows);

static void add_row(struct builder *builder, const struct row *row) {
    const bool holds = formulas_hold(&builder->formulas, row->when);
    if (row->kind != ROW_RESIZE && row->kind != ROW_INCLUDE)
        end_resizes(builder);
    if (!holds && row->kind != ROW_RESIZE && row->kind != ROW_BRANCH)
        return;
    switch (row->kind) {
    case ROW_END: break;
    case ROW_INCLUDE: add_rows(builder, row->rows); break;
    case ROW_REFUSE: formulas_refuse(&builder->formulas, "%s", row->text); break;
    case ROW_BRANCH: add_branch_row(builder, row, holds); break;
    case ROW_MARGIN: builder->margin = builder->is_pil ? MARGIN_BY_PILLOW : MARGIN_BY_TORCH; break;
    case ROW_OWN_STEP: add_own_step_row(builder, row); break;
    case ROW_TURN: recipe_add(builder->recipe, STEP_TURN)->turn = sizing_of_forms(builder, row->forms); break;
    case ROW_RESIZE: add_resize_row(builder, row, holds); break;
    case ROW_FRAME: add_frame_row(builder, row); break;
    case ROW_SPLIT: add_split_row(builder, row); break;
    case ROW_REVERSE: builder->is_reversed = true; break;
    case ROW_SCALE:
    case ROW_NORMALIZE: add_values_row(builder, row); break;
    case ROW_OUTPUT: add_output_row(builder, row); break;
    }
}

static void add_rows(struct builder *builder, const struct row *rows) {
    for (const struct row *row = rows; row->kind && !builder->formulas.failed; row++) {
        const bool is_of_branch =
            row->kind != ROW_INCLUDE && row->kind != ROW_BRANCH && row->kind != ROW_OUTPUT;
        if (!is_of_branch || !builder->skips_branch)
            add_row(builder, row);
    }
}

/* A model with one view needs no branch for it, unless a step of its own ends the first. */
static void merge_lone_branch(struct recipe *recipe) {
    if (recipe->branch_count != 2 || recipe->steps[recipe->branches[0].step_count - 1].own_type)
        return;
    recipe->branches[0].name = recipe->branches[1].name;
    recipe->branches[0].step_count = recipe->step_count;
    recipe->branch_count = 1;
}

static samepix_type type_after(const struct recipe *recipe, const struct branch *branch) {
    samepix_type type =
        branch->parent < 0 ? SAMEPIX_U8 : type_after(recipe, &recipe->branches[branch->parent]);
    for (int index = branch->first_step; index < branch->first_step + branch->step_count; index++) {
        const struct step *step = &recipe->steps[index];
        if (step_is_on_values(step))
            type = SAMEPIX_F32;
        else if (step->kind == STEP_RESIZE && step->resize.method.compute && !step->resize.keeps_type)
            type = step->resize.method.compute;
    }
    return type;
}

static void settle_types(struct recipe *recipe) {
    for (const struct branch *branch = recipe->branches; branch < recipe->branches + recipe->branch_count;
         branch++) {
        struct output *output = (struct output *)recipe_output(recipe, branch->name);
        if (output && !output->type)
            output->type = type_after(recipe, branch);
    }
}

static void check_flags(struct builder *builder) {
    const struct options *options = builder->options;
    const struct recipe *recipe = builder->recipe;
    if (recipe->branch_count > 1 && flags_change_geometry(options))
        formulas_refuse(&builder->formulas,
                        "the model makes several views, so set their sizes with --model-setting");
    if (recipe->branch_count > 1 && options->color_last == SAMEPIX_ON)
        formulas_refuse(&builder->formulas, "the model makes several views, so it cannot take --color-last");
    if (builder->margin && (options->color_last == SAMEPIX_ON || options->color != COLOR_RGB ||
                            options->draft || flags_change_geometry(options)))
        formulas_refuse(&builder->formulas,
                        "the model crops the margin itself, so it takes no other size, colour or --draft");
    if ((options->mean.count || options->std.count) && !recipe_find(recipe, STEP_NORMALIZE))
        formulas_refuse(&builder->formulas, "the processor never normalises, so it takes no --mean or --std");
    if ((options->range || options->clamp.count) && !recipe_scales_values(recipe))
        formulas_refuse(&builder->formulas,
                        "the processor keeps 8-bit levels, so it takes no --range or --clamp");
}

static void build(struct builder *builder) {
    struct recipe *recipe = builder->recipe;
    const struct model *model = &builder->options->model;
    recipe->branch_count = recipe->step_count = 0;
    recipe->flips_input = true;
    recipe_add_branch(recipe, NULL, NO_BRANCH);
    copy_flag_steps(builder, builder->flags->steps[0].kind);
    copy_flag_steps(builder, STEP_REGION);
    copy_flag_steps(builder, STEP_FLIP);
    add_rows(builder, model->class->family);
    if (builder->formulas.failed)
        return;
    if (builder->leaf || !builder->skips_branch)
        end_leaf(builder, builder->leaf ? builder->leaf : recipe->outputs[0].name);
    merge_lone_branch(recipe);
    settle_types(recipe);
    describe_input(builder);
    check_flags(builder);
    for (int index = 0; index < MODEL_WARNINGS; index++)
        recipe_warn(recipe, "%s", model->warnings[index]);
}

bool model_add_steps(struct recipe *recipe, const struct options *options, samepix_error *error) {
    const struct model *model = &options->model;
    if (!model->class)
        return true;
    struct recipe *flags = malloc(sizeof *flags);
    json_t *settings = NULL;
    struct builder builder = {recipe, options, flags, .is_pil = model->backend == BACKEND_PIL};
    bool done = (flags || fail_memory(error)) &&
                parse_json_object(model->settings, strlen(model->settings), &settings, error) &&
                setting_put(settings, "is_pil", json_boolean(builder.is_pil), error) &&
                setting_put(settings, "is_version_4", json_boolean(model->is_older), error) &&
                setting_put(settings, "has_many_threads",
                            json_boolean(model->asked.torch_threads == SAMEPIX_MANY_THREADS), error);
    if (done) {
        *flags = *recipe;
        builder.formulas = (struct formulas){settings, error};
        build(&builder);
        done = !builder.formulas.failed;
    }
    if (!done)
        error_prefix(error, "--model %.160s", model->source);
    json_decref(settings);
    free(flags);
    return done;
}
