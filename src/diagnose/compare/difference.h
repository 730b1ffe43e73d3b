/* How far apart two images are, sample by sample. */
#ifndef DIAGNOSE_COMPARE_DIFFERENCE_H
#define DIAGNOSE_COMPARE_DIFFERENCE_H

#include "codecs/picture.h"

/* All zeros before the first sample. */
struct difference {
    int64_t samples, differing;
    double largest, total, total_squares;
    double peak; /* the full scale, for PSNR */
};

/* Two NaNs are equal. A NaN is infinitely far from a number. */
static inline double sample_distance(double a, double b) {
    if (a == b || (isnan(a) && isnan(b)))
        return 0;
    return isnan(a) || isnan(b) ? INFINITY : fabs(a - b);
}

void difference_add(struct difference *difference, samepix_type type_a, const uint8_t *a, samepix_type type_b,
                    const uint8_t *b, size_t count);
void difference_merge(struct difference *total, const struct difference *part);

bool images_are_comparable(const struct image *a, const struct image *b);
/* With a `peak` of 0, it is that of an integer type, else the span of `a`. */
struct difference difference_of(const struct image *a, const struct image *b, double peak);

double difference_share(const struct difference *difference);
struct percentage {
    char text[16];
};
/* The share in up to 7 characters, with the sign. */
struct percentage difference_percentage(const struct difference *difference);
double difference_mean(const struct difference *difference);
double difference_psnr(const struct difference *difference); /* infinite if nothing differs */

/* 255 or 65535; 0 for a type with no usual range. */
double type_peak(samepix_type type);
/* Of the finite samples; zeros if there are none. */
void image_range(const struct image *image, double *low, double *high);

#endif
