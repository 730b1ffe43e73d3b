#include "engine/dialects/opencv_ipp.h"

/* Factors that are not the ratio of the two sizes make OpenCV call IPP's affine warp, not its resize. */
static bool warps(const samepix_spec *spec) {
    return fabs(opencv_zoom(spec, ALONG_X) - (double)spec->width / spec->input.width) > 1e-10 ||
           fabs(opencv_zoom(spec, ALONG_Y) - (double)spec->height / spec->input.height) > 1e-10;
}

/* The warp has other code for an image with a side of two pixels. */
static bool warps_thin(const samepix_spec *spec) {
    return warps(spec) && MIN(spec->input.width, spec->input.height) == 2;
}

bool ipp_takes(const samepix_spec *spec) {
    const samepix_shape image = spec->input;
    const bool cubic = spec->mode == SAMEPIX_BICUBIC;
    if (spec->ipp == SAMEPIX_OFF || !(cubic || (spec->mode == SAMEPIX_BILINEAR && image.type != SAMEPIX_U8)))
        return false;
    return (image.type != SAMEPIX_F64 || !cubic) && image.channels <= 4 && image.channels != 2 &&
           MIN(image.width, image.height) >= (cubic && !warps(spec) ? 4 : 2);
}

static double cubic(double d) {
    return d <= 1 ? (1.25 * d - 2.25) * d * d + 1 : ((-0.75 * d + 3.75) * d - 6) * d + 3;
}

/* The warp moves its two taps inside the image, except at the far edges of a thin one. */
static void set_linear(struct axis *axis, int32_t output, int32_t base, double t, bool is_warp,
                       bool is_thin) {
    const int32_t last = axis->inputs - 1;
    if (is_warp && (base < 0 || (base >= last && !is_thin))) {
        t = base < 0 ? 0 : 1;
        base = base < 0 ? 0 : last - 1;
    }
    axis_set(axis, output, base, 2, (const double[]){1 - t, t});
}

static bool weights(struct axis *axis, const samepix_spec *spec, enum direction direction,
                    samepix_error *error) {
    const bool is_warp = warps(spec), is_thin = warps_thin(spec), is_double = spec->input.type == SAMEPIX_F64;
    const bool fuses =
        !is_warp && spec->mode != SAMEPIX_BICUBIC && (is_double || has_quirk(spec, OPENCV_IPP_2021));
    const int32_t inputs = direction == ALONG_X ? spec->input.width : spec->input.height;
    const double step = is_warp ? opencv_step(spec, direction) : (double)inputs / axis->outputs;
    if (!axis_allocate(axis, 4, opencv_real_type(spec), error))
        return false;
    for (int32_t output = 0; output < axis->outputs; output++) {
        const double position = fuses ? fma(output + 0.5, step, -0.5) : (output + 0.5) * step - 0.5,
                     base = floor(position);
        const float t = (float)(position - base);
        const double before = is_warp ? 1.0 + t : 1.0F + t;
        if (spec->mode == SAMEPIX_BICUBIC)
            axis_set(
                axis, output, (int32_t)base - 1, 4,
                (const double[]){cubic(before), cubic(before - 1), cubic(2 - before), cubic(3 - before)});
        else
            set_linear(axis, output, (int32_t)base, is_double ? position - base : t, is_warp, is_thin);
    }
    return true;
}

static bool add_lerp(const samepix_spec *spec, enum direction direction, struct chain *chain,
                     samepix_error *error) {
    if (!add_filter_pass(chain, direction, spec, &(struct pass){.rule = RULE_LERP}, opencv_real_type(spec),
                         weights, error))
        return false;
    chain_last(chain)->patch_rule = RULE_LERP;
    return true;
}

/* The outputs [*start, *end) lie between two inputs. IPP has other loops for the borders beside them. */
static void find_inner(const struct axis *axis, int32_t *start, int32_t *end) {
    for (*start = 0; *start < axis->outputs && axis->first[*start] < 0;)
        (*start)++;
    for (*end = axis->outputs; *end > *start && axis->first[*end - 1] >= axis->inputs - 1;)
        (*end)--;
}

/* Adds a copy of the first row above the image, and of the last below it. */
static bool add_border_rows(struct chain *chain, samepix_error *error) {
    struct stage *stage = chain_add_2d(chain, STAGE_PICK, chain->output.width, chain->output.height + 2);
    if (!axis_allocate(&stage->x.axis, 1, SAMEPIX_TYPE_DEFAULT, error) ||
        !axis_allocate(&stage->y.axis, 1, SAMEPIX_TYPE_DEFAULT, error))
        return false;
    set_running_picks(&stage->x.axis, 0, 1);
    for (int32_t row = 0; row < stage->out.height; row++)
        axis_pick(&stage->y.axis, row, row - 1);
    return true;
}

static void read_border_rows(struct axis *axis) {
    for (int32_t output = 0; output < axis->outputs; output++) {
        const int32_t first = axis->first[output];
        axis->first[output] = first < 0 ? -1 : first >= axis->inputs - 3 ? axis->inputs - 1 : first + 1;
    }
}

/* The inner samples of a row go four at a time, and the rest are not fused. With one channel that holds for
 * the horizontal step too, except in the top and bottom borders, which therefore read rows of their own. */
static bool add_old_linear(const samepix_spec *spec, struct chain *chain, samepix_error *error) {
    const int32_t channels = spec->input.channels;
    const bool copies_rows = channels == 1 && spec->height >= spec->input.height;
    if ((copies_rows && !add_border_rows(chain, error)) || !add_lerp(spec, ALONG_X, chain, error))
        return false;
    int32_t start, end;
    find_inner(&chain_last(chain)->x.axis, &start, &end);
    const int32_t left_over = (end - start) * channels % 4, columns = DIVIDE_UP(left_over, channels);
    if (channels == 1)
        add_patch(chain, (samepix_window){end - columns, copies_rows, columns, spec->input.height}, 0, 1);
    if (!add_lerp(spec, ALONG_Y, chain, error))
        return false;
    if (copies_rows)
        read_border_rows(&chain_last(chain)->y.axis);
    add_patch(chain, (samepix_window){end - columns, 0, columns, spec->height}, MAX(channels - left_over, 0),
              channels);
    return true;
}

/* The left and right borders go two columns at a time, with some channels unfused in the vertical step. */
static bool add_linear(const samepix_spec *spec, struct chain *chain, samepix_error *error) {
    int32_t start, end;
    if (!add_lerp(spec, ALONG_X, chain, error))
        return false;
    find_inner(&chain_last(chain)->x.axis, &start, &end);
    if (!add_lerp(spec, ALONG_Y, chain, error))
        return false;
    if (!warps(spec) && has_quirk(spec, OPENCV_IPP_UNFUSED_BORDERS)) {
        const int32_t unfused = spec->input.channels / 2 * 2;
        add_patch(chain, (samepix_window){0, 0, start / 2 * 2, spec->height}, 0, unfused);
        add_patch(chain, (samepix_window){end, 0, (spec->width - end) / 2 * 2, spec->height}, 0, unfused);
        if (unfused && MAX(start, spec->width - end) >= 2)
            chain->caveat =
                "from 4.14, the last bit of OpenCV's float bilinear in the border columns depends on "
                "the CPU; these are its pixels with AVX2, or with OPENCV_IPP=avx2";
    }
    return true;
}

static bool pairs(struct axis *axis, const samepix_spec *spec, enum direction direction,
                  samepix_error *error) {
    if (!axis_allocate(axis, 2, SAMEPIX_TYPE_DEFAULT, error))
        return false;
    axis_set_blocks(axis, 0, axis->inputs, 2);
    return true;
}

/* The last columns of a row are summed in reading order. */
static bool add_halving(const samepix_spec *spec, struct chain *chain, samepix_error *error) {
    const int32_t channels = spec->input.channels,
                  left_over = channels == 1 ? spec->width % 4 : channels == 3;
    if (!add_2d_stage(chain, STAGE_BLOCK, spec, pairs, error))
        return false;
    struct stage *stage = chain_last(chain);
    stage->y = (struct pass){stage->y.axis, RULE_BLOCK_SQUARE, .block_width = 2, .block_height = 2,
                             .accumulator = SAMEPIX_F32};
    stage->patch_rule = RULE_BLOCK_QUADS;
    add_patch(chain, (samepix_window){spec->width - left_over, 0, left_over, spec->height}, 0, channels);
    return true;
}

bool ipp_build(const samepix_spec *spec, struct chain *chain, samepix_error *error) {
    chain_add_cast(chain, opencv_real_type(spec));
    if (spec->mode == SAMEPIX_BICUBIC)
        return add_filter_pass(chain, ALONG_X, spec, &(struct pass){.rule = RULE_SUM}, SAMEPIX_F32, weights,
                               error) &&
               add_filter_pass(chain, ALONG_Y, spec, &(struct pass){.rule = RULE_PAIRS}, SAMEPIX_F32, weights,
                               error);
    if (warps_thin(spec))
        return add_lerp(spec, ALONG_Y, chain, error) && add_lerp(spec, ALONG_X, chain, error);
    if (spec->input.type != SAMEPIX_F32)
        return add_lerp(spec, ALONG_X, chain, error) && add_lerp(spec, ALONG_Y, chain, error);
    if (!warps(spec) && has_quirk(spec, OPENCV_IPP_2021))
        return add_old_linear(spec, chain, error);
    if (!warps(spec) && has_quirk(spec, OPENCV_IPP_HALVES_BY_MEANS) && spec->input.width == 2 * spec->width &&
        spec->input.height == 2 * spec->height)
        return add_halving(spec, chain, error);
    return add_linear(spec, chain, error);
}
