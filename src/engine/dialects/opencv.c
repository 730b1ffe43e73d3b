/* cv2.resize, as the x86-64 wheel computes it: portable code with 128-bit vectors, and Intel IPP for some
 * cases. */
#include <float.h>

#include "engine/dialects/opencv_ipp.h"

/* OpenCV's vector loops and its scalar loops for the rest of a row round differently. */
enum { FLOAT_LANES = 4, BYTE_LANES = 8, SHORT_LANES = 8 };

static const struct pass plain_sum = {.rule = RULE_SUM, .unfused_group = NONE_FUSED};
static const struct pass wide_sum = {.rule = RULE_FIXED_WIDE};

/* The step, if it is a whole number; else 0. */
static int32_t whole_step(const samepix_spec *spec, enum direction direction) {
    double step = opencv_step(spec, direction);
    return fabs(step - rint(step)) < DBL_EPSILON ? (int32_t)rint(step) : 0;
}

static bool add_tail_after(struct chain *chain, int32_t samples, int32_t lanes, samepix_error *error) {
    return chain_add_tail(chain, samples - samples % lanes, error);
}

static bool add_block_means(const samepix_spec *spec, struct chain *chain, samepix_error *error) {
    const samepix_shape image = spec->input;
    struct pass means = {.block_width = whole_step(spec, ALONG_X), .block_height = whole_step(spec, ALONG_Y)};
    const bool square = means.block_width == 2 && means.block_height == 2;
    if (image.type == SAMEPIX_U8) {
        means.rule =
            square && image.channels <= 4 && image.channels != 2 ? RULE_MEAN_SQUARE : RULE_MEAN_FLOAT;
        return add_integer_means(chain, (struct extent){spec->width, spec->height},
                                 (samepix_window){0, 0, image.width, image.height}, &means, error);
    }
    struct stage *stage = chain_add_2d(chain, STAGE_BLOCK, spec->width, spec->height);
    means.axis = stage->y.axis;
    means.rule = RULE_BLOCK_QUADS;
    means.accumulator = opencv_real_type(spec);
    stage->y = means;
    if (!axis_allocate(&stage->x.axis, means.block_width, SAMEPIX_TYPE_DEFAULT, error) ||
        !axis_allocate(&stage->y.axis, means.block_height, SAMEPIX_TYPE_DEFAULT, error))
        return false;
    axis_set_blocks(&stage->x.axis, 0, image.width, means.block_width);
    axis_set_blocks(&stage->y.axis, 0, image.height, means.block_height);
    /* Whole 2x2 blocks of 16 bits round their ties up, where the others round them to even. */
    if (square && type_size(image.type) == 2 && image.channels <= 4 && image.channels != 2)
        stage->rounding = ROUND_HALF_UP;
    if (!square || image.type != SAMEPIX_F32 || (image.channels != 1 && image.channels != 4))
        return true;
    bool added = add_tail_after(chain, image.width / 2 * image.channels, FLOAT_LANES, error);
    stage->y.rule = RULE_BLOCK_SQUARE;
    return added;
}

static bool add_real_passes(const samepix_spec *spec, struct chain *chain, const struct pass *sum,
                            axis_builder *table, samepix_error *error) {
    const samepix_type type = opencv_real_type(spec);
    chain_add_cast(chain, type);
    return add_filter_pass(chain, ALONG_X, spec, sum, type, table, error) &&
           add_filter_pass(chain, ALONG_Y, spec, sum, spec->input.type, table, error);
}

static bool add_integer_passes(const samepix_spec *spec, struct chain *chain, const struct pass *down,
                               axis_builder *table, samepix_error *error) {
    return add_filter_pass(chain, ALONG_X, spec, &wide_sum, SAMEPIX_I32, table, error) &&
           add_filter_pass(chain, ALONG_Y, spec, down, SAMEPIX_U8, table, error);
}

/* OpenCV's weights have 16 fractional bits here, so that binary64 holds its sums of 64 bits exactly. */
static bool add_exact_passes(const samepix_spec *spec, struct chain *chain, samepix_error *error) {
    if (!add_filter_pass(chain, ALONG_X, spec, &plain_sum, SAMEPIX_F64, opencv_exact_weights, error) ||
        !add_filter_pass(chain, ALONG_Y, spec, &plain_sum, spec->input.type, opencv_exact_weights, error))
        return false;
    chain_last(chain)->rounding = type_is_unsigned(spec->input.type) ? ROUND_HALF_AWAY : ROUND_HALF_UP;
    return true;
}

/* The vector loop of the 8-bit cubic takes the same weights as binary32 numbers. */
static void convert_to_real(struct pass *pass) {
    struct axis *axis = &pass->axis;
    for (size_t i = 0; i < (size_t)axis->outputs * (size_t)axis->stride; i++) {
        uint8_t *weight = (uint8_t *)axis->weights + i * sizeof(float);
        WRITE_AS(float, weight, (float)READ_AS(int32_t, weight) / (float)(1 << pass->shift));
    }
    axis->weight_type = SAMEPIX_F32;
    pass->rule = RULE_SUM;
    pass->unfused_group = NONE_FUSED;
}

static bool add_portable(const samepix_spec *spec, struct chain *chain, samepix_error *error) {
    const bool two_taps = spec->mode != SAMEPIX_BICUBIC && spec->mode != SAMEPIX_LANCZOS4;
    const bool bytes = spec->input.type == SAMEPIX_U8;
    const struct pass down = {.rule = two_taps ? RULE_FIXED_TRUNCATED : RULE_FIXED,
                              .shift = 2 * OPENCV_SHIFT};
    if (bytes ? !add_integer_passes(spec, chain, &down, opencv_weights, error)
              : !add_real_passes(spec, chain, &plain_sum, opencv_weights, error))
        return false;
    if (two_taps || spec->input.type == SAMEPIX_F64 ||
        (type_is_unsigned(spec->input.type) && spec->mode == SAMEPIX_LANCZOS4))
        return true;
    if (!add_tail_after(chain, (int32_t)row_samples(chain->output),
                        bytes                             ? BYTE_LANES
                        : spec->input.type == SAMEPIX_F32 ? FLOAT_LANES
                                                          : SHORT_LANES,
                        error))
        return false;
    chain_last(chain)->y.order = ORDER_DESCENDING;
    if (bytes)
        convert_to_real(&chain_last(chain)->y);
    return true;
}

static bool build(const samepix_spec *given, struct chain *chain, samepix_error *error) {
    samepix_spec spec = *given;
    if (keeps_size(&spec, chain))
        return true;
    if (mode_is_nearest(spec.mode))
        return add_2d_stage(chain, STAGE_PICK, &spec, opencv_picks, error);
    if (spec.mode == SAMEPIX_BILINEAR_EXACT && !type_is_integer(spec.input.type))
        spec.mode = SAMEPIX_BILINEAR;
    if (ipp_takes(&spec)) {
        if (!ipp_build(&spec, chain, error))
            return false;
        chain_add_cast(chain, spec.input.type);
        return true;
    }

    const int32_t step_x = whole_step(&spec, ALONG_X), step_y = whole_step(&spec, ALONG_Y);
    const bool linear =
        spec.mode == SAMEPIX_BILINEAR || (spec.mode == SAMEPIX_BILINEAR_EXACT && spec.input.channels != 2);
    if ((linear && step_x == 2 && step_y == 2) || (spec.mode == SAMEPIX_AREA && step_x && step_y))
        return add_block_means(&spec, chain, error);
    if (spec.mode == SAMEPIX_AREA && opencv_area_shrinks(&spec)) {
        const struct pass sum = {.rule = RULE_SUM, .unfused_group = NONE_FUSED, .from_zero = true};
        return add_real_passes(&spec, chain, &sum, opencv_area_weights, error);
    }
    if (spec.mode == SAMEPIX_BILINEAR_EXACT && spec.input.type != SAMEPIX_U8)
        return add_exact_passes(&spec, chain, error);
    if (spec.mode == SAMEPIX_BILINEAR_EXACT) {
        const struct pass down = {.rule = RULE_FIXED, .shift = 2 * OPENCV_EXACT_SHIFT};
        return add_integer_passes(&spec, chain, &down, opencv_exact_weights, error);
    }
    return add_portable(&spec, chain, error);
}

/* The letterbox of Ultralytics YOLO. OpenCV has no such function of its own. */
static samepix_window fit_inside(struct extent image, struct extent frame, bool padded) {
    double factor = fmin((double)frame.height / image.height, (double)frame.width / image.width);
    int32_t width = (int32_t)fmax(rint(image.width * factor), 1),
            height = (int32_t)fmax(rint(image.height * factor), 1);
    return (samepix_window){(frame.width - width) / 2, (frame.height - height) / 2, width, height};
}

static samepix_type working_type(const samepix_spec *spec, samepix_type type) {
    return type == SAMEPIX_U16 || type == SAMEPIX_I16 || type == SAMEPIX_F64 ||
                   (type == SAMEPIX_I8 && spec->mode == SAMEPIX_BILINEAR_EXACT)
               ? type
               : SAMEPIX_TYPE_DEFAULT;
}

static unsigned felt_quirks(const samepix_spec *spec) {
    const bool is_linear = spec->mode == SAMEPIX_BILINEAR || spec->mode == SAMEPIX_BILINEAR_EXACT;
    if (!is_linear || (spec->input.type == SAMEPIX_U8 && !spec->compute))
        return spec->mode == SAMEPIX_NEAREST_EXACT ? OPENCV_EARLY_PICKS | OPENCV_RUNNING_PICKS : 0;
    return OPENCV_IPP_2021 | (spec->width > 2 * spec->input.width ? OPENCV_IPP_UNFUSED_BORDERS : 0) |
           (spec->input.width == 2 * spec->width ? OPENCV_IPP_HALVES_BY_MEANS : 0);
}

static const struct variant variants[] = {
    {SAMEPIX_NEAREST, SAMEPIX_OFF, SAMEPIX_OFF, SAMEPIX_OFF},
    {SAMEPIX_NEAREST_EXACT, SAMEPIX_OFF, SAMEPIX_OFF, SAMEPIX_ON},
    {SAMEPIX_AREA, SAMEPIX_UNSET, SAMEPIX_OFF, SAMEPIX_UNSET},
    {SAMEPIX_BILINEAR, SAMEPIX_OFF, SAMEPIX_OFF, SAMEPIX_ON},
    {SAMEPIX_BILINEAR_EXACT, SAMEPIX_OFF, SAMEPIX_OFF, SAMEPIX_ON},
    {SAMEPIX_BICUBIC, SAMEPIX_OFF, SAMEPIX_OFF, SAMEPIX_ON},
    {SAMEPIX_LANCZOS4, SAMEPIX_OFF, SAMEPIX_OFF, SAMEPIX_ON},
    {0},
};

// clang-format off
static const struct release releases[] = {
    {SAMEPIX_RELEASE(4, 5, 5), OPENCV_IPP_2021 | OPENCV_EARLY_PICKS},
    {SAMEPIX_RELEASE(4, 6, 0), OPENCV_IPP_2021 | OPENCV_EARLY_PICKS},
    {SAMEPIX_RELEASE(4, 7, 0), OPENCV_IPP_2021 | OPENCV_EARLY_PICKS},
    {SAMEPIX_RELEASE(4, 8, 1), OPENCV_IPP_2021},
    {SAMEPIX_RELEASE(4, 9, 0), OPENCV_IPP_2021},
    {SAMEPIX_RELEASE(4, 10, 0), OPENCV_IPP_2021},
    {SAMEPIX_RELEASE(4, 11, 0), OPENCV_IPP_2021},
    {SAMEPIX_RELEASE(4, 12, 0)},
    {SAMEPIX_RELEASE(4, 13, 0)},
    {SAMEPIX_RELEASE(4, 14, 0), OPENCV_IPP_UNFUSED_BORDERS},
    {SAMEPIX_RELEASE(5, 0, 0), OPENCV_IPP_UNFUSED_BORDERS | OPENCV_RUNNING_PICKS},
    {SAMEPIX_RELEASE(5, 1, 0), OPENCV_IPP_UNFUSED_BORDERS | OPENCV_RUNNING_PICKS | OPENCV_IPP_HALVES_BY_MEANS},
    {0},
};
// clang-format on

static const struct quirk_text quirk_texts[] = {
    {OPENCV_EARLY_PICKS | OPENCV_RUNNING_PICKS, "which pixel nearest-exact takes at a tie"},
    {OPENCV_IPP_2021 | OPENCV_IPP_UNFUSED_BORDERS | OPENCV_IPP_HALVES_BY_MEANS,
     "how IPP's float32 bilinear rounds"},
    {0},
};

static enum orientation_reader orientation_reader(const samepix_spec *spec) {
    return READER_OPENCV;
}

static const struct python_call python = {
    "import cv2",
    "{no_ipp?cv2.ipp.setUseIPP(False)\n"
    "}pixels = np.atleast_3d(cv2.resize(pixels, {factors?None, fx=fx, fy=fy}{factors!size}, "
    "interpolation=cv2.INTER_{SHORT_MODE}))",
};

const struct dialect opencv_dialect = {
    .library = SAMEPIX_OPENCV,
    .names = {"opencv", "cv2"},
    .packages = {"opencv-python", "opencv-python-headless", "opencv-contrib-python",
                 "opencv-contrib-python-headless", "opencv", "py-opencv"},
    .title = "cv2.resize",
    .python = &python,
    .orientation_reader = orientation_reader,
    .version = "5.1.0",
    .releases = releases,
    .quirk_texts = quirk_texts,
    .own_options = TAKES_IPP,
    .default_mode = SAMEPIX_BILINEAR,
    .usual_lanczos = SAMEPIX_LANCZOS4,
    .variants = variants,
    .types = TYPE_BIT(SAMEPIX_U8) | TYPE_BIT(SAMEPIX_F32),
    .working_type = working_type,
    .length_rule = LENGTH_ROUNDED,
    .fit_rule = FIT_BY_FACTOR,
    .scaled_length = length_rounded,
    .fit_inside = fit_inside,
    .build = build,
    .felt_quirks = felt_quirks,
};
