#include "engine/dialects/torch_tables.h"

#include "engine/dialects/opencv_tables.h"
#include "engine/dialects/pillow_filters.h"
#include "engine/dialects/pillow_tables.h"

/* torch builds tables in the tensor's own type. A binary64 operation on binary32 values, rounded again, gives
 * the binary32 result, so one body serves both. Only the fused operation needs its own call. */
ALWAYS_INLINE double narrow(bool single, double value) {
    return single ? (float)value : value;
}

ALWAYS_INLINE double fused(bool single, double a, double b, double c) {
    return single ? fmaf((float)a, (float)b, (float)c) : fma(a, b, c);
}

static double step_of(const struct axis *axis, const samepix_spec *spec, enum direction direction,
                      bool single) {
    if (spec->align_corners == SAMEPIX_ON)
        return axis->outputs > 1 ? narrow(single, (double)(axis->inputs - 1) / (axis->outputs - 1)) : 0;
    double factor = spec_factor(spec, direction);
    return narrow(single, factor != 0 ? 1 / factor : (double)axis->inputs / axis->outputs);
}

static int64_t nearest_input(const struct axis *axis, const samepix_spec *spec, double step, bool single,
                             int32_t output) {
    if (spec->mode == SAMEPIX_NEAREST_EXACT && torch_goes_by_pixel(spec))
        return (int64_t)(float)((output + 0.5) * step);
    if (spec->mode == SAMEPIX_NEAREST_EXACT)
        return (int64_t)(float)(fmax(fused(single, step, output + 0.5, -0.5), 0) + 0.5);
    if (torch_goes_by_pixel(spec) && (axis->outputs == axis->inputs || axis->outputs == 2 * axis->inputs))
        return output / (axis->outputs / axis->inputs);
    return (int64_t)(float)(output * step);
}

bool torch_picks(struct axis *axis, const samepix_spec *spec, enum direction direction,
                 samepix_error *error) {
    const bool single = spec->input.type != SAMEPIX_F64 || torch_goes_by_pixel(spec);
    const double step = step_of(axis, spec, direction, single);
    if (!axis_allocate(axis, 1, SAMEPIX_TYPE_DEFAULT, error))
        return false;
    for (int32_t output = 0; output < axis->outputs; output++)
        axis_pick(axis, output, nearest_input(axis, spec, step, single, output));
    return true;
}

bool torch_area_windows(struct axis *axis, const samepix_spec *spec, enum direction direction,
                        samepix_error *error) {
    const int64_t inputs = axis->inputs, outputs = axis->outputs;
    if (!axis_allocate(axis, inputs / outputs + 2, SAMEPIX_TYPE_DEFAULT, error))
        return false;
    for (int32_t output = 0; output < outputs; output++) {
        axis->first[output] = (int32_t)(output * inputs / outputs);
        axis->count[output] = (int32_t)DIVIDE_UP((output + 1) * inputs, outputs) - axis->first[output];
    }
    return true;
}

/* torch divides by 3.0, which makes the second factor binary64. */
static float single_lanczos(float a) {
    const float angle = a * (float)M_PI;
    const double third = a / 3.0 * M_PI;
    return a == 0 ? 1 : a < 3 ? (float)(libm_sinf(angle) / angle * (libm_sin(third) / third)) : 0;
}

ALWAYS_INLINE double filter_value(samepix_mode mode, double coefficient, bool single, double x) {
    const double a = fabs(x);
    if (mode == SAMEPIX_BILINEAR)
        return a < 1 ? narrow(single, 1 - a) : 0;
    if (mode == SAMEPIX_LANCZOS3)
        return single ? single_lanczos((float)a) : pillow_lanczos(x);
    if (a < 1)
        return fused(single, narrow(single, fused(single, coefficient + 2, a, -(coefficient + 3)) * a), a, 1);
    if (a < 2)
        return fused(single,
                     fused(single, fused(single, coefficient, a, -5 * coefficient), a, 8 * coefficient), a,
                     -4 * coefficient);
    return 0;
}

ALWAYS_INLINE bool antialias_weights(struct axis *axis, const samepix_spec *spec, double step, bool single,
                                     int32_t *shift, samepix_error *error) {
    const samepix_mode mode = spec->mode;
    const double radius = narrow(single, pillow_support(mode) * MAX(step, 1));
    const double squeeze = step >= 1 ? narrow(single, 1 / step) : 1;
    const int64_t max_taps = MIN(2 * (int64_t)ceil(radius) + 1, axis->inputs);
    if (!axis_allocate(axis, max_taps, single ? SAMEPIX_F32 : SAMEPIX_F64, error))
        return false;
    if (shift && estimate_short_weights(axis, &(struct filter_walk){mode, 0, step, spec->isa}, shift))
        return true;
    for (int32_t output = 0; output < axis->outputs; output++) {
        const double centre = narrow(single, step * (output + 0.5));
        const int64_t low = MAX((int64_t)(narrow(single, centre - radius) + 0.5), 0);
        const int64_t high = MIN((int64_t)(narrow(single, centre + radius) + 0.5), axis->inputs);
        const int32_t first = (int32_t)MIN(low, axis->inputs - 1),
                      count = (int32_t)CLAMP(high - low, 0, max_taps);
        float *singles = AXIS_WEIGHTS(float, axis, output);
        double *doubles = AXIS_WEIGHTS(double, axis, output), total = 0;
        for (int32_t tap = 0; tap < count; tap++) {
            double x = narrow(single, (narrow(single, first + tap - centre) + 0.5) * squeeze);
            double weight = filter_value(mode, -0.5, single, x);
            total = narrow(single, total + weight);
            if (single)
                singles[tap] = (float)weight;
            else
                doubles[tap] = weight;
        }
        for (int32_t tap = 0; tap < count && total != 0; tap++) {
            if (single)
                singles[tap] /= (float)total;
            else
                doubles[tap] /= total;
        }
        axis->first[output] = first;
        axis->count[output] = MAX(count, 1);
    }
    return true;
}

/* Which steps of a cubic weight without antialias are fused. */
enum fusing { FUSE_NONE, FUSE_INNER, FUSE_ALL };

ALWAYS_INLINE double multiply_add(bool single, bool fuses, double a, double b, double c) {
    return fuses ? fused(single, a, b, c) : narrow(single, narrow(single, a * b) + c);
}

static double near_cubic(bool single, enum fusing fusing, double a) {
    const double inner = multiply_add(single, fusing >= FUSE_INNER, 1.25, a, -2.25);
    return multiply_add(single, fusing == FUSE_ALL, narrow(single, inner * a), a, 1);
}

static double far_cubic(bool single, enum fusing fusing, double a) {
    const double inner = multiply_add(single, fusing >= FUSE_INNER, -0.75, a, 3.75);
    return multiply_add(single, fusing == FUSE_ALL, multiply_add(single, fusing >= FUSE_INNER, inner, a, -6),
                        a, 3);
}

static void drop_outside_taps(struct axis *axis, int32_t output) {
    double *weights = AXIS_WEIGHTS(double, axis, output), total = 0;
    for (int32_t tap = 0, input = axis->first[output]; tap < axis->count[output]; tap++, input++)
        total += weights[tap] = input < 0 || input >= axis->inputs ? 0 : weights[tap];
    for (int32_t tap = 0; tap < axis->count[output] && total != 0; tap++)
        weights[tap] /= total;
}

static void set_plain_taps(struct axis *axis, const samepix_spec *spec, unsigned quirks, double step,
                           int32_t output) {
    const bool linear = spec->mode == SAMEPIX_BILINEAR, single = spec->input.type == SAMEPIX_F32;
    const bool is_plain =
        linear && single && (quirks & TORCH_PLAIN_COORDINATE) && !torch_takes_four_taps(spec);
    double x = spec->align_corners == SAMEPIX_ON ? narrow(single, step * output)
                                                 : multiply_add(single, !is_plain, step, output + 0.5, -0.5);
    x = linear ? MAX(x, 0) : x;
    const int32_t base = (int32_t)fmin(floorf((float)x), axis->inputs - 1), taps = linear ? 2 : 4;
    const double t = CLAMP(narrow(single, x - base), 0, 1), rest = narrow(single, 1 - t);
    double weights[4] = {rest, t};
    if (spec->input.type == SAMEPIX_U8) {
        for (int32_t tap = 0; tap < taps; tap++)
            weights[tap] = filter_value(spec->mode, -0.75, false, (linear ? tap : tap - 1) - t);
    } else if (!linear) {
        const enum fusing fusing = quirks & (single ? TORCH_FUSED_SINGLE_CUBIC : TORCH_FUSED_DOUBLE_CUBIC)
                                       ? FUSE_ALL
                                   : single && (quirks & TORCH_PLAIN_SINGLE_CUBIC) ? FUSE_NONE
                                                                                   : FUSE_INNER;
        weights[0] = far_cubic(single, fusing, narrow(single, t + 1));
        weights[1] = near_cubic(single, fusing, t);
        weights[2] = near_cubic(single, fusing, rest);
        weights[3] = far_cubic(single, fusing, narrow(single, rest + 1));
    }
    axis_set(axis, output, linear ? base : base - 1, taps, weights);
    if (spec->input.type == SAMEPIX_U8 && !linear && (quirks & TORCH_DROPS_OUTSIDE_TAPS))
        drop_outside_taps(axis, output);
}

static bool enlarging_area_weights(struct axis *axis, const samepix_spec *spec, enum direction direction,
                                   samepix_error *error) {
    const double zoom = opencv_zoom(spec, direction), step = 1 / zoom;
    if (!axis_allocate(axis, 2, SAMEPIX_F32, error))
        return false;
    for (int32_t output = 0; output < axis->outputs; output++) {
        const int32_t base = (int32_t)(output * step);
        const float overlap = (float)fma(-(base + 1), zoom, output + 1),
                    t = overlap <= 0 ? 0 : overlap - floorf(overlap);
        if (base >= axis->inputs - 1)
            axis_set(axis, output, axis->inputs - 1, 1, (const double[]){1});
        else
            axis_set(axis, output, base, 2, (const double[]){1 - t, t});
    }
    return true;
}

/* OpenCV's binary32 weights, whatever the type of the sums. */
static bool inter_area_weights(struct axis *axis, const samepix_spec *spec, enum direction direction,
                               samepix_error *error) {
    struct axis singles = *axis;
    axis_builder *build = opencv_area_shrinks(spec) ? opencv_area_weights : enlarging_area_weights;
    const bool done = build(&singles, spec, direction, error) &&
                      axis_allocate(axis, singles.stride,
                                    spec->input.type == SAMEPIX_F32 ? SAMEPIX_F32 : SAMEPIX_F64, error);
    for (int32_t output = 0; done && output < axis->outputs; output++) {
        axis->first[output] = singles.first[output];
        axis->count[output] = singles.count[output];
        for (int32_t tap = 0; tap < singles.count[output]; tap++)
            axis_set_weight(axis, output, tap, axis_weight(&singles, output, tap));
    }
    axis_free(&singles);
    return done;
}

/* With `shift`, the weights may come out as integers already. */
static bool fill_weights(struct axis *axis, const samepix_spec *spec, enum direction direction,
                         int32_t *shift, samepix_error *error) {
    const bool single = spec->input.type == SAMEPIX_F32;
    const double step = step_of(axis, spec, direction, single);
    const unsigned quirks = release_of(spec)->quirks;
    if (spec->mode == SAMEPIX_INTER_AREA)
        return inter_area_weights(axis, spec, direction, error);
    if (spec->antialias == SAMEPIX_ON)
        return single ? antialias_weights(axis, spec, step, true, NULL, error)
                      : antialias_weights(axis, spec, step, false, shift, error);
    if (!axis_allocate(axis, 4, single ? SAMEPIX_F32 : SAMEPIX_F64, error))
        return false;
    for (int32_t output = 0; output < axis->outputs; output++) {
        if (spec->mode == SAMEPIX_BILINEAR && axis->inputs == axis->outputs)
            axis_set(axis, output, output, 1, (const double[]){1});
        else
            set_plain_taps(axis, spec, quirks, step, output);
    }
    return true;
}

bool torch_weights(struct axis *axis, const samepix_spec *spec, enum direction direction,
                   samepix_error *error) {
    return fill_weights(axis, spec, direction, NULL, error);
}

bool torch_fixed_pass(struct pass *pass, const samepix_spec *spec, enum direction direction,
                      samepix_error *error) {
    pass->rule = RULE_FIXED;
    if (!fill_weights(&pass->axis, spec, direction, &pass->shift, error))
        return false;
    if (pass->axis.weight_type == SAMEPIX_F64)
        shorten_weights(pass);
    return true;
}
