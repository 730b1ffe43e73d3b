/* MATLAB's imresize, with today's mirrored borders and with the repeated ones of the super-resolution sets.
 */
#include "engine/chain/border.h"
#include "engine/dialects/dialect.h"

static double scale_of(const samepix_spec *spec, enum direction direction, int32_t inputs) {
    return spec_factor(spec, direction) > 0 ? spec_factor(spec, direction)
                                            : (double)spec_length(spec, direction) / inputs;
}

/* Positions count from 1, as there. */
static double centre_of(int32_t output, double scale) {
    return (output + 1) / scale + 0.5 * (1 - 1 / scale);
}

static double cubic(double distance) {
    const double d = fabs(distance), square = d * d, cube = square * d;
    return d <= 1 ? 1.5 * cube - 2.5 * square + 1 : d <= 2 ? -0.5 * cube + 2.5 * square - 4 * d + 2 : 0;
}

/* A table repeats the edge by itself. The weight of a mirrored tap is added to that of the pixel it shows. */
static int32_t tap_index(const samepix_spec *spec, int32_t position, int32_t inputs) {
    return spec->library == SAMEPIX_MATLAB ? border_index(BORDER_MIRROR, position - 1, inputs) : position - 1;
}

static bool cubic_table(struct axis *axis, const samepix_spec *spec, enum direction direction,
                        samepix_error *error) {
    const double scale = scale_of(spec, direction, axis->inputs);
    /* A factor may be so small that the kernel would be far wider than any image. */
    if (scale * axis->inputs < 0.125)
        return fail(error, SAMEPIX_BAD_INPUT, "the factor is too small for an image of this size");
    const double squeeze = spec->antialias == SAMEPIX_ON ? MIN(scale, 1) : 1, width = 4 / squeeze;
    if (!axis_allocate(axis, (int64_t)ceil(width) + 1, SAMEPIX_F64, error))
        return false;
    for (int32_t output = 0; output < axis->outputs; output++) {
        const double centre = centre_of(output, scale);
        const int32_t start = (int32_t)floor(centre - width / 2) + 1, end = (int32_t)ceil(centre + width / 2);
        int32_t first = INT32_MAX, last = INT32_MIN;
        double *weights = AXIS_WEIGHTS(double, axis, output), total = 0;
        for (int32_t position = start; position < end; position++) {
            total += squeeze * cubic(squeeze * (centre - position));
            first = MIN(first, tap_index(spec, position, axis->inputs));
            last = MAX(last, tap_index(spec, position, axis->inputs));
        }
        for (int32_t position = start; position < end; position++)
            weights[tap_index(spec, position, axis->inputs) - first] +=
                squeeze * cubic(squeeze * (centre - position)) / total;
        axis->first[output] = first;
        axis->count[output] = last - first + 1;
    }
    return true;
}

static bool nearest_table(struct axis *axis, const samepix_spec *spec, enum direction direction,
                          samepix_error *error) {
    if (!axis_allocate(axis, 1, SAMEPIX_TYPE_DEFAULT, error))
        return false;
    for (int32_t output = 0; output < axis->outputs; output++)
        axis_pick(axis, output,
                  (int64_t)floor(centre_of(output, scale_of(spec, direction, axis->inputs)) + 0.5) - 1);
    return true;
}

/* Each pass sums in binary64, and goes back to the image's type. */
static bool add_pass(const samepix_spec *spec, enum direction direction, struct chain *chain,
                     samepix_error *error) {
    static const struct pass sum = {.rule = RULE_SUM, .unfused_group = NONE_FUSED, .from_zero = true};
    chain_add_cast(chain, SAMEPIX_F64);
    if (!add_filter_pass(chain, direction, spec, &sum, SAMEPIX_F64, cubic_table, error))
        return false;
    chain_add_cast(chain, spec->input.type);
    if (type_is_integer(spec->input.type))
        chain_last(chain)->rounding = ROUND_HALF_AWAY;
    return true;
}

static bool build(const samepix_spec *spec, struct chain *chain, samepix_error *error) {
    if (spec->mode == SAMEPIX_NEAREST)
        return add_2d_stage(chain, STAGE_PICK, spec, nearest_table, error);
    const bool is_across_first =
        scale_of(spec, ALONG_X, spec->input.width) < scale_of(spec, ALONG_Y, spec->input.height);
    return add_pass(spec, is_across_first ? ALONG_X : ALONG_Y, chain, error) &&
           add_pass(spec, is_across_first ? ALONG_Y : ALONG_X, chain, error);
}

static double length_raised(int32_t length, double factor) {
    return ceil(length * factor);
}

static const struct variant variants[] = {
    {SAMEPIX_NEAREST, SAMEPIX_OFF, SAMEPIX_OFF, SAMEPIX_ON},
    {SAMEPIX_BICUBIC, SAMEPIX_ON, SAMEPIX_OFF, SAMEPIX_ON},
    {SAMEPIX_BICUBIC, SAMEPIX_OFF, SAMEPIX_OFF, SAMEPIX_ON},
    {0},
};

// clang-format off
#define COMMON_FIELDS \
    .title = "imresize", .default_mode = SAMEPIX_BICUBIC, .usual_lanczos = SAMEPIX_LANCZOS3, .variants = variants, \
    .types = TYPE_BIT(SAMEPIX_U8) | TYPE_BIT(SAMEPIX_U16) | TYPE_BIT(SAMEPIX_F32) | TYPE_BIT(SAMEPIX_F64), \
    .length_rule = LENGTH_RAISED, .scaled_length = length_raised, .fit_inside = fit_like_imageops, .build = build

/* 8.6 is R2015b, the first that is known to mirror. So 8.5 is the last that the other can be. */
const struct dialect
    matlab_dialect = {SAMEPIX_MATLAB, {"matlab"}, .version = "8.6.0",
                      .releases = (const struct release[]){{SAMEPIX_RELEASE(8, 6, 0)}, {0}}, COMMON_FIELDS},
    matlab_legacy_dialect = {SAMEPIX_MATLAB_LEGACY, {"matlab-legacy"}, .version = "8.5.0",
                             .releases = (const struct release[]){{SAMEPIX_RELEASE(8, 5, 0)}, {0}}, COMMON_FIELDS};
// clang-format on
