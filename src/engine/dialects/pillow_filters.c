#include "engine/dialects/pillow_filters.h"

#include "engine/dialects/estimated_table.h"

double pillow_support(samepix_mode mode) {
    return mode == SAMEPIX_BOX ? 0.5 : mode == SAMEPIX_BICUBIC ? 2 : mode == SAMEPIX_LANCZOS3 ? 3 : 1;
}

static double sinc(double x) {
    return x == 0 ? 1 : sin(x * M_PI) / (x * M_PI);
}

double pillow_lanczos(double x) {
    return x >= -3 && x < 3 ? sinc(x) * sinc(x / 3) : 0;
}

static double hamming(double distance) {
    if (distance == 0 || distance >= 1)
        return distance == 0;
    double angle = distance * M_PI;
    return sin(angle) / angle * (0.54F + 0.46F * cos(angle));
}

ALWAYS_INLINE double filter_value(samepix_mode mode, double x) {
    double a = fabs(x);
    switch (mode) {
    case SAMEPIX_BOX: return x > -0.5 && x <= 0.5;
    case SAMEPIX_BILINEAR: return a < 1 ? 1 - a : 0;
    case SAMEPIX_HAMMING: return hamming(a);
    case SAMEPIX_BICUBIC:
        return a < 1 ? (1.5 * a - 2.5) * a * a + 1 : a < 2 ? (((a - 5) * a + 8) * a - 4) * -0.5 : 0;
    default: return pillow_lanczos(x);
    }
}

ALWAYS_INLINE void fill_with(struct axis *axis, samepix_mode mode, double start, double scale) {
    const double stretch = MAX(scale, 1), radius = pillow_support(mode) * stretch, squeeze = 1 / stretch;
    for (int32_t output = 0; output < axis->outputs; output++) {
        const double centre = start + (output + 0.5) * scale;
        const int32_t first = CLAMP((int32_t)(centre - radius + 0.5), 0, axis->inputs - 1);
        const int32_t count = MAX(MIN((int32_t)(centre + radius + 0.5), axis->inputs) - first, 1);
        double *weights = AXIS_WEIGHTS(double, axis, output), total = 0;
        for (int32_t tap = 0; tap < count; tap++)
            total += weights[tap] = filter_value(mode, (first + tap - centre + 0.5) * squeeze);
        for (int32_t tap = 0; tap < count && total != 0; tap++)
            weights[tap] /= total;
        axis->first[output] = first;
        axis->count[output] = count;
    }
}

bool pillow_table(struct axis *axis, samepix_mode mode, float start, float end, bool fixed,
                  samepix_error *error) {
    const double scale = (double)(end - start) / axis->outputs;
    if (!axis_allocate(axis,
                       MIN((int64_t)(2 * pillow_support(mode) * MAX(scale, 1) + 1e-6) + 1, axis->inputs),
                       SAMEPIX_F64, error))
        return false;
    if (fixed && estimate_weights(axis, mode, start, scale) && quantise_estimates(axis, PILLOW_SHIFT))
        return true;
    memset(axis->weights, 0, axis_weight_bytes(axis));
    if (mode == SAMEPIX_BICUBIC)
        fill_with(axis, SAMEPIX_BICUBIC, start, scale);
    else
        fill_with(axis, mode, start, scale);
    if (fixed)
        axis_quantise(axis, PILLOW_SHIFT);
    return true;
}
