#include "diagnose/compare/difference.h"

#include <stdio.h>

static void add_bytes(struct difference *difference, const uint8_t *a, const uint8_t *b, size_t count) {
    enum { RUN = 1 << 16 }; /* this many squares of bytes fit in 32 bits */
    for (size_t start = 0; start < count; start += RUN) {
        const size_t end = MIN(start + RUN, count);
        uint32_t differing = 0, largest = 0, total = 0, squares = 0;
        for (size_t index = start; index < end; index++) {
            const uint32_t distance = (uint32_t)(MAX(a[index], b[index]) - MIN(a[index], b[index]));
            differing += distance != 0;
            largest = MAX(largest, distance);
            total += distance;
            squares += distance * distance;
        }
        difference_merge(difference,
                         &(struct difference){(int64_t)(end - start), differing, largest, total, squares});
    }
}

ALWAYS_INLINE void add_samples(struct difference *difference, samepix_type type_a, const uint8_t *a,
                               samepix_type type_b, const uint8_t *b, size_t count) {
    struct difference part = {.samples = (int64_t)count};
    for (size_t index = 0; index < count; index++) {
        const double distance = sample_distance(load_sample(type_a, a + index * type_size(type_a)),
                                                load_sample(type_b, b + index * type_size(type_b)));
        part.differing += distance != 0;
        part.largest = MAX(part.largest, distance);
        part.total += distance;
        part.total_squares += distance * distance;
    }
    difference_merge(difference, &part);
}

void difference_add(struct difference *difference, samepix_type type_a, const uint8_t *a, samepix_type type_b,
                    const uint8_t *b, size_t count) {
    if (type_a == SAMEPIX_U8 && type_b == SAMEPIX_U8)
        add_bytes(difference, a, b, count);
    else if (type_a == SAMEPIX_F32 && type_b == SAMEPIX_F32)
        add_samples(difference, SAMEPIX_F32, a, SAMEPIX_F32, b, count);
    else
        add_samples(difference, type_a, a, type_b, b, count);
}

void difference_merge(struct difference *total, const struct difference *part) {
    total->samples += part->samples;
    total->differing += part->differing;
    total->largest = MAX(total->largest, part->largest);
    total->total += part->total;
    total->total_squares += part->total_squares;
    total->peak = MAX(total->peak, part->peak);
}

bool images_are_comparable(const struct image *a, const struct image *b) {
    const samepix_shape p = a->picture.shape, q = b->picture.shape;
    return p.width == q.width && p.height == q.height && p.channels == q.channels && a->count == b->count;
}

struct difference difference_of(const struct image *a, const struct image *b, double peak) {
    const samepix_type type_a = a->picture.shape.type, type_b = b->picture.shape.type;
    struct difference difference = {.peak = peak != 0 ? peak : fmax(type_peak(type_a), type_peak(type_b))};
    if (difference.peak == 0) {
        double low, high;
        image_range(a, &low, &high);
        difference.peak = high > low ? high - low : 1;
    }
    difference_add(&difference, type_a, a->pixels, type_b, b->pixels, image_sample_count(a));
    return difference;
}

double difference_share(const struct difference *difference) {
    return (double)difference->differing / (double)MAX(difference->samples, 1);
}

struct percentage difference_percentage(const struct difference *difference) {
    const double percent = 100 * difference_share(difference);
    struct percentage percentage = {"<0.01%"};
    if (percent == 0 || percent >= 0.01)
        snprintf(percentage.text, sizeof percentage.text, "%.3g%%", percent);
    return percentage;
}

double difference_mean(const struct difference *difference) {
    return difference->total / (double)MAX(difference->samples, 1);
}

double difference_psnr(const struct difference *difference) {
    if (!difference->differing)
        return INFINITY;
    return 20 * log10(difference->peak) - 10 * log10(difference->total_squares / (double)difference->samples);
}

double type_peak(samepix_type type) {
    return type == SAMEPIX_U8 ? 255 : type == SAMEPIX_U16 ? 65535 : 0;
}

void image_range(const struct image *image, double *low, double *high) {
    double least = INFINITY, most = -INFINITY;
    for (size_t index = 0, count = image_sample_count(image); index < count; index++) {
        const double value = image_sample(image, index);
        if (isfinite(value)) {
            least = MIN(least, value);
            most = MAX(most, value);
        }
    }
    *low = least <= most ? least : 0;
    *high = least <= most ? most : 0;
}
