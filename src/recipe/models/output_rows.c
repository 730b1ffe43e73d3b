/* From a family's rows to outputs. */
#include <assert.h>
#include <stdio.h>

#include "base/limits.h"
#include "recipe/models/builder.h"

const struct name quantity_names[] = {{"input_height", FACT_INPUT_HEIGHT},
                                      {"input_width", FACT_INPUT_WIDTH},
                                      {"resized_height", FACT_RESIZED_HEIGHT},
                                      {"resized_width", FACT_RESIZED_WIDTH},
                                      {"height_scale", FACT_HEIGHT_SCALE},
                                      {"rule_height", FACT_RULE_HEIGHT},
                                      {"rule_width", FACT_RULE_WIDTH},
                                      {"view_height", FACT_VIEW_HEIGHT},
                                      {"view_width", FACT_VIEW_WIDTH},
                                      {"canvas_height", FACT_CANVAS_HEIGHT},
                                      {"canvas_width", FACT_CANVAS_WIDTH},
                                      {"patch_rows", FACT_PATCH_ROWS},
                                      {"patch_columns", FACT_PATCH_COLUMNS},
                                      {"blocks", FACT_BLOCKS},
                                      {"views", FACT_VIEWS},
                                      {"tiles", FACT_TILES},
                                      {"tile_rows", FACT_TILE_ROWS},
                                      {"tile_columns", FACT_TILE_COLUMNS},
                                      {"grid_rows", FACT_GRID_ROWS},
                                      {"grid_columns", FACT_GRID_COLUMNS},
                                      {"grid_number", FACT_GRID_NUMBER},
                                      {NULL, 0}};

/* Each word is a quantity of the image, or a formula. */
static void read_numbers(struct builder *builder, const char *words, struct output *output) {
    for (size_t length; (length = strcspn(words, " ")); words += length + (words[length] == ' ')) {
        char word[KEY_SIZE];
        int quantity = FACT_CONSTANT;
        (void)snprintf(word, sizeof word, "%.*s", (int)length, words);
        if (!name_find(quantity_names, word, &quantity))
            output->numbers[output->count].constant = formula_value(&builder->formulas, word, -1);
        output->numbers[output->count++].quantity = (enum quantity)quantity;
    }
}

static void read_patches(struct builder *builder, const char *arguments, struct output *output) {
    double values[3] = {0, 1, 1};
    formulas_need(&builder->formulas, arguments, -1, values, COUNT_OF(values));
    if (values[0] * values[1] > MAX_SIDE)
        formulas_refuse(&builder->formulas, "a block of patches must have sides of at most %d", MAX_SIDE);
    output->patch = (int32_t)values[0];
    output->merge = (int32_t)values[1];
    output->copies = (int32_t)values[2];
    if (output->patch && builder->options->layout)
        formulas_refuse(&builder->formulas, "--layout cannot rearrange the model's patches");
}

void add_output_row(struct builder *builder, const struct row *row) {
    struct formulas *formulas = &builder->formulas;
    struct recipe *recipe = builder->recipe;
    assert(recipe->output_count < MAX_OUTPUTS);
    struct output *output = &recipe->outputs[recipe->output_count++];
    const double slots = row->slots ? formula_value(formulas, row->slots, -1) : 0;
    *output = (struct output){.name = row->text,
                              .kind = row->output,
                              .type = row->output == HOLDS_PIXELS ? builder->options->dtype
                                      : row->type                 ? row->type
                                                                  : SAMEPIX_I64,
                              .axes = row->axes,
                              .slots = (int64_t)fmin(slots, (double)HIGHEST_MAX_PIXELS),
                              .reversed = row->reversed && formulas_hold(formulas, row->reversed),
                              .pads = row->pads && formulas_hold(formulas, row->pads),
                              .is_optional = row->is_optional,
                              .is_ragged = row->is_ragged,
                              .is_alone = row->is_alone,
                              .is_paired = row->is_paired,
                              .is_in_bf16 = row->in_bf16 && formulas_hold(formulas, row->in_bf16),
                              .crops_margin = builder->margin,
                              .rule = row->rule,
                              .sizing = sizing_of_forms(builder, row->forms)};
    if (output->is_in_bf16 && !output->type)
        output->type = SAMEPIX_BF16;
    if (row->output == HOLDS_PIXELS)
        read_patches(builder, row->arguments, output);
    else if (row->output == HOLDS_NUMBERS)
        read_numbers(builder, row->arguments, output);
}
