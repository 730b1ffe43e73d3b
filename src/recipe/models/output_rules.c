#include "recipe/models/output_rules.h"

#include "recipe/shapes.h"

static int32_t argument(const struct output *output, int index) {
    return (int32_t)output->numbers[index].constant;
}

static void set_dims(struct tensor *tensor, int rank, const int64_t *dims) {
    tensor->rank = rank;
    memcpy(tensor->dims, dims, (size_t)rank * sizeof *dims);
}

static int32_t phi4_side(const struct output *output) {
    return argument(output, 0) / argument(output, 1);
}

/* The patches of the canvas that are not padding. The first branch made it. */
static struct extent phi4_shown(const struct resolved *resolved, const struct output *output) {
    const struct placement *canvas = &resolved->branches[0].placement;
    const int32_t side = phi4_side(output), patch = argument(output, 1);
    return (struct extent){
        MAX(side * resolved->cells.columns - (canvas->output.width - canvas->resized.width) / patch, 0),
        MAX(side * resolved->cells.rows - (canvas->output.height - canvas->resized.height) / patch, 0)};
}

static void measure_phi4_mask(const struct resolved *resolved, const struct output *output,
                              struct tensor *tensor) {
    set_dims(tensor, 4,
             (const int64_t[]){1, count_views(resolved, resolved->recipe->outputs), phi4_side(output),
                               phi4_side(output)});
}

/* The overview, and the views that fill up a batch, are all ones. */
static void fill_phi4_mask(const struct resolved *resolved, const struct output *output,
                           const struct tensor *tensor) {
    const struct extent shown = phi4_shown(resolved, output);
    const int64_t side = phi4_side(output), columns = resolved->cells.columns;
    float *mask = tensor->data;
    for (int64_t tile = -1; tile + 1 < tensor->dims[1]; tile++) {
        const bool is_tile = tile >= 0 && tile < columns * resolved->cells.rows;
        for (int64_t y = 0; y < side; y++)
            for (int64_t x = 0; x < side; x++)
                *mask++ = (float)(!is_tile || (tile % columns * side + x < shown.width &&
                                               tile / columns * side + y < shown.height));
    }
}

static void measure_one(const struct resolved *resolved, const struct output *output, struct tensor *tensor) {
    set_dims(tensor, 1, (const int64_t[]){1});
}

/* Every other patch of each tile makes a token. */
static int64_t pooled(int64_t patches, int64_t side) {
    return patches / side * DIVIDE_UP(side, 2) + DIVIDE_UP(patches % side, 2);
}

static void fill_phi4_tokens(const struct resolved *resolved, const struct output *output,
                             const struct tensor *tensor) {
    enum { OF_THE_OVERVIEW = 256 + 1 + 16 };
    const struct extent shown = phi4_shown(resolved, output);
    const int64_t columns = pooled(shown.width, phi4_side(output)),
                  rows = pooled(shown.height, phi4_side(output));
    *(int64_t *)tensor->data = OF_THE_OVERVIEW + rows * (columns + (columns > 0));
}

enum { POOL_HEIGHT, POOL_WIDTH, MARGIN_BEFORE, MARGIN_AFTER };

/* One axis of Molmo's overview, or of its crops without their overlap, in patches. */
struct pooled_axis {
    int32_t crops, side, pitch, margin, pool, patches, pools;
};

static struct pooled_axis molmo_axis(const struct resolved *resolved, const struct output *output,
                                     bool of_crops, bool is_across) {
    const struct cells cells = resolved->cells;
    struct pooled_axis axis = {.crops = !of_crops   ? 1
                                        : is_across ? cells.columns
                                                    : cells.rows,
                               .side = cells.size.width / resolved->recipe->outputs->patch,
                               .margin = argument(output, MARGIN_BEFORE),
                               .pool = argument(output, is_across ? POOL_WIDTH : POOL_HEIGHT)};
    axis.pitch = axis.side - axis.margin - argument(output, MARGIN_AFTER);
    axis.patches = (axis.crops - 1) * axis.pitch + axis.side;
    axis.pools = DIVIDE_UP(axis.patches, axis.pool);
    return axis;
}

/* The crop that a place among the pools belongs to, and its patch there; false for padding. */
static bool find_patch(struct pooled_axis axis, int64_t place, int64_t *crop, int64_t *patch) {
    place -= (axis.pools * axis.pool - axis.patches) / 2;
    *crop = CLAMP((place - axis.margin) / axis.pitch, 0, axis.crops - 1);
    *patch = place - *crop * axis.pitch;
    return place >= 0 && place < axis.patches;
}

static void measure_molmo_pooling(const struct resolved *resolved, const struct output *output,
                                  struct tensor *tensor) {
    int64_t pools = 0;
    for (int of_crops = 0; of_crops < 2; of_crops++)
        pools += (int64_t)molmo_axis(resolved, output, of_crops, true).pools *
                 molmo_axis(resolved, output, of_crops, false).pools;
    set_dims(tensor, 2,
             (const int64_t[]){pools, (int64_t)argument(output, POOL_HEIGHT) * argument(output, POOL_WIDTH)});
}

static int32_t patch_number(struct pooled_axis x, struct pooled_axis y, int64_t across, int64_t down,
                            int first_view) {
    int64_t column, row, patch_column, patch_row;
    return find_patch(x, across, &column, &patch_column) && find_patch(y, down, &row, &patch_row)
               ? (int32_t)(((first_view + row * x.crops + column) * y.side + patch_row) * x.side +
                           patch_column)
               : -1;
}

static void fill_molmo_pooling(const struct resolved *resolved, const struct output *output,
                               const struct tensor *tensor) {
    int32_t *next = tensor->data;
    for (int of_crops = 0; of_crops < 2; of_crops++) {
        const struct pooled_axis x = molmo_axis(resolved, output, of_crops, true),
                                 y = molmo_axis(resolved, output, of_crops, false);
        for (int64_t pool = 0; pool < (int64_t)x.pools * y.pools; pool++)
            for (int64_t place = 0; place < tensor->dims[1]; place++)
                *next++ = patch_number(x, y, pool % x.pools * x.pool + place % x.pool,
                                       pool / x.pools * y.pool + place / x.pool, of_crops);
    }
}

static void measure_molmo_grid(const struct resolved *resolved, const struct output *output,
                               struct tensor *tensor) {
    set_dims(tensor, 2, (const int64_t[]){1, 4});
}

static void fill_molmo_grid(const struct resolved *resolved, const struct output *output,
                            const struct tensor *tensor) {
    for (int index = 0; index < 4; index++)
        ((int64_t *)tensor->data)[index] = molmo_axis(resolved, output, index / 2, index % 2).pools;
}

static void measure_row_ends(const struct resolved *resolved, const struct output *output,
                             struct tensor *tensor) {
    set_dims(tensor, 2, (const int64_t[]){1, (int64_t)resolved->cells.columns * resolved->cells.rows});
}

static void fill_row_ends(const struct resolved *resolved, const struct output *output,
                          const struct tensor *tensor) {
    const int64_t columns = resolved->cells.columns, tiles = columns * resolved->cells.rows;
    for (int64_t tile = 0; tile < tensor->dims[1]; tile++)
        ((uint8_t *)tensor->data)[tile] = tile + 1 < tiles && (tile + 1) % columns == 0;
}

static void fill_patch_places(const struct resolved *resolved, const struct output *output,
                              const struct tensor *tensor) {
    const struct extent view = resolved->branches[resolved_first_view(resolved)].placement.output;
    uint8_t *patch = tensor->data;
    const size_t size = type_size(tensor->type);
    for (int32_t row = 1; row <= view.height / output->patch; row++)
        for (int32_t column = 1; column <= view.width / output->patch; column++) {
            store_sample(tensor->type, patch, row, ROUND_HALF_EVEN);
            store_sample(tensor->type, patch + size, column, ROUND_HALF_EVEN);
            patch += (size_t)tensor->dims[tensor->rank - 1] * size;
        }
}

const struct output_rule phi4_mask_output = {measure_phi4_mask, fill_phi4_mask, .pads_with_ones = true},
                         phi4_tokens_output = {measure_one, fill_phi4_tokens},
                         molmo_pooling_output = {measure_molmo_pooling, fill_molmo_pooling},
                         molmo_grid_output = {measure_molmo_grid, fill_molmo_grid},
                         row_ends_output = {measure_row_ends, fill_row_ends},
                         patch_places_output = {NULL, fill_patch_places, .lead = 2};
