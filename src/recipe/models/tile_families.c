/* The families that give several views of each input: tiles, strips or quarters, and an overview. */
#include "recipe/models/families.h"

#define ALL_VIEWS "n c y x"
#define NESTED_VIEWS "1 n c y x"
#define VIEW_BRANCH(when) BRANCH(when, "pixel_values")
/* The search for a grid takes time that grows with the square of this. */
#define FEW_TILES REFUSE("crop_to_patches 1024<max_patches", "max_patches must be at most 1024")

// clang-format off
#define PINNED(when, pins, tile) \
    RESIZE(when, BY(pins_fit_rule, pins)), FRAME(when, ANCHOR_FLOOR, BY(pins_canvas_rule, pins)), \
    SPLIT(when, tile_split, tile " " tile)
static const struct row as_a_view[] = ROWS(RESIZE("do_resize", common_sizes), CENTER_CROP, VALUES);
const struct row llava_next_family[] = ROWS(
    VIEW_BRANCH(""), RESIZE("", FORMS({&fixed_rule, SIZE}, {&fixed_rule, "size.shortest_edge size.shortest_edge"})),
    INCLUDE("", as_a_view),
    VIEW_BRANCH(""), PINNED("", "image_grid_pinpoints", "crop_size.height?size.height?size.shortest_edge"),
    INCLUDE("", as_a_view),
    PIXELS("", "pixel_values", NESTED_VIEWS, .pads = "do_pad"),
    NUMBERS("", "image_sizes", "1 k", "input_height input_width"));
const struct row llava_onevision_family[] = ROWS(
    INCLUDE("", llava_next_family), NUMBERS("", "batch_num_images", "1", "1"));
const struct row aria_family[] = ROWS(
    PINNED("split_image", "split_resolutions", "max_image_size"),
    RESIZE("", BY(aria_rule, "max_image_size min_image_size")),
    FRAME("", ANCHOR_START, BY(pad_rule, "max_image_size max_image_size")), VALUES,
    PIXELS("", "pixel_values", ALL_VIEWS), MASK("", "pixel_mask", SAMEPIX_BOOL, "n y x"),
    NUMBERS("", "num_crops", "", "views"));
const struct row mllama_family[] = ROWS(
    REFUSE("!do_resize|!do_pad", "the processor needs do_resize and do_pad"),
    RESIZE("", FORMS({&mllama_fit_rule, "size.height max_image_tiles", "size.height=size.width"})),
    FRAME("", ANCHOR_START, BY(mllama_canvas_rule, "size.height max_image_tiles")),
    SPLIT("", tile_split, SIZE), VALUES, FLOATS("1"),
    PIXELS("", "pixel_values", "1 1 n+ c y x", .slots = "max_image_tiles"),
    NUMBERS("", "aspect_ratio_ids", "1 1", "grid_number", .slots = "max_image_tiles"),
    MASK("", "aspect_ratio_mask", SAMEPIX_I64, "1 1 n+", .slots = "max_image_tiles"),
    NUMBERS("", "num_tiles", "1 1", "tiles"));

static const struct row tiles_then_overview[] = ROWS(
    SPLIT("", tile_split, SIZE), VALUES,
    VIEW_BRANCH(""), RESIZE("crop_to_patches", fixed_size), RESIZE("!crop_to_patches do_resize", common_sizes), VALUES,
    PIXELS("", "pixel_values", ALL_VIEWS), NUMBERS("", "num_patches", "1", "views"));
const struct row got_ocr2_family[] = ROWS(
    FEW_TILES, VIEW_BRANCH("crop_to_patches"), RESIZE("", BY(aspect_grid_rule, SIZE " min_patches max_patches")),
    INCLUDE("", tiles_then_overview));
const struct row cohere2_family[] = ROWS(
    FEW_TILES, VIEW_BRANCH("crop_to_patches"), RESIZE("", BY(cohere_grid_rule, SIZE " max_patches")),
    INCLUDE("", tiles_then_overview));

#define SQUARED(when, side) \
    RESIZE(when, BY(nearest_long_rule, side " 0")), \
    FRAME(when, ANCHOR_FLOOR, BY(square_rule, ""), .fill = "background_color")
static const struct row local_tiles[] = ROWS(
    VALUES, FEW_TILES, BRANCH("crop_to_patches", "pixel_values_local"),
    RESIZE("", BY(large_grid_rule, "tile_size tile_size min_patches max_patches")),
    SPLIT("", tile_split, "tile_size tile_size"), VALUES,
    PIXELS("", "pixel_values", ALL_VIEWS), PIXELS("crop_to_patches", "pixel_values_local", ALL_VIEWS, .is_optional = true),
    NUMBERS("", "num_local_patches", "1", "tiles"));
const struct row deepseek_ocr_family[] = ROWS(
    VIEW_BRANCH(""), SQUARED("crop_to_patches", "size.height"), SQUARED("!crop_to_patches", "tile_size"),
    INCLUDE("", local_tiles));
#define LONGER "max(size.width,size.height)"
const struct row unlimited_ocr_family[] = ROWS(
    VIEW_BRANCH(""), SQUARED("crop_to_patches|maximum_pad_value<" LONGER, LONGER),
    RESIZE("!crop_to_patches min(maximum_pad_value," LONGER ")=" LONGER, BY(fixed_rule, LONGER " " LONGER)),
    INCLUDE("", local_tiles), NUMBERS("", "patches_grid", "1 k", "grid_columns grid_rows"));

static const struct row as_a_strip[] = ROWS(RESIZE("do_resize|do_pan_and_scan do_resize|!is_pil", common_sizes), VALUES);
const struct row gemma3_family[] = ROWS(
    VIEW_BRANCH(""), INCLUDE("", as_a_strip),
    VIEW_BRANCH("do_pan_and_scan"),
    SPLIT("", strip_split, "pan_and_scan_min_crop_size pan_and_scan_max_num_crops pan_and_scan_min_ratio_to_activate"),
    INCLUDE("", as_a_strip),
    PIXELS("", "pixel_values", ALL_VIEWS), NUMBERS("", "num_crops", "1", "tiles"));

static const struct row padded_views[] = ROWS(
    REFUSE("is_pil do_pad !do_rescale !do_normalize", "without do_rescale or do_normalize, the type depends on the batch"),
    PIXELS("", "pixel_values", NESTED_VIEWS, .pads = "do_pad"),
    MASK("do_pad", "pixel_attention_mask", SAMEPIX_I64, "1 n y x", .pads = "1"));
static const struct row idefics_values[] = ROWS(VALUES, FLOATS("do_pad"));
static const struct row as_a_quarter[] = ROWS(
    RESIZE("do_resize", FORMS({&idefics2_rule, "size.longest_edge size.shortest_edge"}, {&fixed_rule, SIZE})),
    INCLUDE("", idefics_values));
const struct row idefics2_family[] = ROWS(
    VIEW_BRANCH("do_image_splitting"), SPLIT("", quadrant_split, ""), INCLUDE("", as_a_quarter),
    VIEW_BRANCH(""), INCLUDE("", as_a_quarter), INCLUDE("", padded_views));
#define TILE "max_image_size.longest_edge"
const struct row idefics3_family[] = ROWS(
    RESIZE("do_resize", FORMS({&even_long_rule, "size.longest_edge"}, {&fixed_rule, SIZE})),
    RESIZE("do_image_splitting", BY(idefics3_grid_rule, TILE)),
    VIEW_BRANCH("do_image_splitting"), SPLIT("", several_tiles_split, TILE " " TILE), INCLUDE("", idefics_values),
    VIEW_BRANCH(""), RESIZE("", BY(fixed_rule, TILE " " TILE)), INCLUDE("", idefics_values),
    INCLUDE("", padded_views),
    NUMBERS("return_row_col_info", "rows", "1 1", "tile_rows"),
    NUMBERS("return_row_col_info", "cols", "1 1", "tile_columns"));
// clang-format on
