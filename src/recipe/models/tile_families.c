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
static const struct row idefics3_views[] = ROWS(
    RESIZE("do_image_splitting", BY(idefics3_grid_rule, TILE)),
    VIEW_BRANCH("do_image_splitting"), SPLIT("", several_tiles_split, TILE " " TILE), INCLUDE("", idefics_values),
    VIEW_BRANCH(""), RESIZE("", BY(fixed_rule, TILE " " TILE)), INCLUDE("", idefics_values),
    INCLUDE("", padded_views),
    NUMBERS("return_row_col_info", "rows", "1 1", "tile_rows"),
    NUMBERS("return_row_col_info", "cols", "1 1", "tile_columns"));
const struct row idefics3_family[] = ROWS(
    RESIZE("do_resize", FORMS({&even_long_rule, "size.longest_edge"}, {&fixed_rule, SIZE})), INCLUDE("", idefics3_views));
const struct row ultravbert_family[] = ROWS(
    REFUSE("65536<size.longest_edge", "size.longest_edge must be at most 65536"),
    RESIZE("do_resize do_image_splitting", BY(capped_long_rule, "size.longest_edge " TILE " max_image_tiles")),
    RESIZE("do_resize !do_image_splitting", FORMS({&even_long_rule, "size.longest_edge"}, {&fixed_rule, SIZE})),
    INCLUDE("", idefics3_views));

#define SQUARE_TILES REFUSE("size.height<size.width|size.width<size.height", "size must be square")
#define LLAMA4_GRID "size.height max_patches !!resize_to_max_canvas"
static const struct row llama4_values[] = ROWS(SCALE("do_rescale", "rescale_factor"), NORMALIZE("do_normalize", "image_mean", "image_std"));
const struct row llama4_family[] = ROWS(
    SQUARE_TILES, REFUSE("1024<max_patches", "max_patches must be at most 1024"),
    REFUSE("!do_resize|do_normalize*!do_rescale", "the processor needs do_resize, and do_rescale for do_normalize"),
    VIEW_BRANCH(""), RESIZE("", BY(llama4_fit_rule, LLAMA4_GRID)), FRAME("", ANCHOR_START, BY(llama4_canvas_rule, LLAMA4_GRID)),
    SPLIT("", tile_split, SIZE), INCLUDE("", llama4_values),
    VIEW_BRANCH(""), RESIZE("", BY(llama4_overview_rule, LLAMA4_GRID)), INCLUDE("", llama4_values),
    PIXELS("", "pixel_values", ALL_VIEWS, .in_bf16 = "do_normalize"), NUMBERS("", "aspect_ratios", "1 k", "tile_rows tile_columns"));

const struct row phi4_family[] = ROWS(
    SQUARE_TILES, REFUSE("size.height<patch_size", "patch_size must be at most size"),
    RESIZE("", BY(phi4_fit_rule, "size.height dynamic_hd"), .filter = "2"),
    FRAME("", ANCHOR_START, BY(phi4_canvas_rule, "size.height dynamic_hd"), .fill = "255"),
    BRANCH("", "image_pixel_values"), VALUES, RESIZE("", fixed_size, .quirks = NO_ANTIALIAS),
    BRANCH("", "image_pixel_values"), SPLIT("", tile_split, SIZE), VALUES,
    PIXELS("", "image_pixel_values", NESTED_VIEWS, .pads = "1"), NUMBERS("", "image_sizes", "1 k", "canvas_height canvas_width"),
    RULED("image_attention_mask", SAMEPIX_F32, "1 n H W", phi4_mask_output, "size.height patch_size", .pads = "1"),
    RULED("num_img_tokens", SAMEPIX_I64, "1", phi4_tokens_output, "size.height patch_size"));

#define MOLMO_CROPS "size.height sum(overlap_margins.0,overlap_margins.1)*patch_size max_crops"
#define MOLMO_POOLS "pooling_size.0 pooling_size.1 overlap_margins.0 overlap_margins.1"
const struct row molmo_family[] = ROWS(
    SQUARE_TILES, VIEW_BRANCH(""), RESIZE("", fixed_size, .quirks = NO_ANTIALIAS | IN_FLOAT), VALUES,
    VIEW_BRANCH(""), RESIZE("", BY(molmo_rule, MOLMO_CROPS), .quirks = NO_ANTIALIAS | IN_FLOAT),
    SPLIT("", overlapping_split, MOLMO_CROPS), VALUES,
    PIXELS("", "pixel_values", "n HW yxc", .arguments = "patch_size"),
    RULED("image_token_pooling", SAMEPIX_I32, "HW hw", molmo_pooling_output, MOLMO_POOLS),
    RULED("image_grids", SAMEPIX_I64, "1 k", molmo_grid_output, MOLMO_POOLS), NUMBERS("", "image_num_crops", "1", "views"));

#define SLICES "scale_resolution patch_size*sum(4,-2*downsample_mode.4x) max(max_slice_nums*!!slice_mode,1) small_image_upsize.always?1"
const struct row minicpm_family[] = ROWS(
    REFUSE("small_image_upsize.adaptive", "with small_image_upsize adaptive, its sizes would depend on the page's glyphs"),
    REFUSE("!do_resize", "samepix takes it only with do_resize"),
    VIEW_BRANCH(""), RESIZE("", BY(minicpm_overview_rule, SLICES)), VALUES, FLOATS("!is_pil"),
    VIEW_BRANCH(""), RESIZE("", BY(minicpm_grid_rule, SLICES)), SPLIT("", slice_split, SLICES), VALUES, FLOATS("!is_pil"),
    PIXELS("", "pixel_values", "1 c y nHWx", .arguments = "patch_size", .is_ragged = true, .is_alone = true),
    NUMBERS("", "target_sizes", "n k", "patch_rows patch_columns", .type = SAMEPIX_I32),
    NUMBERS("", "grids", "1 k", "tile_rows tile_columns"), NUMBERS("", "num_patches_per_image", "1", "views"));

#define OVIS_TILES "crop_to_patches 1<max_patches"
const struct row ovis2_family[] = ROWS(
    FEW_TILES, VIEW_BRANCH(""), RESIZE(OVIS_TILES, fixed_size), RESIZE("!crop_to_patches|max_patches=1 do_resize", common_sizes),
    CENTER_CROP, VALUES,
    VIEW_BRANCH(OVIS_TILES), RESIZE("use_covering_area_grid", BY(ovis_grid_rule, SIZE " max_patches")),
    RESIZE("!use_covering_area_grid", BY(aspect_grid_rule, SIZE " min_patches max_patches")),
    SPLIT("", tile_split, SIZE), CENTER_CROP, VALUES,
    PIXELS("", "pixel_values", ALL_VIEWS), NUMBERS("", "grids", "1 k", "grid_rows grid_columns"));
const struct row perception_family[] = ROWS(
    VIEW_BRANCH(""), RESIZE("do_resize", BY(fixed_rule, "tile_size tile_size")), VALUES,
    VIEW_BRANCH("do_resize vision_input_type.thumb+tile"), RESIZE("", BY(perception_grid_rule, "tile_size max_num_tiles")),
    SPLIT("", tile_split, "tile_size tile_size"), VALUES, PIXELS("", "pixel_values", NESTED_VIEWS));
const struct row granite_family[] = ROWS(
    FEW_TILES, VIEW_BRANCH("crop_to_patches"),
    RESIZE("", BY(granite_grid_rule, SIZE " min_patches max_patches dense_max_patches?0 dense_max_scale dense_min_aspect dense_max_aspect")),
    SPLIT("", tile_split, SIZE), VALUES, VIEW_BRANCH(""), RESIZE("", fixed_size), VALUES,
    PIXELS("", "pixel_values", NESTED_VIEWS, .pads = "1"), NUMBERS("", "pixel_attention_mask", "1 n", "1", .type = SAMEPIX_BOOL, .pads = "1"),
    NUMBERS("", "rows", "1 1", "grid_rows"), NUMBERS("", "cols", "1 1", "grid_columns"));

#define WINDOWS "size.height patch_size max_image_size"
const struct row step_family[] = ROWS(
    FRAME("", ANCHOR_START, BY(step_square_rule, "")),
    VIEW_BRANCH(""), RESIZE("", BY(step_limit_rule, WINDOWS)), RESIZE("", BY(fixed_rule, "size.height size.height")), VALUES,
    BRANCH("", "pixel_values_local"), RESIZE("", BY(step_grid_rule, WINDOWS)), SPLIT("", window_split, WINDOWS),
    RESIZE("", BY(fixed_rule, "patch_size patch_size")), VALUES,
    PIXELS("", "pixel_values", ALL_VIEWS), NUMBERS("", "num_local_patches", "1", "tiles"),
    PIXELS("", "pixel_values_local", ALL_VIEWS, .is_optional = true),
    RULED("patch_newline_masks", SAMEPIX_BOOL, "1 n", row_ends_output, "", .pads = "1", .is_optional = true));
// clang-format on
