#include "pipeline/outputs/facts.h"

struct view {
    const struct resolved *resolved;
    const struct output *output;
    int branch;
    struct arrangement arrangement;
    uint8_t *data;
};

ALWAYS_INLINE void repeat(uint8_t *target, const void *value, size_t size, int64_t count) {
    for (size_t index = 0; index < (size_t)count; index++)
        memcpy(target + index * size, value, size);
}

static void put(const struct view *view, int64_t index, double value, int64_t count) {
    const samepix_type type = view->output->type;
    uint8_t *target = view->data + (size_t)index * type_size(type);
    if (type == SAMEPIX_I64)
        repeat(target, &(int64_t){(int64_t)value}, sizeof(int64_t), count);
    else if (type == SAMEPIX_I32)
        repeat(target, &(int32_t){(int32_t)value}, sizeof(int32_t), count);
    else if (type == SAMEPIX_F32)
        repeat(target, &(float){(float)value}, sizeof(float), count);
    else
        memset(target, value != 0, (size_t)count);
}

/* Padding that a crop adds counts as image; only a pad from the top left is masked. */
static struct extent unpadded_size(const struct view *view) {
    const struct resolved_branch *branch = &view->resolved->branches[view->branch];
    const struct resolved_step *first = view->resolved->steps + branch->first_step;
    for (const struct resolved_step *step = first + branch->step_count; step-- > first;)
        if (step->step->kind == STEP_FRAME && step->step->frame.anchor == ANCHOR_START)
            return step > first ? step[-1].size : branch->input;
    return branch->placement.output;
}

static int64_t patch_rows(const struct view *view) {
    return view->arrangement.length[OF_BLOCK_ROW] * view->arrangement.length[OF_PATCH_ROW];
}

static int64_t patch_columns(const struct view *view) {
    return view->arrangement.length[OF_BLOCK_COLUMN] * view->arrangement.length[OF_PATCH_COLUMN];
}

static void fill_mask(const struct view *view) {
    const int64_t row_stride = view->arrangement.stride[OF_ROW];
    const struct extent size = unpadded_size(view);
    for (int32_t y = 0; row_stride && y < size.height; y++)
        put(view, y * row_stride, 1, size.width);
    if (!row_stride)
        put(view, 0, 1, patch_rows(view) * patch_columns(view));
}

static void fill_positions(const struct view *view) {
    const int64_t columns = patch_columns(view), count = patch_rows(view) * columns;
    for (int64_t index = 0; index < count; index++) {
        const int64_t row = index / columns;
        put(view, 2 * index, (double)(index % columns), 1);
        put(view, 2 * index + 1, (double)row, 1);
    }
}

static int64_t grid_number(struct cells cells, int64_t most) {
    int64_t number = cells.columns;
    for (int32_t fewer = 1; fewer < cells.rows; fewer++)
        number += most / fewer;
    return number;
}

static double quantity_of(const struct view *view, int index) {
    const struct resolved *resolved = view->resolved;
    const struct sizing *sizing = &view->output->sizing;
    const struct extent input = resolved->model_input,
                        resized = resolved->branches[view->branch].placement.resized;
    const struct cells cells = resolved->cells;
    const int64_t *length = view->arrangement.length;
    switch (view->output->numbers[index].quantity) {
    case FACT_CONSTANT: break;
    case FACT_INPUT_HEIGHT: return input.height;
    case FACT_INPUT_WIDTH: return input.width;
    case FACT_RESIZED_HEIGHT: return resized.height;
    case FACT_RESIZED_WIDTH: return resized.width;
    case FACT_HEIGHT_SCALE: return (double)resized.height / input.height;
    case FACT_RULE_HEIGHT: return sizing->rule->apply(sizing, (struct rule_input){input, input}).height;
    case FACT_RULE_WIDTH: return sizing->rule->apply(sizing, (struct rule_input){input, input}).width;
    case FACT_VIEW_HEIGHT: return resolved->branches[view->branch].placement.output.height;
    case FACT_VIEW_WIDTH: return resolved->branches[view->branch].placement.output.width;
    case FACT_CANVAS_HEIGHT: return resolved->branches[0].placement.output.height;
    case FACT_CANVAS_WIDTH: return resolved->branches[0].placement.output.width;
    case FACT_PATCH_ROWS: return (double)patch_rows(view);
    case FACT_PATCH_COLUMNS: return (double)patch_columns(view);
    case FACT_BLOCKS: return (double)(length[OF_BLOCK_ROW] * length[OF_BLOCK_COLUMN]);
    case FACT_VIEWS: return (double)length[OF_VIEW];
    case FACT_TILES: return (double)cells.columns * cells.rows;
    case FACT_TILE_ROWS: return cells.rows;
    case FACT_TILE_COLUMNS: return cells.columns;
    case FACT_GRID_ROWS: return MAX(cells.rows, 1);
    case FACT_GRID_COLUMNS: return MAX(cells.columns, 1);
    case FACT_GRID_NUMBER: return (double)grid_number(cells, view->output->slots);
    }
    return view->output->numbers[index].constant;
}

static void fill_view(const struct view *view) {
    if (view->output->kind == HOLDS_MASK)
        fill_mask(view);
    else if (view->output->kind == HOLDS_POSITIONS)
        fill_positions(view);
    for (int index = 0; index < view->output->count; index++)
        put(view, index, quantity_of(view, index), 1);
}

/* Most masks of pixels have no padding, and they are large. */
static bool is_all_ones(const struct resolved *resolved, const struct output *output,
                        const struct tensor *tensor) {
    int64_t ones = 0;
    for (int branch = 0; branch < resolved->recipe->branch_count; branch++) {
        const samepix_window cells = resolved->branches[branch].cells;
        if (!makes_views(resolved, branch, resolved->recipe->outputs))
            continue;
        const struct extent size = unpadded_size(&(struct view){resolved, output, branch});
        ones += (int64_t)size.width * size.height * cells.width * cells.height;
    }
    return output->kind == HOLDS_MASK && strchr(output->axes, 'y') && (size_t)ones == tensor_count(tensor);
}

void fill_facts(const struct resolved *resolved, const struct output *output, const struct tensor *tensor) {
    const size_t size = type_size(tensor->type);
    if (!is_all_ones(resolved, output, tensor))
        memset(tensor->data, output->kind == HOLDS_POSITIONS ? -1 : 0, tensor_count(tensor) * size);
    for (int branch = 0; branch < resolved->recipe->branch_count; branch++) {
        const samepix_window cells = resolved->branches[branch].cells;
        if (!makes_views(resolved, branch, resolved->recipe->outputs))
            continue;
        struct view view = {resolved, output, branch, arrange(resolved, output, false, branch, tensor)};
        for (int32_t row = cells.y; row < cells.y + cells.height; row++)
            for (int32_t column = cells.x; column < cells.x + cells.width; column++) {
                const int64_t start =
                    view_start(resolved, output, branch, column, row, view.arrangement.stride[OF_VIEW]);
                view.data = (uint8_t *)tensor->data + (size_t)start * size;
                fill_view(&view);
            }
    }
}
