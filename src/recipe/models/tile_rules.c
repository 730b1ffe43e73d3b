/* Rules that choose a grid of tiles, and those that cut an image into views. */
#include "base/limits.h"
#include "recipe/models/rules.h"

static const struct rule_output skipped = {.skips = true};

static struct rule_output of_tiles(struct extent grid, double width, double height) {
    return rule_size(grid.width * width, grid.height * height);
}

/* The largest size of the image's aspect within a frame. */
static struct rule_output fit(struct extent image, struct rule_output frame, double (*whole)(double)) {
    const double x = frame.width / image.width, y = frame.height / image.height;
    return x < y ? rule_size(frame.width, fmin(fmax(whole(image.height * x), 1), frame.height))
                 : rule_size(fmin(fmax(whole(image.width * y), 1), frame.width), frame.height);
}

/* The canvas that keeps most of the image's pixels, and of those the smallest. */
static struct rule_output best_pin(const struct sizing *sizing, struct extent image) {
    const double w = image.width, h = image.height;
    struct rule_output best = {0};
    double most_kept = -1;
    for (int index = 0; index + 1 < sizing->count; index += 2) {
        const double height = sizing->at[index], width = sizing->at[index + 1];
        const double scale = fmin(width / w, height / h);
        const double kept = fmin(trunc(w * scale) * trunc(h * scale), w * h);
        if (kept > most_kept || (kept == most_kept && width * height < best.width * best.height)) {
            most_kept = kept;
            best = rule_size(width, height);
        }
    }
    return best;
}

static struct rule_output pins_fit(const struct sizing *sizing, struct rule_input input) {
    return fit(input.image, best_pin(sizing, input.image), ceil);
}

static struct rule_output pins_canvas(const struct sizing *sizing, struct rule_input input) {
    return best_pin(sizing, input.before_resize);
}

/* The grid that enlarges least or, if none is large enough, shrinks least. Of equals it takes the one with
 * the fewest tiles, then the fewest columns. */
static struct extent closest_scale(struct extent image, double tile, int32_t most) {
    struct extent best = {1, 1};
    double best_scale = 0;
    for (int32_t tiles = 1; tiles <= most; tiles++)
        for (int32_t columns = 1; columns <= tiles; columns++) {
            const struct extent grid = {columns, tiles / columns};
            if (tiles % columns)
                continue;
            const double scale = fmin(grid.width * tile / image.width, grid.height * tile / image.height);
            if (best_scale < 1 ? scale > best_scale : scale >= 1 && scale < best_scale) {
                best = grid;
                best_scale = scale;
            }
        }
    return best;
}

/* Mllama prefers the fewest rows. */
static struct rule_output mllama_tiles(const struct sizing *sizing, struct extent image) {
    const struct extent turned =
        closest_scale((struct extent){image.height, image.width}, sizing->at[0], (int32_t)sizing->at[1]);
    return rule_size(turned.height * sizing->at[0], turned.width * sizing->at[0]);
}

static struct rule_output mllama_fit(const struct sizing *sizing, struct rule_input input) {
    const struct rule_output canvas = mllama_tiles(sizing, input.image);
    const double w = input.image.width, h = input.image.height, tile = sizing->at[0];
    return fit(input.image, rule_size(CLAMP(w, tile, canvas.width), CLAMP(h, tile, canvas.height)), floor);
}

static struct rule_output mllama_canvas(const struct sizing *sizing, struct rule_input input) {
    return mllama_tiles(sizing, input.before_resize);
}

static struct rule_output unless_single(const struct sizing *sizing, struct extent grid) {
    return grid.width * grid.height > 1 ? of_tiles(grid, sizing->at[0], sizing->at[1]) : skipped;
}

static struct rule_output cohere_grid(const struct sizing *sizing, struct rule_input input) {
    return unless_single(sizing, closest_scale(input.image, sizing->at[1], (int32_t)sizing->at[2]));
}

struct extent closest_aspect(struct extent image, double tile_area, double least, double most,
                             double longest) {
    const double w = image.width, h = image.height;
    struct extent best = {1, 1};
    double best_gap = INFINITY;
    for (int32_t tiles = MAX((int32_t)least, 1); tiles <= most; tiles++)
        for (int32_t columns = 1; columns <= tiles; columns++) {
            const struct extent grid = {columns, tiles / columns};
            if (tiles % columns || MAX(grid.width, grid.height) > longest)
                continue;
            const double gap = fabs(w / h - (double)grid.width / grid.height);
            if (gap < best_gap || (gap == best_gap && 2 * w * h > tile_area * tiles)) {
                best = grid;
                best_gap = gap;
            }
        }
    return best;
}

static struct extent grid_by_aspect(const struct sizing *sizing, struct extent image) {
    return closest_aspect(image, sizing->at[0] * sizing->at[1], sizing->at[2], sizing->at[3], INFINITY);
}

static struct rule_output aspect_grid(const struct sizing *sizing, struct rule_input input) {
    return unless_single(sizing, grid_by_aspect(sizing, input.image));
}

static struct rule_output large_grid(const struct sizing *sizing, struct rule_input input) {
    if (input.image.width <= sizing->at[0] && input.image.height <= sizing->at[1])
        return skipped;
    return of_tiles(grid_by_aspect(sizing, input.image), sizing->at[0], sizing->at[1]);
}

static struct rule_output idefics3_grid(const struct sizing *sizing, struct rule_input input) {
    const double w = input.image.width, h = input.image.height, tile = sizing->at[0];
    const double side = round_up_to(fmax(w, h), tile), aspect = w / h;
    return w >= h ? rule_size(side, round_up_to(trunc(side / aspect), tile))
                  : rule_size(round_up_to(trunc(side * aspect), tile), side);
}

/* Idefics3's long side, less a tile at a time until the grid is small enough. */
static struct rule_output capped_long(const struct sizing *sizing, struct rule_input input) {
    const double tile = sizing->at[1];
    for (double side = sizing->at[0];; side -= tile) {
        const struct rule_output size = even_long_rule.apply(&SIZING(NULL, side), input);
        const struct rule_output grid = idefics3_grid(
            &SIZING(NULL, tile), (struct rule_input){{(int32_t)size.width, (int32_t)size.height}});
        if (side <= tile || grid.width / tile * (grid.height / tile) <= sizing->at[2])
            return size;
    }
}

enum { GRANITE_LEAST = 2, GRANITE_MOST, DENSE_MOST, DENSE_SCALE, DENSE_LEAST_ASPECT, DENSE_MOST_ASPECT };

static struct extent granite_tiles(const double *at, struct extent image, double most) {
    enum { LONGEST = 16 };
    return closest_aspect(image, at[0] * at[1], fmin(at[GRANITE_LEAST], most), most, LONGEST);
}

static struct rule_output granite_grid(const struct sizing *sizing, struct rule_input input) {
    const double *at = sizing->at, aspect = (double)input.image.width / input.image.height;
    const struct extent usual = granite_tiles(at, input.image, at[GRANITE_MOST]);
    const bool is_dense =
        at[GRANITE_MOST] > 1 && at[DENSE_MOST] > 0 && (at[DENSE_SCALE] > 0 || at[DENSE_LEAST_ASPECT] > 0) &&
        aspect > at[DENSE_LEAST_ASPECT] && (at[DENSE_MOST_ASPECT] == 0 || aspect <= at[DENSE_MOST_ASPECT]) &&
        (at[DENSE_SCALE] == 0 || usual.width * at[0] / input.image.width < at[DENSE_SCALE]);
    return unless_single(sizing, is_dense ? granite_tiles(at, input.image, at[DENSE_MOST]) : usual);
}

enum { LFM2_TILE = 3, LFM2_LEAST, LFM2_MOST, LFM2_TOLERANCE, LFM2_PATCH, LFM2_OVERVIEW };

/* Zeros for an image that is not cut. */
static struct extent lfm2_tiles(const struct sizing *sizing, struct extent image) {
    const double *at = sizing->at;
    const double pixels = fmax(round_to(image.width, at[0]), at[LFM2_PATCH]) *
                          fmax(round_to(image.height, at[0]), at[LFM2_PATCH]);
    if (pixels <= at[2] * at[LFM2_TOLERANCE] || at[LFM2_MOST] == 1)
        return (struct extent){0};
    return closest_aspect(image, at[LFM2_TILE] * at[LFM2_TILE], at[LFM2_LEAST], at[LFM2_MOST], INFINITY);
}

static struct rule_output lfm2_grid(const struct sizing *sizing, struct rule_input input) {
    const struct extent grid = lfm2_tiles(sizing, input.image);
    return grid.width ? of_tiles(grid, sizing->at[LFM2_TILE], sizing->at[LFM2_TILE]) : skipped;
}

static struct rule_output lfm2_overview(const struct sizing *sizing, struct rule_input input) {
    const struct extent grid = lfm2_tiles(sizing, input.image);
    const bool wanted = !grid.width || (sizing->at[LFM2_OVERVIEW] != 0 && grid.width * grid.height > 1);
    return wanted ? lfm2_rule.apply(sizing, input) : skipped;
}

#define PIN_WORDS "the canvas that keeps most of the image"

// clang-format off
const struct size_rule
    pins_fit_rule = {"pins-fit", pins_fit, "to the largest size within " PIN_WORDS},
    pins_canvas_rule = {"pins-canvas", pins_canvas, "to " PIN_WORDS},
    mllama_fit_rule = {"mllama-fit", mllama_fit, "to at least one tile of {0}, and within the best grid of up to {1}"},
    mllama_canvas_rule = {"mllama-canvas", mllama_canvas, "to the best grid of up to {1} tiles of {0}"},
    cohere_grid_rule = {"cohere-grid", cohere_grid, "to the grid of up to {2} tiles of {0}x{1} that scales least, unless it is one tile"},
    aspect_grid_rule = {"aspect-grid", aspect_grid, "to the grid of {2} to {3} tiles of {0}x{1} of the nearest aspect, unless it is one tile"},
    large_grid_rule = {"large-grid", large_grid, "to the grid of {2} to {3} tiles of {0}x{1} of the nearest aspect, if the image passes one tile"},
    idefics3_grid_rule = {"idefics3-grid", idefics3_grid, "to whole tiles of {0}"},
    capped_long_rule = {"capped-long", capped_long, "to a longer side of {0}, or less by tiles of {1} until at most {2} cover it"},
    granite_grid_rule = {"granite-grid", granite_grid, "to the grid of {2} to {3} tiles of {0}x{1} of the nearest aspect, unless it is one tile"},
    lfm2_grid_rule = {"lfm2-grid", lfm2_grid, "to the grid of {4} to {5} tiles of {3} of the nearest aspect, if the image passes {6} times {2} pixels"},
    lfm2_overview_rule = {"lfm2-overview", lfm2_overview, "to multiples of {0}, with {1} to {2} pixels"};
// clang-format on

static struct cells tiles(const struct sizing *sizing, struct extent image, struct extent input) {
    const struct extent tile = {(int32_t)fmin(sizing->at[0], MAX_SIDE),
                                (int32_t)fmin(sizing->at[1], MAX_SIDE)};
    return (struct cells){DIVIDE_UP(image.width, tile.width), DIVIDE_UP(image.height, tile.height), tile};
}

static struct cells several_tiles(const struct sizing *sizing, struct extent image, struct extent input) {
    const struct cells cells = tiles(sizing, image, input);
    return cells.columns > 1 || cells.rows > 1 ? cells : (struct cells){0};
}

static struct cells quadrants(const struct sizing *sizing, struct extent image, struct extent input) {
    return (struct cells){2, 2, {image.width / 2, image.height / 2}};
}

static struct cells strips(const struct sizing *sizing, struct extent image, struct extent input) {
    const double a = MIN(image.width, image.height), b = MAX(image.width, image.height),
                 least = sizing->at[0];
    const int32_t count = (int32_t)fmin(fmax(fmin(floor(b / least), floor(b / a + 0.5)), 2), sizing->at[1]);
    const int32_t length = DIVIDE_UP((int32_t)b, count);
    if (b / a < sizing->at[2] || fmin(a, length) < least)
        return (struct cells){0};
    return image.width >= image.height ? (struct cells){count, 1, {length, image.height}}
                                       : (struct cells){1, count, {image.width, length}};
}

// clang-format off
const struct split_rule
    tile_split = {"tiles", tiles, "tiles of {0}x{1}"},
    several_tiles_split = {"several-tiles", several_tiles, "tiles of {0}x{1}, unless there is only one"},
    quadrant_split = {"quadrants", quadrants, "four quarters"},
    strip_split = {"strips", strips, "up to {1} strips of at least {0}, if the aspect reaches {2}"};
// clang-format on
