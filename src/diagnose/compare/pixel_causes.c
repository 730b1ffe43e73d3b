/* The causes that two images show by themselves: the mistakes that people make when they port a processor. */
#include <stdio.h>

#include "diagnose/compare/causes.h"
#include "diagnose/compare/normalisations.h"
#include "diagnose/compare/relation.h"

/* How each side may have made its values from the same levels. */
struct account {
    const struct normalisation *first, *other;
    double factor;         /* on the other's levels: 255 if it forgot to divide, 1/255 if the first did */
    bool swaps_statistics; /* the other's channels were swapped after normalising, not before */
};

/* The root mean square distance of the account's values from the fitted ones. */
static double misfit(const struct relation *relation, const struct account *account) {
    double squares = 0;
    for (int32_t channel = 0; channel < MIN(relation->channels, 3); channel++) {
        const int32_t source = relation->swaps_red_and_blue ? 2 - channel : channel;
        const int32_t own = account->swaps_statistics ? source : channel;
        const double other_std = account->other->std[own];
        const double scale = account->factor * account->first->std[source] / other_std;
        const double offset =
            (account->factor * account->first->mean[source] - account->other->mean[own]) / other_std;
        const double mean = relation->mean[channel],
                     first_mean = (mean - relation->offset[channel]) / relation->scale[channel];
        const double bias = scale * first_mean + offset - mean;
        const double spread = (scale / relation->scale[channel] - 1) * relation->deviation[channel];
        squares += bias * bias + spread * spread;
    }
    return sqrt(squares / MIN(relation->channels, 3));
}

/* Whether the image's values are levels, normalised in that way. A filter may overshoot. */
static bool could_be(const struct image *image, const struct normalisation *normalisation) {
    double low, high, least = INFINITY, most = -INFINITY;
    image_range(image, &low, &high);
    for (int channel = 0; channel < 3; channel++) {
        least = fmin(least, (-0.25 - normalisation->mean[channel]) / normalisation->std[channel]);
        most = fmax(most, (1.25 - normalisation->mean[channel]) / normalisation->std[channel]);
    }
    return low >= least && high <= most;
}

static bool is_unit_range(const struct normalisation *normalisation) {
    return normalisation->mean[0] == 0 && normalisation->std[0] == 1;
}

/* The simplest account that fits as well as the noise allows; `first` is NULL if there is none. */
static struct account find_account(const struct relation *relation) {
    static const double factors[] = {1, 255, 1 / 255.0};
    const size_t known = COUNT_OF(normalisations);
    struct account best = {0};
    double least = relation->error * 0.75 + 1e-4 * relation->size;
    for (size_t index = 0; index < 2 * COUNT_OF(factors) * known * known; index++) {
        struct account account = {&normalisations[index / known % known], &normalisations[index % known],
                                  factors[index / known / known % 3], index >= 3 * known * known};
        if (account.factor != 1 && (account.first != account.other || account.first->std[0] < 0.01))
            continue;
        const double distance = misfit(relation, &account);
        if (distance < least) {
            least = 0.9 * distance - 1e-5 * relation->size;
            best = account;
        }
    }
    return best;
}

static void add_numbers(char *text, size_t capacity, const double *numbers, int32_t count, double noise) {
    size_t length = 0;
    for (int32_t index = 0; index < count && length < capacity; index++)
        length += (size_t)snprintf(text + length, capacity - length, "%s%.4g", index ? ", " : "",
                                   fabs(numbers[index]) > noise ? numbers[index] : 0);
}

static void add_fitted_cause(const struct relation *relation, struct causes *causes) {
    char scales[56], offsets[56];
    add_numbers(scales, sizeof scales, relation->scale, relation->channels, 0);
    add_numbers(offsets, sizeof offsets, relation->offset, relation->channels, 1e-5 * relation->size);
    causes_add(causes, "values", "each channel is the first's times %s plus %s", scales, offsets);
}

static bool has_factor(const struct relation *relation, double factor, double tolerance) {
    bool has = true;
    for (int32_t channel = 0; channel < MIN(relation->channels, 3); channel++)
        has = has && fabs(relation->scale[channel] / factor - 1) <= tolerance;
    return has;
}

static void add_value_causes(const struct image *first, const struct relation *relation,
                             struct causes *causes) {
    if (relation->offset[0] == 0 && (has_factor(relation, 255, 0) || has_factor(relation, 1 / 255.0, 0))) {
        causes_add(causes, "values",
                   relation->scale[0] > 1 ? "values from 0 to 255 against 0 to 1"
                                          : "values from 0 to 1 against 0 to 255");
        causes_hint(causes, "a division by 255 is forgotten in one, or done twice in the other");
        return;
    }
    const struct account account = find_account(relation);
    if (relation->swaps_red_and_blue && account.first && account.first == account.other &&
        account.factor == 1) {
        causes_hint(causes, "before normalising");
        return;
    }
    if (account.first && account.first != account.other && could_be(first, account.first)) {
        causes_add(causes, "values", "%s against %s", account.other->name, account.first->name);
        return;
    }
    if (account.first && account.first != account.other &&
        (is_unit_range(account.first) || is_unit_range(account.other))) {
        causes_add(causes, "values", "%s was normalised once more, with %s",
                   is_unit_range(account.first) ? "this one" : "the first",
                   (is_unit_range(account.first) ? account.other : account.first)->name);
        return;
    }
    const bool is_larger = account.factor == 255 || has_factor(relation, 255, 0.1);
    if (is_larger || (account.first && account.factor < 1) || has_factor(relation, 1 / 255.0, 0.1)) {
        causes_add(causes, "values", "a forgotten /255: %s was normalised from 0 to 255, not from 0 to 1",
                   is_larger ? "this one" : "the first");
        return;
    }
    add_fitted_cause(relation, causes);
    causes_hint(causes, "normalised with another mean or std");
}

static void add_shift_cause(const struct relation *relation, struct causes *causes) {
    const char *across = relation->dx > 0 ? "right" : relation->dx < 0 ? "left" : "";
    const char *down = relation->dy > 0 ? "down" : relation->dy < 0 ? "up" : "";
    causes_add(causes, "shift", "shifted %s%s%s by a pixel", across, *across && *down ? " and " : "", down);
    /* Rounding never gives the smaller offset, so the two axes cannot move apart. */
    if (relation->dx * relation->dy >= 0)
        causes_hint(causes, CROP_OFFSET_HINT);
}

static double type_epsilon(samepix_type type) {
    return type == SAMEPIX_BF16 ? 0x1p-8 : type == SAMEPIX_F16 ? 0x1p-11 : 0x1p-19;
}

/* The most that storing the samples can have moved them apart. */
static double float_noise(const struct image *first, const struct image *other) {
    const samepix_type a = first->picture.shape.type, b = other->picture.shape.type;
    double low, high;
    if (type_is_integer(a) || type_is_integer(b))
        return 0;
    image_range(first, &low, &high);
    return fmax(type_epsilon(a), type_epsilon(b)) * fmax(fabs(low), fabs(high));
}

bool is_float_rounding(const struct image *first, const struct image *other,
                       const struct difference *difference) {
    const double noise = float_noise(first, other);
    return noise > 0 && difference->largest <= noise;
}

static void add_non_finite_cause(const struct image *first, const struct image *other,
                                 struct causes *causes) {
    size_t counts[2] = {0};
    for (size_t index = 0, count = image_sample_count(first); index < count; index++) {
        counts[0] += isfinite(image_sample(first, index)) ? 0 : 1;
        counts[1] += isfinite(image_sample(other, index)) ? 0 : 1;
    }
    causes_add(causes, "values", "NaN or infinite values: %zu against %zu", counts[1], counts[0]);
}

void causes_from_pixels(const struct image *first, const struct image *other,
                        const struct difference *difference, struct causes *causes) {
    if (is_float_rounding(first, other, difference)) {
        causes_add(causes, "rounding", "rounding only");
        causes_hint(causes, FLOAT_ROUNDING_HINT);
        return;
    }
    if (isinf(difference->largest))
        add_non_finite_cause(first, other, causes);
    const bool are_integers =
        type_is_integer(first->picture.shape.type) && type_is_integer(other->picture.shape.type);
    const struct relation relation =
        are_integers && difference->largest <= 1 ? (struct relation){0} : relation_find(first, other);
    const double level = fmax(image_level(first), image_level(other));
    if (relation.flip)
        causes_add_mirror(causes, relation.flip);
    if (relation.is_transposed)
        causes_add(causes, "layout", "height and width are swapped");
    if (relation.dx || relation.dy)
        add_shift_cause(&relation, causes);
    if (relation.swaps_red_and_blue)
        causes_add(causes, "color", "red and blue are swapped");
    if (relation.maps_values)
        add_value_causes(first, &relation, causes);
    if (!causes->count &&
        difference->largest <= fmax(difference->peak / 255, 1.01 * level) + float_noise(first, other))
        causes_add(causes, "rounding", "rounding only");
    else if (causes->count && isfinite(relation.error) &&
             relation.error > fmax(image_level(other), 1e-3 * relation.size))
        causes_add(causes, "rest", "and more, with an RMS error of %.3g", relation.error);
}
