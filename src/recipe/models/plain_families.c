/* The families that give one image for each input. */
#include "recipe/models/families.h"

#define PLANES "n c y x"
#define FRAMES "1 n c y x"
#define DETR_SIZE "size.shortest_edge size.longest_edge"
#define RESCALE SCALE("do_rescale", "rescale_factor")
#define STANDARDISE NORMALIZE("do_normalize", "image_mean", "image_std")
#define PAD_TO_SIZE(when)                                                                                    \
    FRAME(when " pad_size.height", ANCHOR_START, BY(pad_rule, "pad_size.width pad_size.height"))
#define PIXEL_VALUES PIXELS("", "pixel_values", PLANES)
#define PADDED_WITH_MASK(when)                                                                               \
    PIXELS("", "pixel_values", PLANES, .pads = (when)),                                                      \
        MASK(when, "pixel_mask", SAMEPIX_I64, "n y x", .pads = (when))
#define INPUT_SIZES(name) NUMBERS("", name, "1 k", "input_height input_width")
#define RESIZED_SIZES(when, name) NUMBERS(when, name, "1 k", "resized_height resized_width")

// clang-format off
const struct form fixed_size[] = {{&fixed_rule, SIZE}, {0}};
const struct form common_sizes[] = {
    {&detr_rule, DETR_SIZE}, {&short_rule, "size.shortest_edge"},
    {&within_rule, "size.max_width size.max_height"}, {&fixed_rule, SIZE}, {0}};
static const struct form detr_sizes[] = {
    {&detr_rule, DETR_SIZE}, {&within_rule, "size.max_width size.max_height"}, {&fixed_rule, SIZE}, {0}};
static const struct form short_or_fixed[] = {{&short_rule, "size.shortest_edge"}, {&fixed_rule, SIZE}, {0}};

const struct row value_rows[] = ROWS(VALUES_OF("", ""));
static const struct row cropped[] = ROWS(CENTER_CROP, VALUES, PIXEL_VALUES);
static const struct row padded[] = ROWS(PAD_TO_SIZE("do_pad"), PIXELS("", "pixel_values", PLANES, .pads = "do_pad"));
static const struct row cropped_and_padded[] = ROWS(CENTER_CROP, VALUES, INCLUDE("", padded));
static const struct row masked[] = ROWS(PAD_TO_SIZE("do_pad"), PADDED_WITH_MASK("do_pad"));

const struct row common_family[] = ROWS(RESIZE("do_resize", common_sizes), INCLUDE("", cropped_and_padded));
const struct row unpadded_family[] = ROWS(RESIZE("do_resize", common_sizes), INCLUDE("", cropped));
const struct row uncropped_family[] = ROWS(RESIZE("do_resize", common_sizes), VALUES, PIXEL_VALUES);
const struct row sam2_family[] = ROWS(INCLUDE("", common_family), INPUT_SIZES("original_sizes"));
const struct row sam_family[] = ROWS(
    RESIZE("do_resize", BY(sam_rule, "size.longest_edge")), INCLUDE("", cropped_and_padded),
    INPUT_SIZES("original_sizes"), RESIZED_SIZES("", "reshaped_input_sizes"));

#define NO_OCR REFUSE("apply_ocr", "its words and boxes come from Tesseract; for the pixels alone, add --model-setting apply_ocr=false")
const struct row layoutlmv3_family[] = ROWS(NO_OCR, INCLUDE("", unpadded_family));
const struct row layoutlmv2_family[] = ROWS(
    NO_OCR, RESIZE("do_resize", common_sizes), PIXELS("", "pixel_values", PLANES, .reversed = "1"));
const struct row mobilevit_family[] = ROWS(
    RESIZE("do_resize", common_sizes), CENTER_CROP, RESCALE,
    PIXELS("", "pixel_values", PLANES, .reversed = "do_flip_channel_order"));
const struct row efficientnet_family[] = ROWS(
    RESIZE("do_resize", common_sizes), CENTER_CROP,
    INCLUDE("!rescale_offset", value_rows),
    SCALE("rescale_offset do_rescale", "rescale_factor"), NORMALIZE("rescale_offset do_rescale", "1", "1"),
    NORMALIZE("rescale_offset do_normalize", "image_mean", "image_std"),
    NORMALIZE("include_top", "0", "image_std"), PIXEL_VALUES);
const struct row flava_family[] = ROWS(
    REFUSE("return_image_mask", "return_image_mask asks for a mask that Python draws at random"),
    BRANCH("", "pixel_values"), INCLUDE("", unpadded_family),
    BRANCH("return_codebook_pixels", "codebook_pixel_values"),
    RESIZE("codebook_do_resize", FORMS({&fixed_rule, "codebook_size.width codebook_size.height"},
                                       {&short_rule, "codebook_size.shortest_edge", "!codebook_size.longest_edge"}),
           .filter = "codebook_resample"),
    CROP("codebook_do_center_crop", BY(fixed_rule, "codebook_crop_size.width codebook_crop_size.height")),
    REFUSE("is_pil codebook_do_map_pixels !codebook_do_rescale !codebook_do_normalize",
           "codebook_do_map_pixels on whole numbers gives float64"),
    VALUES_OF("codebook_", "codebook_"),
    SCALE("codebook_do_map_pixels", "float(0.8)"), NORMALIZE("codebook_do_map_pixels", "-0.1", "1"),
    PIXELS("return_codebook_pixels", "codebook_pixel_values", PLANES));

/* Videos of one frame. */
const struct row videomae_family[] = ROWS(
    RESIZE("do_resize", common_sizes), CENTER_CROP, VALUES, PIXELS("", "pixel_values", FRAMES));
const struct row video_llava_family[] = ROWS(
    RESIZE("do_resize", short_or_fixed), CENTER_CROP, VALUES, PIXELS("", "pixel_values_images", PLANES));
const struct row vivit_family[] = ROWS(
    REFUSE("offset !do_rescale", "offset needs do_rescale"),
    RESIZE("do_resize", short_or_fixed), CENTER_CROP, RESCALE, NORMALIZE("offset", "1", "1"), STANDARDISE,
    PIXELS("", "pixel_values", FRAMES));
const struct row tvp_family[] = ROWS(
    REFUSE("do_pad !pad_mode.constant|constant_values", "samepix pads only with pad_mode constant and constant_values 0"),
    RESIZE("do_resize", FORMS({&tvp_rule, "size.longest_edge"}, {&short_rule, "size.shortest_edge"},
                              {&within_rule, "size.max_width size.max_height"}, {&fixed_rule, SIZE})),
    CENTER_CROP, VALUES, FRAME("do_pad", ANCHOR_START, BY(pad_rule, "pad_size.width pad_size.height")),
    PIXELS("", "pixel_values", FRAMES, .reversed = "do_flip_channel_order"));

/* Crops of a share. */
const struct row convnext_family[] = ROWS(
    RESIZE("do_resize", FORMS({&short_rule, "int(size.shortest_edge/crop_pct)", "size.shortest_edge<384"},
                              {&fixed_rule, "size.shortest_edge size.shortest_edge", "383<size.shortest_edge"})),
    CROP("do_resize size.shortest_edge<384", BY(fixed_rule, "size.shortest_edge size.shortest_edge")),
    INCLUDE("", cropped));
const struct row poolformer_family[] = ROWS(
    RESIZE("do_resize !crop_pct", common_sizes),
    RESIZE("do_resize crop_pct", FORMS({&short_rule, "int(size.shortest_edge/crop_pct)"},
                                       {&short_rule, "int(size.height/crop_pct)", "size.height=size.width"},
                                       {&fixed_rule, "int(size.width/crop_pct) int(size.height/crop_pct)"})),
    INCLUDE("", cropped_and_padded));
const struct row levit_family[] = ROWS(
    RESIZE("do_resize", FORMS({&short_rule, "int(256/224*size.shortest_edge)"}, {&fixed_rule, SIZE})),
    INCLUDE("", cropped_and_padded));
const struct row perceiver_family[] = ROWS(
    CROP("do_center_crop", BY(central_share_rule, "size.width/crop_size.width size.height/crop_size.height")),
    INCLUDE("", uncropped_family));
const struct row sapiens2_family[] = ROWS(
    RESIZE("do_resize !do_pad", common_sizes),
    RESIZE("do_resize do_pad", BY(within_rule, SIZE)), CROP("do_resize do_pad", fixed_size), INCLUDE("", cropped));

/* Detection and segmentation, padded to the largest of a batch. */
const struct row detr_family[] = ROWS(RESIZE("do_resize", detr_sizes), VALUES, INCLUDE("", masked));
const struct row yolos_family[] = ROWS(
    RESIZE("do_resize", FORMS({&yolos_rule, DETR_SIZE}, {&within_rule, "size.max_width size.max_height"},
                              {&fixed_rule, SIZE})),
    VALUES, INCLUDE("", masked));
#define TRUNCATED_IN_4 {&short_rule, DETR_SIZE, "is_version_4 is_pil"}, {&detr_rule, DETR_SIZE}
const struct row maskformer_family[] = ROWS(
    RESIZE("do_resize", FORMS(TRUNCATED_IN_4, {&within_rule, "size.max_width size.max_height"}, {&fixed_rule, SIZE}),
           .multiple = "size_divisor"), VALUES, PAD_TO_SIZE("1"), PADDED_WITH_MASK("1"));
const struct row oneformer_family[] = ROWS(
    RESIZE("do_resize", FORMS(TRUNCATED_IN_4, {&short_rule, "size.shortest_edge"},
                              {&within_rule, "size.max_width size.max_height"}, {&fixed_rule, SIZE})),
    VALUES, PADDED_WITH_MASK("1"));
#define VILT_RESIZE RESIZE("do_resize", BY(vilt_rule, "size.shortest_edge"), .multiple = "size_divisor?0", .rounds_down = true)
const struct row vilt_family[] = ROWS(VILT_RESIZE, VALUES, PADDED_WITH_MASK("do_pad"));
const struct row bridgetower_family[] = ROWS(
    VILT_RESIZE, CROP("do_center_crop", BY(fixed_rule, "crop_size.shortest_edge crop_size.shortest_edge")),
    VALUES, PADDED_WITH_MASK("do_pad"));

/* Sides in multiples. */
#define DPT_RESIZE RESIZE("do_resize", BY(dpt_rule, SIZE " ensure_multiple_of !!keep_aspect_ratio"))
static const struct row centred[] = ROWS(
    VALUES, FRAME("do_pad size_divisor", ANCHOR_FLOOR, BY(whole_cells_rule, "size_divisor")), PIXEL_VALUES);
const struct row prompt_depth_family[] = ROWS(DPT_RESIZE, INCLUDE("", centred));
const struct row dpt_family[] = ROWS(
    DPT_RESIZE, CROP("!is_pil do_center_crop", BY(fixed_rule, "crop_size.width crop_size.height")),
    INCLUDE("", centred));
const struct row glpn_family[] = ROWS(
    RESIZE("do_resize", NULL, .multiple = "size_divisor", .rounds_down = true), VALUES, PIXEL_VALUES);
const struct row textnet_family[] = ROWS(
    RESIZE("do_resize", BY(short_rule, "size.shortest_edge"), .multiple = "size_divisor"), INCLUDE("", cropped));
const struct row lcnet_family[] = ROWS(
    RESIZE("do_resize !resize_short", common_sizes),
    RESIZE("do_resize resize_short", BY(nearest_short_rule, "resize_short"), .multiple = "size_divisor?0"),
    CENTER_CROP, VALUES, PIXELS("", "pixel_values", PLANES, .reversed = "1"));
const struct row pixtral_family[] = ROWS(
    REFUSE("do_center_crop", "do_center_crop would make image_sizes wrong"),
    RESIZE("do_resize", FORMS({&pixtral_rule, "size.longest_edge size.longest_edge patch_size.width patch_size.height"},
                              {&pixtral_rule, SIZE " patch_size.width patch_size.height"})),
    VALUES, PIXELS("", "pixel_values", PLANES, .pads = "do_pad"), RESIZED_SIZES("", "image_sizes"));
const struct row emu3_family[] = ROWS(
    RESIZE("do_resize", BY(qwen_rule, "spatial_factor min_pixels max_pixels")), VALUES,
    PIXELS("", "pixel_values", PLANES, .pads = "1"), RESIZED_SIZES("", "image_sizes"));
const struct row apertus_family[] = ROWS(
    RESIZE("do_resize", BY(qwen_rule, "spatial_factor size.min_pixels size.max_pixels")), VALUES,
    PIXELS("", "pixel_values", PLANES, .pads = "do_pad"), RESIZED_SIZES("", "image_sizes"));

/* Pads in a colour. */
const struct row llava_family[] = ROWS(
    FRAME("do_pad", ANCHOR_FLOOR, BY(square_rule, ""), .fill = MEAN_COLOR), INCLUDE("", unpadded_family));
#define SQUARED(p, filter_) \
    RESIZE("do_resize", FORMS({&nearest_long_rule, p "size.height min_size", p "size.height=" p "size.width"}), \
           .filter = (filter_)), \
    FRAME("do_pad", ANCHOR_FLOOR, BY(square_rule, ""), .fill = "int(" p "image_mean*255)?127")
static const struct row squared[] = ROWS(SQUARED("", "resample"));
/* The PIL back end takes a filter of 0 for none given. */
static const struct row squared_large[] = ROWS(
    SQUARED("high_res_", "sum(high_res_resample,is_pil*!high_res_resample*resample)"));
const struct row janus_family[] = ROWS(INCLUDE("", squared), VALUES, PIXEL_VALUES);
const struct row deepseek_hybrid_family[] = ROWS(
    INCLUDE("do_resize", squared_large),
    BRANCH("", "pixel_values"), INCLUDE("do_resize", squared), VALUES, PIXEL_VALUES,
    BRANCH("", "high_res_pixel_values"), VALUES_OF("", "high_res_"), PIXELS("", "high_res_pixel_values", PLANES));
const struct row donut_family[] = ROWS(
    {ROW_TURN, "do_align_long_axis", .forms = fixed_size},
    RESIZE("do_resize", BY(short_rule, "min(size.width,size.height)")),
    RESIZE("do_thumbnail !is_version_4 !is_pil|resample", BY(thumbnail_rule, SIZE)),
    RESIZE("do_thumbnail !is_version_4 is_pil !resample", BY(thumbnail_rule, SIZE), .filter = "3"),
    RESIZE("do_thumbnail is_version_4", BY(thumbnail_rule, SIZE), .filter = "3", .quirks = REDUCING_GAP),
    FRAME("do_pad !is_pil", ANCHOR_EARLY, fixed_size), FRAME("do_pad is_pil", ANCHOR_FLOOR, BY(pad_rule, SIZE)),
    INCLUDE("", cropped));
const struct row fuyu_family[] = ROWS(
    REFUSE("do_pad !padding_mode.constant", "samepix pads only with padding_mode constant"),
    RESIZE("do_resize", BY(shrink_within_rule, SIZE)),
    FRAME("do_pad", ANCHOR_START, BY(pad_rule, SIZE), .fill = "padding_value"), VALUES, PIXELS("", "images", FRAMES),
    NUMBERS("", "image_unpadded_heights", "1 1", "resized_height"),
    NUMBERS("", "image_unpadded_widths", "1 1", "resized_width"),
    NUMBERS("", "image_scale_factors", "1 1", "height_scale", .type = SAMEPIX_F32), INPUT_SIZES("image_sizes"));

/* Resizes of floats, or without antialiasing. */
const struct row dinov3_family[] = ROWS(
    RESCALE, RESIZE("do_resize", common_sizes), CENTER_CROP, STANDARDISE, PIXEL_VALUES);
const struct row rf_detr_family[] = ROWS(
    RESCALE, RESIZE("do_resize", detr_sizes, .quirks = NO_ANTIALIAS), STANDARDISE, INCLUDE("", masked));
const struct row depth_pro_family[] = ROWS(
    VALUES, RESIZE("do_resize", common_sizes, .quirks = NO_ANTIALIAS), PIXEL_VALUES);
const struct row doclayout_family[] = ROWS(
    RESIZE("do_resize", common_sizes, .quirks = NO_ANTIALIAS), INCLUDE("", cropped_and_padded));
const struct row doclayout_v4_family[] = ROWS(
    RESIZE("do_resize", common_sizes, .quirks = NO_ANTIALIAS | IN_FLOAT),
    CENTER_CROP, RESCALE, STANDARDISE, INCLUDE("", padded));
const struct row uvdoc_family[] = ROWS(
    BRANCH("", "pixel_values"), VALUES, RESIZE("do_resize", fixed_size, .filter = "2", .quirks = NO_ANTIALIAS | ALIGN_CORNERS),
    BRANCH("", "original_images"), VALUES,
    PIXELS("", "pixel_values", PLANES, .reversed = "1"), PIXELS("", "original_images", PLANES, .reversed = "1"));

const struct row eomt_family[] = ROWS(
    REFUSE("do_split_image", "do_split_image is not reproduced"), RESIZE("do_resize", common_sizes),
    FRAME("do_pad", ANCHOR_START, BY(at_least_rule, "size.longest_edge?size.shortest_edge size.shortest_edge")),
    VALUES, PIXEL_VALUES);

/* Documents and text. */
const struct row slanext_family[] = ROWS(
    RESIZE("do_resize", BY(nearest_long_rule, "max(size.width,size.height) 0"), .filter = "2", .quirks = NO_ANTIALIAS,
           .step = &fixed_point_resize_type),
    INCLUDE("", cropped_and_padded));
const struct row nougat_family[] = ROWS(
    REFUSE("do_crop_margin !do_pad", "without do_pad, its size would depend on its margin"), {ROW_MARGIN, "do_crop_margin"},
    {ROW_TURN, "do_align_long_axis", .forms = fixed_size},
    RESIZE("do_resize", BY(short_rule, "min(size.width,size.height)")),
    RESIZE("do_thumbnail !is_pil", BY(thumbnail_rule, SIZE), .filter = "3"),
    RESIZE("do_thumbnail is_pil", BY(thumbnail_rule, SIZE), .filter = "3", .quirks = REDUCING_GAP),
    FRAME("do_pad !is_pil", ANCHOR_EARLY, fixed_size), FRAME("do_pad is_pil", ANCHOR_FLOOR, BY(pad_rule, SIZE)),
    VALUES, PIXEL_VALUES);
#define NO_LIMIT "1e9"
const struct row text_page_family[] = ROWS(
    REFUSE("!do_resize", "samepix takes it only with do_resize"), SCALE("", "1"),
    RESIZE("", FORMS({&text_page_rule, "0 0 limit_side_len max_side_limit?" NO_LIMIT, "limit_type.max"},
                     {&text_page_rule, "limit_side_len 0 " NO_LIMIT " max_side_limit?" NO_LIMIT, "limit_type.min"},
                     {&text_page_rule, "0 limit_side_len limit_side_len max_side_limit?" NO_LIMIT, "limit_type.resize_long"})),
    VALUES, PIXELS("", "pixel_values", PLANES, .reversed = "1"),
    NUMBERS("", "target_sizes", "1 k", "input_height input_width", .type = SAMEPIX_F32));
/* A batch is stretched to the shape of its widest line. */
#define TEXT_LINE(quirks_) \
    REFUSE("!do_resize|do_center_crop", "samepix takes it only with do_resize, and no do_center_crop"), \
    REFUSE("do_pad pad_size.height<size.height|size.height<pad_size.height", "pad_size must be as high as size"), \
    RESIZE("", BY(text_line_rule, SIZE " max_image_width"), .quirks = (quirks_))
#define PAD_LINE FRAME("do_pad", ANCHOR_START, BY(at_least_rule, "pad_size.width pad_size.height"))
const struct row text_line_family[] = ROWS(
    SCALE("", "1"), TEXT_LINE(0), VALUES, PAD_LINE, PIXELS("", "pixel_values", PLANES, .is_alone = true));
const struct row small_text_line_family[] = ROWS(
    TEXT_LINE(NO_ANTIALIAS), {ROW_REVERSE}, VALUES, PAD_LINE,
    PIXELS("", "pixel_values", PLANES, .reversed = "1", .is_alone = true));

/* Steps that need the whole image. */
#define GRAY_ALONE REFUSE("do_grayscale !is_pil disable_grouping=0", "with grouping, an image's grey would depend on its batch")
static const struct row grayed_last[] = ROWS(
    REFUSE("do_grayscale is_pil !do_rescale", "do_grayscale on whole numbers gives float64"),
    RESIZE("do_resize", common_sizes), SCALE("do_rescale !is_pil|!do_grayscale", "rescale_factor"),
    OWN_STEP("do_grayscale !is_pil", torch_gray_type, .forms = NULL), SCALE("do_grayscale is_pil", "1"),
    OWN_STEP("do_grayscale is_pil", numpy_gray_type, .forms = BY(fixed_rule, "rescale_factor")),
    BRANCH("", "pixel_values"));
static const struct row grayed_first[] = ROWS(
    OWN_STEP("do_grayscale", torch_gray_type, .forms = NULL), BRANCH("", "pixel_values"), RESIZE("do_resize", common_sizes), RESCALE);
const struct row superpoint_family[] = ROWS(
    GRAY_ALONE, INCLUDE("is_pil", grayed_last), INCLUDE("!is_pil", grayed_first), PIXEL_VALUES);
const struct row matching_family[] = ROWS(
    GRAY_ALONE, INCLUDE("", grayed_last), PIXELS("", "pixel_values", FRAMES, .is_paired = true));
const struct row owlv2_family[] = ROWS(
    REFUSE("!do_resize|!do_rescale", "samepix takes it only with do_resize and do_rescale"),
    RESCALE, FRAME("do_pad", ANCHOR_START, BY(square_rule, "")), OWN_STEP("", antialias_blur_type, .forms = fixed_size),
    BRANCH("", "pixel_values"), RESIZE("", fixed_size, .filter = "2", .quirks = NO_ANTIALIAS), STANDARDISE, PIXEL_VALUES);
const struct row swin2sr_family[] = ROWS(
    REFUSE("do_pad pad_size.height", "samepix takes it only without pad_size"),
    REFUSE("do_pad !size_divisor", "size_divisor must be above 0"),
    OWN_STEP("do_pad", mirrored_pad_type, .forms = BY(next_cells_rule, "size_divisor 1 1")),
    BRANCH("", "pixel_values"), RESCALE, PIXEL_VALUES);
const struct row zoedepth_family[] = ROWS(
    REFUSE("do_resize resample<2|3<resample", "resample must be 2 or 3"),
    REFUSE("!do_rescale", "samepix takes it only with do_rescale"),
    OWN_STEP("do_pad", reflected_pad_type, .forms = BY(zoe_rule, "")),
    BRANCH("", "pixel_values"), RESCALE,
    RESIZE("do_resize", BY(dpt_rule, SIZE " ensure_multiple_of !!keep_aspect_ratio"), .quirks = NO_ANTIALIAS | ALIGN_CORNERS),
    STANDARDISE, PIXEL_VALUES);

/* timm and open_clip, whose settings the reader has put under transformers' names. */
#define SCALED "int(size.width/crop_pct) int(size.height/crop_pct)"
static const struct row fitted[] = ROWS(
    RESIZE("", FORMS({&fixed_rule, SCALED, "crop_mode.squash"},
                     {&keep_ratio_rule, SCALED " 1 min_size", "crop_mode.border"},
                     {&short_rule, "int(size.height/crop_pct)", "int(size.width/crop_pct)=int(size.height/crop_pct)"},
                     {&keep_ratio_rule, SCALED " 0 min_size"})));
static const struct row normalised[] = ROWS(RESCALE, STANDARDISE, PIXEL_VALUES);
const struct row timm_family[] = ROWS(
    INCLUDE("", fitted), FRAME("!crop_mode.border", ANCHOR_ROUND, fixed_size, .is_crop = true),
    FRAME("crop_mode.border", ANCHOR_ROUND, fixed_size, .is_crop = true, .fill = "round(255*image_mean)"), INCLUDE("", normalised));
const struct row open_clip_family[] = ROWS(
    INCLUDE("", fitted), FRAME("", ANCHOR_ROUND, fixed_size, .is_crop = true, .fill = "fill_color"), INCLUDE("", normalised));
// clang-format on
