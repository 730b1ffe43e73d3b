#include "engine/dialects/opencv_tables.h"

#include "engine/dialects/libm.h"

double opencv_zoom(const samepix_spec *spec, enum direction direction) {
    double factor = spec_factor(spec, direction);
    int32_t inputs = direction == ALONG_X ? spec->input.width : spec->input.height;
    return factor != 0 ? factor : (double)spec_length(spec, direction) / inputs;
}

double opencv_step(const samepix_spec *spec, enum direction direction) {
    return 1 / opencv_zoom(spec, direction);
}

bool opencv_picks(struct axis *axis, const samepix_spec *spec, enum direction direction,
                  samepix_error *error) {
    const double step = opencv_step(spec, direction);
    const int64_t fixed_step = (((int64_t)axis->inputs << 16) + axis->outputs / 2) / axis->outputs;
    if (!axis_allocate(axis, 1, SAMEPIX_TYPE_DEFAULT, error))
        return false;
    if (spec->mode == SAMEPIX_NEAREST_EXACT && has_quirk(spec, OPENCV_RUNNING_PICKS)) {
        set_running_picks(axis, 0, (double)axis->inputs / axis->outputs);
        return true;
    }
    const int64_t start = fixed_step / 2 - (has_quirk(spec, OPENCV_EARLY_PICKS) ? 1 : axis->inputs % 2);
    for (int32_t output = 0; output < axis->outputs; output++)
        axis_pick(axis, output,
                  spec->mode == SAMEPIX_NEAREST ? (int64_t)(output * step)
                                                : (fixed_step * output + start) >> 16);
    return true;
}

static void cubic_weights(float t, float *weights) {
    const float before = t + 1, rest = 1 - t;
    weights[0] = ((-0.75F * before + 3.75F) * before - 6) * before + 3;
    weights[1] = (1.25F * t - 2.25F) * t * t + 1;
    weights[2] = (1.25F * rest - 2.25F) * rest * rest + 1;
    weights[3] = 1 - weights[0] - weights[1] - weights[2];
}

/* The eight sines come from one sine and one cosine, by the addition theorem. */
static void lanczos_weights(float t, float *weights) {
    static const double sine_share[8] = {1, -M_SQRT1_2, 0, M_SQRT1_2, -1, M_SQRT1_2, 0, -M_SQRT1_2};
    const double angle = -(t + 3) * M_PI * 0.25, sine = libm_sin(angle), cosine = libm_cos(angle);
    float total = 0;
    for (int tap = 0; tap < 8; tap++) {
        float distance = t + 3 - (float)tap;
        double phase = -distance * M_PI * 0.25;
        double numerator = sine_share[tap] * sine + sine_share[(tap + 6) % 8] * cosine;
        total += weights[tap] = fabsf(distance) < 1e-6F ? 1e30F : (float)(numerator / (phase * phase));
    }
    for (int tap = 0; tap < 8; tap++)
        weights[tap] *= 1 / total;
}

/* The input at or before an output's position, and how far past it that is. */
static int32_t locate(const samepix_spec *spec, enum direction direction, int32_t output, float *t) {
    const double zoom = opencv_zoom(spec, direction), step = 1 / zoom;
    if (spec->mode == SAMEPIX_AREA) {
        int32_t base = (int32_t)(output * step);
        float overlap = (float)(output + 1 - (base + 1) * zoom);
        *t = overlap <= 0 ? 0 : overlap - floorf(overlap);
        return base;
    }
    float position = (float)((output + 0.5) * step - 0.5);
    *t = position - floorf(position);
    return (int32_t)floorf(position);
}

bool opencv_weights(struct axis *axis, const samepix_spec *spec, enum direction direction,
                    samepix_error *error) {
    const int32_t taps = spec->mode == SAMEPIX_LANCZOS4 ? 8 : spec->mode == SAMEPIX_BICUBIC ? 4 : 2;
    const bool fixed = spec->input.type == SAMEPIX_U8;
    if (!axis_allocate(axis, taps, fixed ? SAMEPIX_I32 : opencv_real_type(spec), error))
        return false;
    for (int32_t output = 0; output < axis->outputs; output++) {
        float t;
        int32_t base = locate(spec, direction, output, &t), count = taps;
        if (taps == 2 && direction == ALONG_X && (base < 0 || base >= axis->inputs - 1)) {
            base = CLAMP(base, 0, axis->inputs - 1);
            count = base == axis->inputs - 1 ? 1 : 2;
            t = 0;
        }
        float weights[8] = {1 - t, t};
        if (taps == 4)
            cubic_weights(t, weights);
        else if (taps == 8)
            lanczos_weights(t, weights);
        axis->first[output] = base - (taps / 2 - 1);
        axis->count[output] = count;
        for (int32_t tap = 0; tap < count; tap++)
            axis_set_weight(axis, output, tap,
                            fixed ? rintf(weights[tap] * (1 << OPENCV_SHIFT)) : weights[tap]);
    }
    if (fixed && direction == ALONG_X)
        axis_merge_edges(axis);
    return true;
}

bool opencv_exact_weights(struct axis *axis, const samepix_spec *spec, enum direction direction,
                          samepix_error *error) {
    const bool fixed = spec->input.type == SAMEPIX_U8;
    const double step = opencv_step(spec, direction), parts = 1 << (fixed ? OPENCV_EXACT_SHIFT : 16),
                 one = fixed ? parts : 1;
    if (!axis_allocate(axis, 2, fixed ? SAMEPIX_I32 : SAMEPIX_F64, error))
        return false;
    for (int32_t output = 0; output < axis->outputs; output++) {
        double position = step * (output + 0.5) - 0.5, base = floor(position),
               share = rint((position - base) * parts) / parts * one;
        if (base < 0 || base >= axis->inputs - 1)
            axis_set(axis, output, base < 0 ? 0 : axis->inputs - 1, 1, &one);
        else
            axis_set(axis, output, (int32_t)base, 2, (const double[]){one - share, share});
    }
    return true;
}

bool opencv_area_weights(struct axis *axis, const samepix_spec *spec, enum direction direction,
                         samepix_error *error) {
    const double step = opencv_step(spec, direction);
    if (!axis_allocate(axis, (int64_t)step + 3, opencv_real_type(spec), error))
        return false;
    for (int32_t output = 0; output < axis->outputs; output++) {
        const double start = output * step, end = start + step, length = fmin(step, axis->inputs - start);
        const int32_t high = MIN((int32_t)end, axis->inputs - 1), low = MIN((int32_t)ceil(start), high);
        int32_t count = 0;
        if (low - start > 1e-3)
            axis_set_weight(axis, output, count++, (float)((low - start) / length));
        axis->first[output] = low - count;
        for (int32_t input = low; input < high; input++)
            axis_set_weight(axis, output, count++, (float)(1 / length));
        if (end - high > 1e-3)
            axis_set_weight(axis, output, count++, (float)(fmin(fmin(end - high, 1), length) / length));
        axis->count[output] = MAX(count, 1);
    }
    return true;
}
