#include "engine/dialects/pillow_tables.h"

#include "engine/dialects/pillow_filters.h"

ALWAYS_INLINE void fill_with(struct axis *axis, samepix_mode mode, double start, double scale) {
    const double stretch = MAX(scale, 1), radius = pillow_support(mode) * stretch, squeeze = 1 / stretch;
    for (int32_t output = 0; output < axis->outputs; output++) {
        const double centre = start + (output + 0.5) * scale;
        const int32_t first = CLAMP((int32_t)(centre - radius + 0.5), 0, axis->inputs - 1);
        const int32_t count = MAX(MIN((int32_t)(centre + radius + 0.5), axis->inputs) - first, 1);
        double *weights = AXIS_WEIGHTS(double, axis, output), total = 0;
        for (int32_t tap = 0; tap < count; tap++)
            total += weights[tap] = pillow_filter(mode, (first + tap - centre + 0.5) * squeeze);
        for (int32_t tap = 0; tap < count && total != 0; tap++)
            weights[tap] /= total;
        axis->first[output] = first;
        axis->count[output] = count;
    }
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

void shorten_weights(struct pass *pass) {
    pass->shift = shift_for(largest_weight(&pass->axis));
    axis_merge_edges(&pass->axis);
    axis_quantise(&pass->axis, pass->shift);
}

static bool clear_weights(struct axis *axis) {
    memset(axis->weights, 0, axis_weight_bytes(axis));
    return false;
}

bool estimate_short_weights(struct axis *axis, const struct filter_walk *walk, int32_t *shift) {
    if (!estimate_weights(axis, walk))
        return clear_weights(axis);
    const double largest = largest_weight(axis);
    *shift = shift_for(largest + ESTIMATE_ERROR);
    return (*shift == shift_for(largest - ESTIMATE_ERROR) && quantise_estimates(axis, *shift)) ||
           clear_weights(axis);
}

static bool estimate_fixed_weights(struct axis *axis, const struct filter_walk *walk) {
    return (estimate_weights(axis, walk) && quantise_estimates(axis, PILLOW_SHIFT)) || clear_weights(axis);
}

bool pillow_table(struct pass *pass, const struct filter_walk *walk, enum weight_form form,
                  samepix_error *error) {
    struct axis *axis = &pass->axis;
    const int64_t taps = (int64_t)(2 * pillow_support(walk->mode) * MAX(walk->scale, 1) + 1e-6) + 1;
    if (!axis_allocate(axis, MIN(taps, axis->inputs), SAMEPIX_F64, error))
        return false;
    pass->shift = form == WEIGHTS_FIXED ? PILLOW_SHIFT : 0;
    if ((form == WEIGHTS_FIXED && estimate_fixed_weights(axis, walk)) ||
        (form == WEIGHTS_SHORT && estimate_short_weights(axis, walk, &pass->shift)))
        return true;
    if (walk->mode == SAMEPIX_BICUBIC)
        fill_with(axis, SAMEPIX_BICUBIC, walk->start, walk->scale);
    else
        fill_with(axis, walk->mode, walk->start, walk->scale);
    if (form == WEIGHTS_FIXED)
        axis_quantise(axis, PILLOW_SHIFT);
    if (form == WEIGHTS_SHORT)
        shorten_weights(pass);
    return true;
}
