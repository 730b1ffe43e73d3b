#include "engine/dialects/estimated_table.h"

#include "engine/dialects/pillow_filters.h"

/* Estimates pay off only on wide vectors, so on x86-64 they are made with AVX2 or not at all. */
#if defined(__x86_64__)
#define ON_VECTORS __attribute__((target("avx2,fma")))
#define HAS_VECTORS (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
enum { LANES = 4 };
#else
#define ON_VECTORS
#define HAS_VECTORS true
enum { LANES = 2 };
#endif

typedef double reals __attribute__((vector_size(LANES * sizeof(double)), aligned(8), may_alias));
typedef int64_t masks __attribute__((vector_size(LANES * sizeof(double))));
typedef int32_t integers __attribute__((vector_size(LANES * sizeof(int32_t)), aligned(4), may_alias));

ALWAYS_INLINE ON_VECTORS reals keep_where(masks mask, reals values) {
    return (reals)(mask & (masks)values);
}

ALWAYS_INLINE ON_VECTORS reals magnitude(reals values) {
    return (reals)((masks)values & INT64_MAX);
}

/* With t = pi * a / 3 and s = sin(t) / t, the triple-angle formula gives s^2 * (1 - 4/3 * t^2 * s^2). The
 * Taylor series of s is cut where its terms fall below 1e-17 at t = pi. */
ALWAYS_INLINE ON_VECTORS reals estimate_lanczos(reals a) {
    enum { TERMS = 14 };
    const reals square = a * a * (M_PI * M_PI / 9);
    double coefficients[TERMS] = {1};
    UNROLLED
    for (int term = 1; term < TERMS; term++)
        coefficients[term] = coefficients[term - 1] / -(2.0 * term * (2 * term + 1));
    reals even = {0}, odd = {0};
    UNROLLED
    for (int term = TERMS - 2; term >= 0; term -= 2) {
        even = even * (square * square) + coefficients[term];
        odd = odd * (square * square) + coefficients[term + 1];
    }
    const reals s = even + odd * square;
    return keep_where(a < 3, s * s * (1 - 4.0 / 3 * square * (s * s)));
}

ALWAYS_INLINE ON_VECTORS reals estimate_filter(samepix_mode mode, reals a) {
    if (mode == SAMEPIX_BILINEAR)
        return keep_where(a < 1, 1 - a);
    if (mode == SAMEPIX_LANCZOS3)
        return estimate_lanczos(a);
    return keep_where(a < 1, (1.5 * a - 2.5) * a * a + 1) +
           keep_where((a >= 1) & (a < 2), ((2.5 - 0.5 * a) * a - 4) * a + 2);
}

ALWAYS_INLINE ON_VECTORS bool estimate_with(struct axis *axis, samepix_mode mode, double start,
                                            double scale) {
    static const double lane_numbers[] = {0, 1, 2, 3};
    const double stretch = MAX(scale, 1), radius = pillow_support(mode) * stretch, squeeze = 1 / stretch;
    for (int32_t output = 0; output < axis->outputs; output++) {
        const double centre = start + (output + 0.5) * scale;
        const int32_t first = MAX((int32_t)(centre - radius + 0.5), 0),
                      end = MIN((int32_t)(centre + radius + 0.5), axis->inputs);
        if (end - first > axis->stride)
            return false;
        reals *weights = (reals *)AXIS_WEIGHTS(double, axis, output), totals = {0},
              input = *(const reals *)lane_numbers + (double)first;
        for (int32_t i = 0; i * LANES < end - first; i++, input += (double)LANES)
            totals += weights[i] = keep_where(
                input < (double)end, estimate_filter(mode, magnitude((input - centre + 0.5) * squeeze)));
        double total = 0;
        for (int lane = 0; lane < LANES; lane += 2)
            total += totals[lane] + totals[lane + 1];
        if (total < 0.45)
            return false;
        for (int32_t i = 0; i * LANES < end - first; i++)
            weights[i] *= 1 / total;
        axis->first[output] = first;
        axis->count[output] = end - first;
    }
    return true;
}

static ON_VECTORS bool estimate_on_vectors(struct axis *axis, samepix_mode mode, double start, double scale) {
    switch (mode) {
    case SAMEPIX_BILINEAR: return estimate_with(axis, SAMEPIX_BILINEAR, start, scale);
    case SAMEPIX_BICUBIC: return estimate_with(axis, SAMEPIX_BICUBIC, start, scale);
    case SAMEPIX_LANCZOS3: return estimate_with(axis, SAMEPIX_LANCZOS3, start, scale);
    default: return false;
    }
}

bool estimate_weights(struct axis *axis, const struct filter_walk *walk) {
    return walk->isa != SAMEPIX_SCALAR && HAS_VECTORS &&
           estimate_on_vectors(axis, walk->mode, walk->start, walk->scale);
}

ON_VECTORS bool quantise_estimates(struct axis *axis, int shift) {
    /* Adding this and taking it away again rounds to a whole number. */
    const double rounder = 0x1.8p52, unit = 1 << shift, limit = 0.5 - ESTIMATE_ERROR * unit;
    const size_t count = axis_weight_bytes(axis) / sizeof(reals);
    const reals *weights = axis->weights;
    integers *fixed = axis->weights;
    masks near_tie = {0};
    for (size_t i = 0; i < count; i++) {
        const reals scaled = weights[i] * unit, rounded = scaled + rounder - rounder;
        near_tie |= magnitude(rounded - scaled) >= limit;
        fixed[i] = __builtin_convertvector(rounded, integers);
    }
    for (int lane = 0; lane < LANES; lane++)
        if (near_tie[lane])
            return false;
    axis->weight_type = SAMEPIX_I32;
    axis_trim_zeros(axis);
    return true;
}
