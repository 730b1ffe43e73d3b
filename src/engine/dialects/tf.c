/* tf.image.resize: the ScaleAndTranslate op, or one of the raw ops with half-pixel centres. */
#include "engine/dialects/tf.h"

#include "engine/dialects/libm.h"

static float radius_of(samepix_mode mode) {
    switch (mode) {
    case SAMEPIX_BILINEAR: return 1;
    case SAMEPIX_GAUSSIAN: return 1.5F;
    case SAMEPIX_LANCZOS3: return 3;
    case SAMEPIX_LANCZOS5: return 5;
    default: return 2;
    }
}

static float filter_value(samepix_mode mode, float radius, float d) {
    const float pi = (float)M_PI;
    if (mode == SAMEPIX_LANCZOS3 || mode == SAMEPIX_LANCZOS5)
        return d > radius  ? 0
               : d <= 1e-3 ? 1
                           : radius * libm_sinf(pi * d) * libm_sinf(pi * d / radius) / (pi * pi * d * d);
    if (d >= radius)
        return 0;
    switch (mode) {
    case SAMEPIX_BILINEAR: return 1 - d;
    case SAMEPIX_GAUSSIAN: return (float)libm_exp(-2.0 * (double)(d * d));
    case SAMEPIX_BICUBIC: return d < 1 ? (1.5F * d - 2.5F) * d * d + 1 : ((-0.5F * d + 2.5F) * d - 4) * d + 2;
    default:
        return d < 1 ? (7.0F / 6 * d - 2) * d * d + 8.0F / 9
                     : ((-7.0F / 18 * d + 2) * d - 10.0F / 3) * d + 16.0F / 9;
    }
}

static bool span_table(struct axis *axis, const samepix_spec *spec, enum direction direction,
                       samepix_error *error) {
    const float step = 1 / ((float)axis->outputs / (float)axis->inputs), radius = radius_of(spec->mode);
    const float stretch = spec->antialias == SAMEPIX_ON ? MAX(step, 1) : 1, squeeze = 1 / stretch;
    const int32_t span = (int32_t)MIN(2 * (int64_t)ceilf(radius * stretch) + 1, axis->inputs);
    if (!axis_allocate(axis, span, SAMEPIX_F32, error))
        return false;
    for (int32_t output = 0; output < axis->outputs; output++) {
        const float centre = ((float)output + 0.5F) * step;
        const int32_t first = CLAMP((int32_t)ceilf(centre - radius * stretch - 0.5F), 0, axis->inputs - 1);
        const int32_t last =
            CLAMP((int32_t)floorf(centre + radius * stretch - 0.5F), first, axis->inputs - 1);
        const int32_t count = MIN(last - first + 1, span);
        float *weights = AXIS_WEIGHTS(float, axis, output), total = 0;
        for (int32_t tap = 0; tap < count; tap++)
            total += weights[tap] =
                filter_value(spec->mode, radius, fabsf(((float)(first + tap) + 0.5F - centre) * squeeze));
        for (int32_t tap = 0; tap < count && total != 0; tap++)
            weights[tap] *= 1 / total;
        axis->first[output] = first;
        /* TensorFlow pads every window to one length with zero weights, which only a NaN or infinity shows.
         */
        axis->count[output] = type_is_integer(spec->input.type) ? count : MIN(span, axis->inputs - first);
    }
    return true;
}

static bool build(const samepix_spec *spec, struct chain *chain, samepix_error *error) {
    static const struct pass sum = {.rule = RULE_SUM, .unfused_group = NONE_FUSED, .from_zero = true};
    bool has_raw_op = spec->mode == SAMEPIX_BILINEAR || spec->mode == SAMEPIX_BICUBIC;
    if (spec->antialias == SAMEPIX_UNSET || (has_raw_op && spec->antialias == SAMEPIX_OFF))
        return tf1_dialect.build(spec, chain, error);
    chain_add_cast(chain, SAMEPIX_F32);
    return add_filter_pass(chain, ALONG_Y, spec, &sum, SAMEPIX_F32, span_table, error) &&
           add_filter_pass(chain, ALONG_X, spec, &sum, SAMEPIX_F32, span_table, error);
}

#define WITH_AND_WITHOUT_ANTIALIAS(mode)                                                                     \
    {mode, SAMEPIX_OFF, SAMEPIX_OFF, SAMEPIX_ON}, {                                                          \
        mode, SAMEPIX_ON, SAMEPIX_OFF, SAMEPIX_ON                                                            \
    }

static const struct variant variants[] = {
    {SAMEPIX_NEAREST, SAMEPIX_UNSET, SAMEPIX_OFF, SAMEPIX_ON},
    {SAMEPIX_AREA, SAMEPIX_UNSET, SAMEPIX_OFF, SAMEPIX_ON},
    WITH_AND_WITHOUT_ANTIALIAS(SAMEPIX_BILINEAR),
    WITH_AND_WITHOUT_ANTIALIAS(SAMEPIX_BICUBIC),
    WITH_AND_WITHOUT_ANTIALIAS(SAMEPIX_LANCZOS3),
    WITH_AND_WITHOUT_ANTIALIAS(SAMEPIX_LANCZOS5),
    WITH_AND_WITHOUT_ANTIALIAS(SAMEPIX_GAUSSIAN),
    WITH_AND_WITHOUT_ANTIALIAS(SAMEPIX_MITCHELLCUBIC),
    {0},
};

static const struct python_call python = {
    "import tensorflow as tf",
    "pixels = tf.image.resize(pixels, size[::-1], \"{full_mode}\", "
    "antialias={antialias?True}{antialias!False}).numpy()",
};

const struct dialect tf_dialect = {
    .library = SAMEPIX_TF,
    .names = {"tf", "tensorflow", "keras"},
    .packages = TF_PACKAGES,
    .title = "tf.image.resize",
    .python = &python,
    .version = "2.22.1",
    .releases = tf_releases,
    .default_mode = SAMEPIX_BILINEAR,
    .usual_lanczos = SAMEPIX_LANCZOS3,
    .variants = variants,
    .types = TYPE_BIT(SAMEPIX_U8) | TYPE_BIT(SAMEPIX_F32),
    .length_rule = LENGTH_ROUNDED,
    .fit_rule = FIT_BY_SINGLE_FACTOR_FLOORING_PADS,
    .scaled_length = length_rounded,
    .fit_inside = tf_fit_inside,
    .build = build,
};
