/* Rules that fit an image on a canvas of tiles, or stretch it over one, each for a single family. */
#include "recipe/models/rules.h"

static const struct rule_output skipped = {.skips = true};

static struct rule_output of_tiles(struct extent grid, double tile) {
    return rule_size(grid.width * tile, grid.height * tile);
}

/* Steps through the grids of 1 to `most` tiles, by tiles and then by rows. Start from zeros. */
static bool next_grid(struct extent *grid, double most) {
    int32_t tiles = grid->width * grid->height, rows = grid->height;
    if (rows == tiles) {
        tiles++;
        rows = 0;
    }
    do
        rows++;
    while (tiles % rows);
    *grid = (struct extent){tiles / rows, rows};
    return tiles <= most;
}

static float single_scale(struct extent grid, double tile, double width, double height) {
    return fminf((float)(grid.width * tile) / (float)width, (float)(grid.height * tile) / (float)height);
}

/* The first grid that enlarges least or, if none is large enough, shrinks least; in binary32, as torch is. */
static struct extent least_scaled(double width, double height, double tile, double most, bool takes_largest) {
    struct extent best = {1, 1};
    float best_scale = single_scale(best, tile, width, height);
    for (struct extent grid = best; next_grid(&grid, most);) {
        const float scale = single_scale(grid, tile, width, height);
        if (best_scale < 1 || takes_largest ? scale > best_scale : scale >= 1 && scale < best_scale) {
            best = grid;
            best_scale = scale;
        }
    }
    return best;
}

enum { LLAMA_TILE, LLAMA_MOST, LLAMA_FILLS };

static struct rule_output llama4_tiles(const struct sizing *sizing, struct extent image) {
    const double *at = sizing->at;
    return of_tiles(
        least_scaled(image.width, image.height, at[LLAMA_TILE], at[LLAMA_MOST], at[LLAMA_FILLS] != 0),
        at[LLAMA_TILE]);
}

/* A side of the canvas is a tensor to Llama 4, so what comes of it is in binary32. */
struct llama4_side {
    double length, scale;
    bool is_single;
};

static struct llama4_side llama4_side(const struct sizing *sizing, double side, double canvas) {
    const double wanted = fmax(side, sizing->at[LLAMA_TILE]);
    return sizing->at[LLAMA_FILLS] != 0 || canvas < wanted
               ? (struct llama4_side){canvas, (float)canvas / (float)side, true}
               : (struct llama4_side){wanted, wanted / side, false};
}

static double llama4_scaled(double side, struct llama4_side by, double most) {
    return CLAMP(floor(by.is_single ? (float)side * (float)by.scale : side * by.scale), 1, most);
}

static struct rule_output llama4_fit(const struct sizing *sizing, struct rule_input input) {
    const struct rule_output canvas = llama4_tiles(sizing, input.image);
    const struct llama4_side x = llama4_side(sizing, input.image.width, canvas.width),
                             y = llama4_side(sizing, input.image.height, canvas.height);
    return (x.is_single || y.is_single ? (float)x.scale < (float)y.scale : x.scale < y.scale)
               ? rule_size(x.length, llama4_scaled(input.image.height, x, y.length))
               : rule_size(llama4_scaled(input.image.width, y, x.length), y.length);
}

static struct rule_output llama4_canvas(const struct sizing *sizing, struct rule_input input) {
    return llama4_tiles(sizing, input.before_resize);
}

static struct rule_output llama4_overview(const struct sizing *sizing, struct rule_input input) {
    const struct rule_output canvas = llama4_tiles(sizing, input.image);
    const double tile = sizing->at[LLAMA_TILE];
    return fmax(canvas.width, canvas.height) > tile ? rule_size(tile, tile) : skipped;
}

static struct rule_output molmo(const struct sizing *sizing, struct rule_input input) {
    const double margin = sizing->at[1], window = sizing->at[0] - margin;
    const struct extent grid =
        least_scaled(input.image.width - margin, input.image.height - margin, window, sizing->at[2], false);
    return window > 0 ? rule_size(grid.width * window + margin, grid.height * window + margin)
                      : rule_refusal("the margins leave nothing of a crop");
}

static struct rule_output phi4_tiles(const struct sizing *sizing, struct extent image) {
    const double tile = sizing->at[0], most = sizing->at[1];
    const struct extent covering = {(int32_t)ceil(image.width / tile), (int32_t)ceil(image.height / tile)};
    return of_tiles((double)covering.width * covering.height > most
                        ? closest_aspect(image, tile * tile, 1, most, most)
                        : covering,
                    tile);
}

static struct rule_output phi4_fit(const struct sizing *sizing, struct rule_input input) {
    enum { LEAST_SIDE = 10 };
    const struct rule_output canvas = phi4_tiles(sizing, input.image);
    const double x = canvas.width / input.image.width, y = canvas.height / input.image.height;
    const struct rule_output size = x < y ? rule_size(canvas.width, trunc(input.image.height * x))
                                          : rule_size(trunc(input.image.width * y), canvas.height);
    return fmin(size.width, size.height) < LEAST_SIDE ? rule_refusal("the model takes no image so thin")
                                                      : size;
}

static struct rule_output phi4_canvas(const struct sizing *sizing, struct rule_input input) {
    return phi4_tiles(sizing, input.before_resize);
}

static double covered_area(double width, double height, double tile) {
    const double a = fmin(width, height), b = fmax(width, height);
    return b > tile ? tile * (a / b * tile) : a * b;
}

/* The share of the image's pixels that tiles of its parts would keep. */
static double covered_share(struct extent image, struct extent grid, double tile) {
    const int32_t width = image.width / grid.width, height = image.height / grid.height;
    double sum = 0;
    for (int32_t row = 0; row < grid.height; row++)
        for (int32_t column = 0; column < grid.width; column++)
            sum += covered_area(column + 1 < grid.width ? width : image.width - column * width,
                                row + 1 < grid.height ? height : image.height - row * height, tile);
    return sum / ((double)image.width * image.height);
}

/* Ovis2 finds rows and columns, and takes them for columns and rows. */
static struct rule_output ovis_grid(const struct sizing *sizing, struct rule_input input) {
    const double enough = 0.9;
    struct extent best = {1, 1};
    double best_share = -1;
    for (struct extent grid = {0}; next_grid(&grid, sizing->at[2]);) {
        if (best_share > enough && grid.width * grid.height > best.width * best.height)
            break;
        const double share = covered_share(input.image, grid, sizing->at[1]);
        best = share > best_share ? grid : best;
        best_share = fmax(share, best_share);
    }
    return best.width * best.height > 1 ? rule_size(best.height * sizing->at[0], best.width * sizing->at[1])
                                        : skipped;
}

/* PerceptionLM's measure of a canvas that holds the image: the length that one of its sides would get. */
static double perception_side(struct extent image, struct extent grid, double tile) {
    const double w = image.width, h = image.height, aspect = w / h;
    const double scale = fmin(grid.width * tile / w, grid.height * tile / h);
    return aspect > 1 ? floor(scale * w / aspect) : aspect < 1 ? floor(scale * h * aspect) : scale * h;
}

static int32_t common_divisor(int32_t a, int32_t b) {
    return b ? common_divisor(b, a % b) : a;
}

/* The grids are met aspect by aspect, each aspect where its largest grid comes among all, by falling tiles
 * and then rising columns. So of two that are as good, this tells which comes later. */
static bool comes_later(struct extent a, struct extent b, double most) {
    const struct extent grids[] = {a, b};
    int32_t tiles[2], columns[2];
    for (int index = 0; index < 2; index++) {
        const int32_t divisor = MAX(common_divisor(grids[index].width, grids[index].height), 1);
        const int32_t least = grids[index].width / divisor * (grids[index].height / divisor);
        const int32_t times = (int32_t)sqrt(floor(most / least));
        tiles[index] = least * times * times;
        columns[index] = grids[index].width / divisor * times;
    }
    return tiles[0] != tiles[1]       ? tiles[0] < tiles[1]
           : columns[0] != columns[1] ? columns[0] > columns[1]
                                      : a.width < b.width;
}

static struct rule_output perception_grid(const struct sizing *sizing, struct rule_input input) {
    const struct extent image = input.image;
    const double tile = sizing->at[0], most = sizing->at[1], aspect = (double)image.width / image.height;
    struct extent holding = {0}, nearest = {1, 1};
    for (struct extent grid = {0}; next_grid(&grid, most);) {
        const double own = (double)grid.width / grid.height, best = (double)nearest.width / nearest.height;
        if (aspect >= 1 ? own <= aspect && own >= best : own > aspect && own <= best)
            nearest = grid;
        if (grid.width * tile < image.width || grid.height * tile < image.height)
            continue;
        const double gain =
            holding.width ? perception_side(image, grid, tile) - perception_side(image, holding, tile) : 1;
        if (gain > 0 || (gain == 0 && comes_later(grid, holding, most)))
            holding = grid;
    }
    return of_tiles(holding.width ? holding : nearest, tile);
}

enum { SLICE_SIDE, SLICE_MULTIPLE, SLICE_MOST, SLICE_ENLARGES };

static struct rule_output minicpm_size(const struct sizing *sizing, double w, double h, bool may_enlarge) {
    const double side = sizing->at[SLICE_SIDE], multiple = sizing->at[SLICE_MULTIPLE];
    if (w * h > side * side || may_enlarge) {
        const double aspect = w / h;
        h = trunc(side / sqrt(aspect));
        w = trunc(h * aspect);
    }
    return rule_size(fmax(round_to(w, multiple), multiple), fmax(round_to(h, multiple), multiple));
}

/* Zeros for an image that is not sliced. Of two grids as close to its aspect, that with more rows wins. */
static struct extent minicpm_slices(const struct sizing *sizing, struct extent image) {
    const double w = image.width, h = image.height, side = sizing->at[SLICE_SIDE],
                 most = sizing->at[SLICE_MOST];
    const double wanted = fmin(ceil(w * h / (side * side)), most);
    struct extent best = {0};
    double best_gap = INFINITY;
    for (struct extent grid = {1, 1}; wanted > 1 && next_grid(&grid, fmin(wanted + 1, most));) {
        const double gap = fabs(log(w / h) - log((double)grid.width / grid.height));
        if (grid.width * grid.height >= wanted - 1 &&
            (gap < best_gap || (gap == best_gap && grid.height > best.height))) {
            best = grid;
            best_gap = gap;
        }
    }
    return best;
}

static struct rule_output minicpm_overview(const struct sizing *sizing, struct rule_input input) {
    return minicpm_size(sizing, input.image.width, input.image.height,
                        sizing->at[SLICE_ENLARGES] != 0 && !minicpm_slices(sizing, input.image).width);
}

static struct rule_output minicpm_grid(const struct sizing *sizing, struct rule_input input) {
    const struct extent grid = minicpm_slices(sizing, input.image);
    if (!grid.width)
        return skipped;
    const struct rule_output slice =
        minicpm_size(sizing, fmax(rint((double)input.image.width / grid.width), 1),
                     fmax(rint((double)input.image.height / grid.height), 1), true);
    return rule_size(slice.width * grid.width, slice.height * grid.height);
}

enum { STEP_OVERVIEW, STEP_TILE, STEP_LONGEST };

static struct extent step_squared(struct extent image) {
    const int32_t a = MIN(image.width, image.height), b = MAX(image.width, image.height);
    return a < 32 && b > 4 * a ? (struct extent){b, b} : image;
}

static struct rule_output step_square(const struct sizing *sizing, struct rule_input input) {
    return rule_size(step_squared(input.image).width, step_squared(input.image).height);
}

static struct rule_output step_limit(const struct sizing *sizing, struct rule_input input) {
    const double scale = fmin(sizing->at[STEP_LONGEST] / MAX(input.image.width, input.image.height), 1);
    return rule_size(trunc(input.image.width * scale), trunc(input.image.height * scale));
}

/* 0 for an image that gets no windows. */
static double step_window(const struct sizing *sizing, struct rule_output size) {
    const double a = fmin(size.width, size.height), b = fmax(size.width, size.height);
    return b <= sizing->at[STEP_OVERVIEW] ? (b / a > 1.5 ? a : 0)
           : b / a > 4                    ? fmin(a, sizing->at[STEP_TILE])
                                          : sizing->at[STEP_TILE];
}

static double whole_windows(double side, double window) {
    return side < window ? side : window * (floor(side / window) + (fmod(side, window) > 0.2 * window));
}

static struct rule_output step_grid(const struct sizing *sizing, struct rule_input input) {
    const struct rule_output size = step_limit(sizing, input);
    const double window = step_window(sizing, size);
    return window > 0 ? rule_size(whole_windows(size.width, window), whole_windows(size.height, window))
                      : skipped;
}

#define MINICPM_WORDS "about {0} squared, in multiples of {1}"

// clang-format off
const struct size_rule
    llama4_fit_rule = {"llama4-fit", llama4_fit, "to at least one tile of {0}, and within the best grid of up to {1}"},
    llama4_canvas_rule = {"llama4-canvas", llama4_canvas, "to the best grid of up to {1} tiles of {0}"},
    llama4_overview_rule = {"llama4-overview", llama4_overview, "to a tile of {0}, if the image has several"},
    molmo_rule = {"molmo", molmo, "to the best grid of up to {2} crops of {0} that overlap by {1}"},
    phi4_fit_rule = {"phi4-fit", phi4_fit, "to the largest size within a grid of up to {1} tiles of {0}"},
    phi4_canvas_rule = {"phi4-canvas", phi4_canvas, "to a grid of up to {1} tiles of {0}"},
    ovis_grid_rule = {"ovis-grid", ovis_grid, "to the fewest of up to {2} tiles of {0}x{1} that cover the image, unless it is one tile"},
    perception_grid_rule = {"perception-grid", perception_grid, "to the best grid of up to {1} tiles of {0}"},
    minicpm_overview_rule = {"minicpm-overview", minicpm_overview, "to " MINICPM_WORDS},
    minicpm_grid_rule = {"minicpm-grid", minicpm_grid, "to up to {2} slices of " MINICPM_WORDS ", if the image passes one"},
    step_square_rule = {"step-square", step_square, "to a square, if the image is a thin strip"},
    step_limit_rule = {"step-limit", step_limit, "to a longer side of at most {2}"},
    step_grid_rule = {"step-grid", step_grid, "to whole windows, if the image is long or passes {0}"};
// clang-format on

static struct cells overlapping(const struct sizing *sizing, struct extent image, struct extent input) {
    const int32_t side = (int32_t)sizing->at[0], margin = (int32_t)sizing->at[1];
    return (struct cells){(image.width - margin) / (side - margin),
                          (image.height - margin) / (side - margin),
                          {side, side},
                          {margin, margin}};
}

static struct cells slices(const struct sizing *sizing, struct extent image, struct extent input) {
    const struct extent grid = minicpm_slices(sizing, input);
    return (struct cells){
        grid.width, grid.height, {image.width / MAX(grid.width, 1), image.height / MAX(grid.height, 1)}};
}

static struct cells windows(const struct sizing *sizing, struct extent image, struct extent input) {
    const int32_t side =
        (int32_t)step_window(sizing, step_limit(sizing, (struct rule_input){step_squared(input)}));
    return (struct cells){DIVIDE_UP(image.width, side), DIVIDE_UP(image.height, side), {side, side}};
}

// clang-format off
const struct split_rule
    overlapping_split = {"overlapping", overlapping, "crops of {0} that overlap by {1}"},
    slice_split = {"slices", slices, "those slices"},
    window_split = {"windows", windows, "those windows"};
// clang-format on
