/* The families that give rows of patches. struct output explains the letters of their axes. */
#include "recipe/models/families.h"

#define BLOCK "patch_size*merge_size"
#define AREAS " size.shortest_edge size.longest_edge"
#define BY_AREA(rule) RESIZE("do_resize", BY(rule, BLOCK AREAS))
#define GLM5_BLOCKS BLOCK "*max(patch_expand_factor*!is_pil,1) min_image_tokens max_image_tokens"
#define GRID_THW NUMBERS("", "image_grid_thw", "1 k", "1 patch_rows patch_columns")
#define GRID_HW NUMBERS("", "image_grid_hw", "1 k", "patch_rows patch_columns")
#define PATCHES(axes, merge)                                                                                 \
    VALUES, FLOATS("is_pil"),                                                                                \
        PIXELS("", "pixel_values", axes, .arguments = "patch_size " merge " temporal_patch_size"), GRID_THW

// clang-format off
static const struct row blocks[] = ROWS(PATCHES("HWhw ctyx", "merge_size"));

const struct row qwen_family[] = ROWS(BY_AREA(qwen_rule), INCLUDE("", blocks));
const struct row ovis_family[] = ROWS(BY_AREA(ovis_rule), INCLUDE("", blocks));
const struct row glm_image_family[] = ROWS(BY_AREA(glm_image_rule), INCLUDE("", blocks));
const struct row video_llama_family[] = ROWS(
    INCLUDE("", qwen_family), NUMBERS("", "image_merge_sizes", "1", "merge_size"));
const struct row hunyuan_family[] = ROWS(
    RESIZE("do_resize", BY(qwen_rule, BLOCK AREAS), .filter = "3"), PATCHES("HhWw ctyx", "merge_size"));
const struct row paddle_family[] = ROWS(BY_AREA(paddle_rule), PATCHES("HW ct y x", "1"));
/* The PIL back end forgets patch_expand_factor. */
#define GLM_RESIZE RESIZE("do_resize", BY(glm_rule, BLOCK "*max(patch_expand_factor*!is_pil?1,1)" AREAS " temporal_patch_size"))
const struct row glm_family[] = ROWS(GLM_RESIZE, INCLUDE("", blocks));
const struct row cosmos_family[] = ROWS(GLM_RESIZE, PATCHES("HWhw yxct", "merge_size"));

const struct row kimi_family[] = ROWS(
    RESIZE("do_resize", FORMS({&navit_rule, "patch_size max_patches size.max_height", "size.max_height=size.max_width"})),
    FRAME("do_resize", ANCHOR_START, BY(whole_cells_rule, BLOCK)), VALUES,
    PIXELS("", "pixel_values", "HW c y x", .arguments = "patch_size"), GRID_THW);
const struct row neomme_family[] = ROWS(
    REFUSE("size.height|size.shortest_edge|size.longest_edge|size.max_height", "size must have min_pixels and max_pixels"),
    RESIZE("do_resize", BY(neomme_rule, "max_side?0 size.min_pixels?0 size.max_pixels?0")),
    FRAME("", ANCHOR_START, BY(whole_cells_rule, "patch_size")), VALUES,
    PIXELS("", "pixel_values", "HW yxc", .arguments = "patch_size"), GRID_HW);
const struct row glm5_family[] = ROWS(
    RESIZE("do_resize", BY(glm5_fit_rule, GLM5_BLOCKS)), FRAME("do_resize", ANCHOR_START, BY(glm5_canvas_rule, GLM5_BLOCKS)),
    INCLUDE("", blocks));
const struct row glimmer_family[] = ROWS(
    RESIZE("do_resize", BY(glimmer_rule, BLOCK " max_image_tokens")), PATCHES("HW tcyx", "1"));
#define INKLING_PAD(extra) \
    REFUSE("size.height<size.width|size.width<size.height", "size must be square"), SCALE("", "1"), \
    FRAME("", ANCHOR_START, BY(next_cells_rule, "size.height " extra " 0"), .fill = "-1"), VALUES
const struct row inkling_family[] = ROWS(
    RESIZE("rescale_image_frac", BY(inkling_rule, "rescale_image_frac rescale_image_max_upscaled_long_edge?1e9")),
    INKLING_PAD("1"), PIXELS("", "pixel_values", "HW t y x c", .arguments = "size.height 1 2"),
    NUMBERS("", "num_patches", "1", "blocks"));
const struct row inkling2_family[] = ROWS(
    INKLING_PAD("0"), PIXELS("", "pixel_values", "HW y x c", .arguments = "size.height"), GRID_THW);
/* Its budget grows with the batch, unless max_num_patches is what limits it. */
#define NEMOTRON_BLOCK "round(1/downsample_ratio)"
const struct row nemotron_family[] = ROWS(
    REFUSE("sum(max_model_len,-4)*" NEMOTRON_BLOCK "*" NEMOTRON_BLOCK "<max_num_patches",
           "max_model_len limits the patches, so they would depend on the size of the batch"),
    SCALE("", "1"),
    RESIZE("", BY(nemotron_rule, "patch_size " NEMOTRON_BLOCK " min_num_patches max(max_num_patches,min_num_patches)")),
    VALUES, PIXELS("", "pixel_values", "HW cyx", .arguments = "patch_size"), GRID_HW);

/* A fixed number of rows, some of them padding. */
#define SLOTTED(when, patch, slots_) \
    PIXELS("", "pixel_values", "n HW+ yxc", .arguments = (patch), .slots = (slots_)), \
    MASK(when, "pixel_attention_mask", SAMEPIX_I32, "n HW+", .slots = (slots_)), \
    NUMBERS(when, "spatial_shapes", "n k", "patch_rows patch_columns")
const struct row siglip2_family[] = ROWS(
    RESIZE("do_resize", BY(naflex_rule, "patch_size max_num_patches")), VALUES,
    SLOTTED("", "patch_size", "max_num_patches"));

/* On several threads, torch sums the image's mean in another order. */
#define PIX2STRUCT \
    REFUSE("do_normalize has_many_threads", "it is reproduced only as torch computes it on one thread"), \
    REFUSE("patch_size.height<patch_size.width|patch_size.width<patch_size.height", "patch_size must be square"), \
    SCALE("", "1"), OWN_STEP("do_normalize", standardize_type, .forms = NULL), BRANCH("", "flattened_patches"), \
    RESIZE("", BY(pix2struct_rule, "patch_size.height max_patches"), .filter = "2"), \
    PIXELS("", "flattened_patches", "n HW+ yxc", .arguments = "patch_size.height", .slots = "max_patches", .rule = &patch_places_output), \
    MASK("", "attention_mask", SAMEPIX_F32, "n HW+", .slots = "max_patches")
const struct row pix2struct_family[] = ROWS(REFUSE("is_vqa", "is_vqa draws the question above the image"), PIX2STRUCT);
const struct row kosmos_family[] = ROWS(
    PIX2STRUCT, NUMBERS("", "width", "1", "view_width"), NUMBERS("", "height", "1", "view_height"),
    NUMBERS("", "rows", "1", "patch_rows"), NUMBERS("", "cols", "1", "patch_columns"));

#define LFM2_TOKEN "encoder_patch_size*downsample_factor"
#define LFM2_AREAS LFM2_TOKEN " min_image_tokens*" LFM2_TOKEN "*" LFM2_TOKEN " max_image_tokens*" LFM2_TOKEN "*" LFM2_TOKEN
#define LFM2_TILES LFM2_AREAS " tile_size min_tiles max(max_tiles*!!do_image_splitting,1) max_pixels_tolerance encoder_patch_size"
#define LFM2_SIDE "int(tile_size/encoder_patch_size)"
const struct row lfm2_family[] = ROWS(
    REFUSE("do_image_splitting max_tiles<min_tiles", "min_tiles is above max_tiles"),
    BRANCH("do_image_splitting", "pixel_values"),
    RESIZE("", BY(lfm2_grid_rule, LFM2_TILES)), SPLIT("", tile_split, "tile_size tile_size"), VALUES,
    BRANCH("", "pixel_values"), RESIZE("", BY(lfm2_overview_rule, LFM2_TILES " !!use_thumbnail")), VALUES,
    SLOTTED("do_pad", "encoder_patch_size",
            "!!do_pad*max(max_image_tokens*downsample_factor*downsample_factor,!!do_image_splitting*" LFM2_SIDE "*" LFM2_SIDE ")"),
    NUMBERS("return_row_col_info", "image_rows", "1", "grid_rows"),
    NUMBERS("return_row_col_info", "image_cols", "1", "grid_columns"),
    NUMBERS("return_row_col_info", "image_sizes", "1 k", "rule_height rule_width", .forms = BY(lfm2_rule, LFM2_AREAS)));

#define GEMMA4(patch, slots_) \
    RESIZE("do_resize", BY(gemma4_rule, "patch_size*pooling_kernel_size max_soft_tokens"), .quirks = LEGACY_NEAREST), \
    VALUES, PIXELS("", "pixel_values", "n HhWw+ yxc", .arguments = (patch), .slots = (slots_)), \
    {ROW_OUTPUT, "", "image_position_ids", .output = HOLDS_POSITIONS, .axes = "n HhWw+ k", .slots = (slots_)}, \
    NUMBERS("", "num_soft_tokens_per_image", "1", "blocks")
const struct row gemma4_family[] = ROWS(
    GEMMA4("patch_size pooling_kernel_size", "max_soft_tokens*pooling_kernel_size*pooling_kernel_size"));
const struct row gemma4_unified_family[] = ROWS(GEMMA4("patch_size*pooling_kernel_size", "max_soft_tokens"));
// clang-format on
