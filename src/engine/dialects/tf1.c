/* TensorFlow's raw resize ops. The PyPI build fuses nothing, and all its arithmetic is binary32. */
#include "engine/dialects/tf.h"

enum { CUBIC_PHASES = 1024 };

static float step_of(int32_t inputs, int32_t outputs, const samepix_spec *spec) {
    if (spec->align_corners == SAMEPIX_ON && inputs > 1 && outputs > 1)
        return (float)(inputs - 1) / (float)(outputs - 1);
    return (float)inputs / (float)outputs;
}

static float position_of(int32_t output, float step, const samepix_spec *spec) {
    return spec->half_pixel_centers == SAMEPIX_ON ? ((float)output + 0.5F) * step - 0.5F
                                                  : (float)output * step;
}

static bool picks(struct axis *axis, const samepix_spec *spec, enum direction direction,
                  samepix_error *error) {
    const float step = step_of(axis->inputs, axis->outputs, spec);
    if (!axis_allocate(axis, 1, SAMEPIX_TYPE_DEFAULT, error))
        return false;
    for (int32_t output = 0; output < axis->outputs; output++) {
        float position = ((float)output + (spec->half_pixel_centers == SAMEPIX_ON ? 0.5F : 0)) * step;
        axis_pick(axis, output, (int64_t)(spec->align_corners == SAMEPIX_ON ? roundf(position) : position));
    }
    return true;
}

static bool linear_table(struct axis *axis, const samepix_spec *spec, enum direction direction,
                         samepix_error *error) {
    const float step = step_of(axis->inputs, axis->outputs, spec);
    if (!axis_allocate(axis, 2, SAMEPIX_F32, error))
        return false;
    for (int32_t output = 0; output < axis->outputs; output++) {
        float position = position_of(output, step, spec), base = floorf(position), t = position - base;
        /* On a pixel, both taps are that pixel, so that a NaN beside it stays out. */
        axis_set(axis, output, (int32_t)base, t == 0 ? 1 : 2, (const double[]){1 - t, t});
    }
    return true;
}

static double cubic(double coefficient, double d) {
    if (d <= 1)
        return (float)(((coefficient + 2) * d - (coefficient + 3)) * d * d + 1);
    return (float)(((coefficient * d - 5 * coefficient) * d + 8 * coefficient) * d - 4 * coefficient);
}

static bool cubic_table(struct axis *axis, const samepix_spec *spec, enum direction direction,
                        samepix_error *error) {
    const float step = step_of(axis->inputs, axis->outputs, spec);
    const bool half_pixel = spec->half_pixel_centers == SAMEPIX_ON;
    if (!axis_allocate(axis, 4, SAMEPIX_F32, error))
        return false;
    for (int32_t output = 0; output < axis->outputs; output++) {
        const float position = position_of(output, step, spec), base = floorf(position);
        const double phase = (double)rintf((position - base) * CUBIC_PHASES) / CUBIC_PHASES;
        const int32_t first = (int32_t)base - 1;
        float *weights = AXIS_WEIGHTS(float, axis, output), total = 0;
        for (int32_t tap = 0; tap < 4; tap++) {
            bool dropped = half_pixel && (first + tap < 0 || first + tap >= axis->inputs);
            total += weights[tap] =
                dropped ? 0 : (float)cubic(half_pixel ? -0.5 : -0.75, fabs(tap - 1 - phase));
        }
        for (int32_t tap = 0; tap < 4 && half_pixel && total != 0; tap++)
            weights[tap] *= 1 / total;
        axis->first[output] = first;
        axis->count[output] = 4;
    }
    return true;
}

static bool area_table(struct axis *axis, const samepix_spec *spec, enum direction direction,
                       samepix_error *error) {
    const float step = step_of(axis->inputs, axis->outputs, spec);
    if (!axis_allocate(axis, (int64_t)step + 4, SAMEPIX_F32, error))
        return false;
    for (int32_t output = 0; output < axis->outputs; output++) {
        const float start = (float)output * step, end = (float)(output + 1) * step;
        axis->first[output] = (int32_t)start;
        axis->count[output] = MAX((int32_t)ceilf(end) - (int32_t)start, 1);
        for (int32_t tap = 0; tap < axis->count[output]; tap++) {
            float left = (float)(axis->first[output] + tap), right = left + 1;
            AXIS_WEIGHTS(float, axis, output)
            [tap] = left < start ? (right > end ? step : right - start) : (right > end ? end - left : 1);
        }
    }
    return true;
}

static bool build(const samepix_spec *spec, struct chain *chain, samepix_error *error) {
    if (spec->mode == SAMEPIX_NEAREST)
        return add_2d_stage(chain, STAGE_PICK, spec, picks, error);
    chain_add_cast(chain, SAMEPIX_F32);
    struct pass pass = {.rule = RULE_SUM, .unfused_group = NONE_FUSED};
    if (spec->mode == SAMEPIX_BICUBIC)
        return add_filter_pass(chain, ALONG_Y, spec, &pass, SAMEPIX_F32, cubic_table, error) &&
               add_filter_pass(chain, ALONG_X, spec, &pass, SAMEPIX_F32, cubic_table, error);
    if (spec->mode == SAMEPIX_BILINEAR) {
        pass.rule = RULE_LERP;
        return keeps_size(spec, chain) ||
               (add_filter_pass(chain, ALONG_X, spec, &pass, SAMEPIX_F32, linear_table, error) &&
                add_filter_pass(chain, ALONG_Y, spec, &pass, SAMEPIX_F32, linear_table, error));
    }
    pass.from_zero = true;
    if (!add_filter_pass(chain, ALONG_X, spec, &pass, SAMEPIX_F32, area_table, error))
        return false;
    pass.factor =
        1 / (step_of(spec->input.height, spec->height, spec) * step_of(spec->input.width, spec->width, spec));
    return add_filter_pass(chain, ALONG_Y, spec, &pass, SAMEPIX_F32, area_table, error);
}

/* preserve_aspect_ratio, and resize_with_pad. Where TensorFlow would refuse a side of 0, it is 1. */
samepix_window tf_fit_inside(struct extent image, struct extent frame, bool padded) {
    const float width = (float)image.width, height = (float)image.height;
    const float frame_width = (float)frame.width, frame_height = (float)frame.height;
    if (!padded) {
        float factor = fminf(frame_height / height, frame_width / width);
        return (samepix_window){0, 0, (int32_t)fmaxf(rintf(factor * width), 1),
                                (int32_t)fmaxf(rintf(factor * height), 1)};
    }
    const float ratio = fmaxf(width / frame_width, height / frame_height);
    return (samepix_window){(int32_t)fmaxf((frame_width - width / ratio) / 2, 0),
                            (int32_t)fmaxf((frame_height - height / ratio) / 2, 0),
                            (int32_t)fmaxf(width / ratio, 1), (int32_t)fmaxf(height / ratio, 1)};
}

// clang-format off
const struct release tf_releases[] = {
    {SAMEPIX_RELEASE(2, 12, 1)},
    {SAMEPIX_RELEASE(2, 13, 1)},
    {SAMEPIX_RELEASE(2, 14, 1)},
    {SAMEPIX_RELEASE(2, 15, 1)},
    {SAMEPIX_RELEASE(2, 16, 2)},
    {SAMEPIX_RELEASE(2, 17, 1)},
    {SAMEPIX_RELEASE(2, 18, 1)},
    {SAMEPIX_RELEASE(2, 19, 1)},
    {SAMEPIX_RELEASE(2, 20, 0)},
    {SAMEPIX_RELEASE(2, 21, 0)},
    {SAMEPIX_RELEASE(2, 22, 1)},
    {0},
};
// clang-format on

static const struct variant variants[] = {
    {SAMEPIX_NEAREST, SAMEPIX_OFF, SAMEPIX_OFF, SAMEPIX_OFF},
    {SAMEPIX_NEAREST, SAMEPIX_OFF, SAMEPIX_ON, SAMEPIX_OFF},
    {SAMEPIX_NEAREST, SAMEPIX_OFF, SAMEPIX_OFF, SAMEPIX_ON},
    {SAMEPIX_AREA, SAMEPIX_UNSET, SAMEPIX_OFF, SAMEPIX_UNSET},
    {SAMEPIX_AREA, SAMEPIX_UNSET, SAMEPIX_ON, SAMEPIX_OFF},
    {SAMEPIX_BILINEAR, SAMEPIX_OFF, SAMEPIX_OFF, SAMEPIX_OFF},
    {SAMEPIX_BILINEAR, SAMEPIX_OFF, SAMEPIX_ON, SAMEPIX_OFF},
    {SAMEPIX_BILINEAR, SAMEPIX_OFF, SAMEPIX_OFF, SAMEPIX_ON},
    {SAMEPIX_BICUBIC, SAMEPIX_OFF, SAMEPIX_OFF, SAMEPIX_OFF},
    {SAMEPIX_BICUBIC, SAMEPIX_OFF, SAMEPIX_ON, SAMEPIX_OFF},
    {SAMEPIX_BICUBIC, SAMEPIX_OFF, SAMEPIX_OFF, SAMEPIX_ON},
    {0},
};

static const struct python_call python = {
    "import tensorflow as tf",
    "batch = tf.raw_ops.Resize{Mode}{nearest?Neighbor}(images=pixels[None], size=size[::-1]{align_corners?, "
    "align_corners=True}{half_pixel?, half_pixel_centers=True})\n"
    "pixels = batch[0].numpy()",
};

const struct dialect tf1_dialect = {
    .library = SAMEPIX_TF1,
    .names = {"tf1"},
    .packages = TF_PACKAGES,
    .title = "tf.raw_ops.Resize*",
    .python = &python,
    .version = "2.22.1",
    .releases = tf_releases,
    .aligns_nearest = true,
    .default_mode = SAMEPIX_BILINEAR,
    .variants = variants,
    .types = TYPE_BIT(SAMEPIX_U8) | TYPE_BIT(SAMEPIX_F32),
    .length_rule = LENGTH_ROUNDED,
    .fit_rule = FIT_BY_SINGLE_FACTOR_FLOORING_PADS,
    .scaled_length = length_rounded,
    .fit_inside = tf_fit_inside,
    .build = build,
};
