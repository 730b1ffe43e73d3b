#include "diagnose/compare/relation.h"

enum { MOST_PIXELS = 1 << 14, FEWEST_PIXELS_TO_FIT = 16 };
/* Each part of a relation must divide the error by this to be believed. */
#define PART_PRICE 3

/* Sums over the pairs of one channel, less the first pair, which keeps their digits. */
struct moments {
    double count, origin_a, origin_b, a, b, aa, bb, ab;
};

static void add_pair(struct moments *sums, double a, double b) {
    if (!isfinite(a) || !isfinite(b))
        return;
    if (sums->count++ == 0) {
        sums->origin_a = a;
        sums->origin_b = b;
    }
    a -= sums->origin_a;
    b -= sums->origin_b;
    sums->a += a;
    sums->b += b;
    sums->aa += a * a;
    sums->bb += b * b;
    sums->ab += a * b;
}

struct statistics {
    double mean_a, mean_b, variance_a, variance_b, covariance;
};

static struct statistics statistics_of(const struct moments *sums) {
    const double count = fmax(sums->count, 1), a = sums->a / count, b = sums->b / count;
    return (struct statistics){sums->origin_a + a, sums->origin_b + b, fmax(sums->aa / count - a * a, 0),
                               fmax(sums->bb / count - b * b, 0), sums->ab / count - a * b};
}

static int32_t row_step(samepix_shape shape) {
    return (int32_t)MAX((int64_t)shape.width * shape.height / MOST_PIXELS, 1);
}

/* Returns the number of pixels. */
static double gather(const struct image *first, const struct image *other, const struct relation *relation,
                     struct statistics *statistics) {
    const samepix_shape shape = first->picture.shape;
    struct moments sums[RELATED_CHANNELS] = {0};
    for (int32_t y = MAX(relation->dy, 0); y < shape.height + MIN(relation->dy, 0); y += row_step(shape))
        for (int32_t x = MAX(relation->dx, 0); x < shape.width + MIN(relation->dx, 0); x++) {
            const int32_t row = relation->flip == SAMEPIX_FLIP_VERTICAL ? shape.height - 1 - y : y;
            const int32_t column = relation->flip == SAMEPIX_FLIP_HORIZONTAL ? shape.width - 1 - x : x;
            const size_t to = (size_t)(relation->is_transposed ? column : row) * row_samples(shape) +
                              (size_t)(relation->is_transposed ? row : column) * (size_t)shape.channels;
            const size_t from = (size_t)(y - relation->dy) * row_samples(shape) +
                                (size_t)(x - relation->dx) * (size_t)shape.channels;
            for (size_t channel = 0; channel < (size_t)relation->channels; channel++)
                add_pair(&sums[channel],
                         image_sample(first, from + (relation->swaps_red_and_blue && channel < 3 ? 2 - channel
                                                                                                 : channel)),
                         image_sample(other, to + channel));
        }
    for (int32_t channel = 0; channel < relation->channels; channel++)
        statistics[channel] = statistics_of(&sums[channel]);
    return sums[0].count;
}

static void measure(struct relation *relation, const struct statistics *statistics) {
    double squares = 0, sizes = 0;
    for (int32_t channel = 0; channel < relation->channels; channel++) {
        const struct statistics *own = &statistics[channel];
        const double scale = relation->scale[channel],
                     bias = scale * own->mean_a + relation->offset[channel] - own->mean_b;
        squares += fmax(scale * scale * own->variance_a - 2 * scale * own->covariance + own->variance_b, 0) +
                   bias * bias;
        sizes += own->variance_b + own->mean_b * own->mean_b;
        relation->mean[channel] = own->mean_b;
        relation->deviation[channel] = sqrt(own->variance_b);
    }
    relation->error = sqrt(squares / relation->channels);
    relation->size = sqrt(sizes / relation->channels);
}

static void set_factor(struct relation *relation, double factor) {
    relation->maps_values = factor != 1;
    for (int32_t channel = 0; channel < relation->channels; channel++) {
        relation->scale[channel] = factor;
        relation->offset[channel] = 0;
    }
}

/* By the ratio of the deviations, which noise on both sides does not bias. False if the channels are
 * unrelated. */
static bool fit_values(struct relation *relation, const struct statistics *statistics) {
    relation->maps_values = true;
    for (int32_t channel = 0; channel < relation->channels; channel++) {
        const struct statistics *own = &statistics[channel];
        const bool is_flat = own->variance_a == 0 && own->variance_b == 0;
        if (!is_flat && !(own->covariance * own->covariance > 0.8 * own->variance_a * own->variance_b))
            return false;
        relation->scale[channel] =
            is_flat ? 1 : copysign(sqrt(own->variance_b / own->variance_a), own->covariance);
        relation->offset[channel] = own->mean_b - relation->scale[channel] * own->mean_a;
    }
    return true;
}

/* A plain factor is cheaper than a fit. Errors below binary32's rounding all count alike. */
static double cost_of(const struct relation *relation, bool is_fitted) {
    const double parts = (relation->dx || relation->dy) + relation->swaps_red_and_blue +
                         (relation->flip || relation->is_transposed) + relation->maps_values +
                         0.5 * is_fitted;
    return (relation->error + 1e-6 * relation->size) * pow(PART_PRICE, parts);
}

struct relation relation_find(const struct image *first, const struct image *other) {
    static const int32_t shifts[] = {0, 1, -1};
    static const samepix_flip flips[] = {SAMEPIX_FLIP_DEFAULT, SAMEPIX_FLIP_HORIZONTAL, SAMEPIX_FLIP_VERTICAL,
                                         SAMEPIX_FLIP_DEFAULT};
    static const double factors[] = {1, 1 / 255.0, 255};
    const int32_t channels = MIN(first->picture.shape.channels, RELATED_CHANNELS);
    const bool is_square = first->picture.shape.width == first->picture.shape.height;
    struct relation best = {.channels = channels, .error = INFINITY};
    double least = INFINITY;
    for (int index = 0; index < 18 * ((int)COUNT_OF(flips) - !is_square); index++) {
        struct relation relation = {
            shifts[index % 3], shifts[index / 3 % 3],     channels,
            index / 9 % 2,     .flip = flips[index / 18], .is_transposed = index / 18 == 3};
        /* Only a large error is worth the time for a mirror. */
        if ((relation.swaps_red_and_blue && channels < 3) || (index >= 18 && best.error < best.size / 50))
            continue;
        struct statistics statistics[RELATED_CHANNELS] = {0};
        const double pixels = gather(first, other, &relation, statistics);
        for (size_t way = 0; pixels > 0 && way <= COUNT_OF(factors); way++) {
            const bool is_fitted = way == COUNT_OF(factors);
            if (!is_fitted)
                set_factor(&relation, factors[way]);
            else if (pixels < FEWEST_PIXELS_TO_FIT || !fit_values(&relation, statistics))
                break;
            measure(&relation, statistics);
            /* Shrinking the first to nothing explains nothing. */
            if (cost_of(&relation, is_fitted) < least &&
                (!relation.maps_values || relation.error < relation.size / 4)) {
                least = cost_of(&relation, is_fitted);
                best = relation;
            }
        }
    }
    return best;
}

double image_level(const struct image *image) {
    const samepix_shape shape = image->picture.shape;
    const size_t channels = (size_t)shape.channels;
    double largest = type_is_integer(shape.type);
    for (size_t channel = 0; !type_is_integer(shape.type) && channel < MIN(channels, RELATED_CHANNELS);
         channel++) {
        double least = INFINITY, most = 0;
        for (int32_t y = 0; y < shape.height; y += row_step(shape))
            for (size_t at = channel + channels; at < row_samples(shape); at += channels) {
                const size_t sample = (size_t)y * row_samples(shape) + at;
                const double step =
                    fabs(image_sample(image, sample) - image_sample(image, sample - channels));
                least = step > 0 ? fmin(least, step) : least;
                most = fmax(most, step);
            }
        /* Among a few distinct values, the least step need not be a small one. */
        if (least * 16 <= most)
            largest = fmax(largest, least);
    }
    return largest;
}
