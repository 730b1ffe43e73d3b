#include "engine/dialects/torch_tables.h"

#include "engine/dialects/estimated_table.h"
#include "engine/dialects/pillow_filters.h"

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
    return a == 0 ? 1 : a < 3 ? (float)(sinf(angle) / angle * (sin(third) / third)) : 0;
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

/* The largest weight, counting the partial sums that arise as taps outside the image are merged. */
static double largest_weight(const struct axis *axis) {
    double largest = 0;
    for (int32_t output = 0; output < axis->outputs; output++) {
        const double *weights = AXIS_WEIGHTS(const double, axis, output);
        double merged = 0;
        for (int32_t tap = 0, input = axis->first[output]; tap < axis->count[output]; tap++, input++) {
            merged = input <= 0 || input >= axis->inputs ? merged + weights[tap] : weights[tap];
            largest = MAX(largest, merged);
        }
    }
    return largest;
}

/* The most fractional bits that leave a weight within 16 bits. */
static int shift_for(double weight) {
    int shift = 0;
    while (shift < 22 && (int32_t)(0.5 + weight * (2 << shift)) < 1 << 15)
        shift++;
    return shift;
}

static bool estimate_for_bytes(struct axis *axis, samepix_mode mode, double step, int32_t *shift) {
    if (estimate_weights(axis, mode, 0, step)) {
        const double largest = largest_weight(axis);
        *shift = shift_for(largest + ESTIMATE_ERROR);
        if (*shift == shift_for(largest - ESTIMATE_ERROR) && quantise_estimates(axis, *shift))
            return true;
    }
    memset(axis->weights, 0, axis_weight_bytes(axis));
    return false;
}

ALWAYS_INLINE bool antialias_weights(struct axis *axis, samepix_mode mode, double step, bool single,
                                     int32_t *shift, samepix_error *error) {
    const double radius = narrow(single, pillow_support(mode) * MAX(step, 1));
    const double squeeze = step >= 1 ? narrow(single, 1 / step) : 1;
    const int64_t max_taps = MIN(2 * (int64_t)ceil(radius) + 1, axis->inputs);
    if (!axis_allocate(axis, max_taps, single ? SAMEPIX_F32 : SAMEPIX_F64, error))
        return false;
    if (shift && estimate_for_bytes(axis, mode, step, shift))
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

/* Unlike filter_value(), these two do not fuse their last step. */
static double near_cubic(bool single, double a) {
    return narrow(single, narrow(single, narrow(single, fused(single, 1.25, a, -2.25) * a) * a) + 1);
}

static double far_cubic(bool single, double a) {
    return narrow(single, narrow(single, fused(single, fused(single, -0.75, a, 3.75), a, -6) * a) + 3);
}

static void set_plain_taps(struct axis *axis, const samepix_spec *spec, double step, bool single,
                           int32_t output) {
    const bool linear = spec->mode == SAMEPIX_BILINEAR;
    double x = spec->align_corners == SAMEPIX_ON ? narrow(single, step * output)
                                                 : fused(single, step, output + 0.5, -0.5);
    x = linear ? MAX(x, 0) : x;
    const int32_t base = (int32_t)fmin(floorf((float)x), axis->inputs - 1), taps = linear ? 2 : 4;
    const double t = CLAMP(narrow(single, x - base), 0, 1), rest = narrow(single, 1 - t);
    double weights[4] = {rest, t};
    if (spec->input.type == SAMEPIX_U8) {
        for (int32_t tap = 0; tap < taps; tap++)
            weights[tap] = filter_value(spec->mode, -0.75, false, (linear ? tap : tap - 1) - t);
    } else if (!linear) {
        weights[0] = far_cubic(single, narrow(single, t + 1));
        weights[1] = near_cubic(single, t);
        weights[2] = near_cubic(single, rest);
        weights[3] = far_cubic(single, narrow(single, rest + 1));
    }
    axis_set(axis, output, linear ? base : base - 1, taps, weights);
}

/* With `shift`, the weights may come out as integers already. */
static bool fill_weights(struct axis *axis, const samepix_spec *spec, enum direction direction,
                         int32_t *shift, samepix_error *error) {
    const bool single = spec->input.type == SAMEPIX_F32;
    const double step = step_of(axis, spec, direction, single);
    if (spec->antialias == SAMEPIX_ON)
        return single ? antialias_weights(axis, spec->mode, step, true, NULL, error)
                      : antialias_weights(axis, spec->mode, step, false, shift, error);
    if (!axis_allocate(axis, 4, single ? SAMEPIX_F32 : SAMEPIX_F64, error))
        return false;
    for (int32_t output = 0; output < axis->outputs; output++) {
        if (spec->mode == SAMEPIX_BILINEAR && axis->inputs == axis->outputs)
            axis_set(axis, output, output, 1, (const double[]){1});
        else
            set_plain_taps(axis, spec, step, single, output);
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
    if (pass->axis.weight_type == SAMEPIX_F64) {
        pass->shift = shift_for(largest_weight(&pass->axis));
        axis_merge_edges(&pass->axis);
        axis_quantise(&pass->axis, pass->shift);
    }
    return true;
}
