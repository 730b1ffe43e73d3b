#include "diagnose/compare/mend/fit.h"

#include "base/tensor.h"
#include "diagnose/compare/difference.h"

enum { ROWS_FOR_A_MIRROR = 24 };
/* A mirror or a swap must leave no more than this share of the error. */
#define NEEDED_GAIN 0.95

static void to_floats(const struct image *image, struct buffer *floats) {
    const struct tensor tensor = {
        image->picture.shape.type, 1, {(int64_t)image_sample_count(image)}, (void *)image->pixels};
    tensor_convert(&tensor, SAMEPIX_F32, floats->data);
}

bool fit_target_init(struct fit_target *target, const struct image *image, samepix_error *error) {
    const size_t bytes = image_sample_count(image) * sizeof(float);
    double low, high;
    if (!buffer_reserve(&target->samples, bytes, error) || !buffer_reserve(&target->result, bytes, error))
        return false;
    image_range(image, &low, &high);
    target->shape = image->picture.shape;
    target->magnitude = fmax(fmax(fabs(low), fabs(high)), 1e-30);
    to_floats(image, &target->samples);
    return true;
}

void fit_target_free(struct fit_target *target) {
    buffer_free(&target->samples);
    buffer_free(&target->result);
}

/* Adds the channel's squared error, and its variance. Each row is summed apart, which keeps the digits. */
static void fit_channel(const struct fit_target *target, struct likeness *fit, int32_t channel,
                        int32_t row_step) {
    const samepix_shape shape = target->shape;
    const ptrdiff_t row = (ptrdiff_t)row_samples(shape), pixel = shape.channels;
    const bool across = fit->flip == SAMEPIX_FLIP_HORIZONTAL, down = fit->flip == SAMEPIX_FLIP_VERTICAL;
    const float *from = (const float *)(const void *)target->result.data +
                        (fit->swaps ? 2 - channel : channel) + (across ? row - pixel : 0) +
                        (down ? (shape.height - 1) * row : 0);
    const float *to = (const float *)(const void *)target->samples.data + channel;
    const double origin_a = *from, origin_b = *to;
    struct {
        double a, b, aa, bb, ab;
    } total = {0};
    double count = 0;
    for (ptrdiff_t y = 0; y < shape.height; y += row_step) {
        double sum_a = 0, sum_b = 0, aa = 0, bb = 0, ab = 0;
        for (ptrdiff_t x = 0; x < row; x += pixel) {
            const double a = from[(down ? -y : y) * row + (across ? -x : x)] - origin_a,
                         b = to[y * row + x] - origin_b;
            sum_a += a;
            sum_b += b;
            aa += a * a;
            bb += b * b;
            ab += a * b;
        }
        total.a += sum_a;
        total.b += sum_b;
        total.aa += aa;
        total.bb += bb;
        total.ab += ab;
        count += shape.width;
    }
    const double mean_a = total.a / count, mean_b = total.b / count;
    const double variance_a = total.aa / count - mean_a * mean_a,
                 variance_b = total.bb / count - mean_b * mean_b;
    const double covariance = total.ab / count - mean_a * mean_b;
    const bool is_related = variance_a > 0 && covariance > 0;
    /* The ratio of the deviations, which noise on both sides does not bias. */
    fit->scale[channel] = is_related ? sqrt(variance_b / variance_a) : 1;
    fit->offset[channel] = origin_b + mean_b - fit->scale[channel] * (origin_a + mean_a);
    fit->error +=
        fabs(is_related ? variance_b - covariance * covariance / variance_a : variance_a + variance_b);
    fit->unexplained += variance_b;
}

static struct likeness fit_as(const struct fit_target *target, samepix_flip flip, bool swaps,
                              int32_t row_step) {
    struct likeness fit = {flip, swaps};
    for (int32_t channel = 0; channel < target->shape.channels; channel++)
        fit_channel(target, &fit, channel, row_step);
    fit.unexplained = fit.error == 0 ? 0 : sqrt(fit.error / fit.unexplained);
    fit.error = isfinite(fit.error) ? sqrt(fit.error / target->shape.channels) / target->magnitude : INFINITY;
    return fit;
}

struct likeness fit_measure(struct fit_target *target, const struct image *result) {
    static const samepix_flip flips[] = {SAMEPIX_FLIP_DEFAULT, SAMEPIX_FLIP_HORIZONTAL,
                                         SAMEPIX_FLIP_VERTICAL};
    const samepix_shape shape = result->picture.shape;
    if (result->count != 1 || shape.width != target->shape.width || shape.height != target->shape.height ||
        shape.channels != target->shape.channels)
        return (struct likeness){.error = INFINITY, .unexplained = INFINITY};
    to_floats(result, &target->result);
    const int32_t row_step = MAX(shape.height / ROWS_FOR_A_MIRROR, 1);
    struct likeness best = fit_as(target, flips[0], false, row_step);
    for (int way = 1; way < 6 && best.error > EXACT_FIT; way++) {
        if (way % 2 && shape.channels != 3)
            continue;
        const struct likeness fit = fit_as(target, flips[way / 2], way % 2, row_step);
        best = fit.error < NEEDED_GAIN * best.error ? fit : best;
    }
    return row_step > 1 ? fit_as(target, best.flip, best.swaps, 1) : best;
}
