/* Pillow's convolution filters, which torch shares. */
#ifndef ENGINE_DIALECTS_PILLOW_FILTERS_H
#define ENGINE_DIALECTS_PILLOW_FILTERS_H

#include "base/common.h"
#include "engine/dialects/libm.h"

/* The filter's radius at a scale of 1. */
static inline double pillow_support(samepix_mode mode) {
    switch (mode) {
    case SAMEPIX_BOX: return 0.5;
    case SAMEPIX_BICUBIC: return 2;
    case SAMEPIX_MKS2013: return 2.5;
    case SAMEPIX_LANCZOS3: return 3;
    case SAMEPIX_MKS2021: return 4.5;
    default: return 1;
    }
}

static inline double pillow_sinc(double x) {
    return x == 0 ? 1 : libm_sin(x * M_PI) / (x * M_PI);
}

static inline double pillow_lanczos(double x) {
    return x >= -3 && x < 3 ? pillow_sinc(x) * pillow_sinc(x / 3) : 0;
}

static inline double pillow_hamming(double a) {
    if (a == 0 || a >= 1)
        return a == 0;
    const double angle = a * M_PI;
    return libm_sin(angle) / angle * (0.54F + 0.46F * libm_cos(angle));
}

/* Magic Kernel Sharp. */
static inline double pillow_mks2013(double a) {
    if (a < 0.5)
        return 17.0 / 16 - 1.75 * (a * a);
    return a < 1.5 ? (1 - a) * (1.75 - a) : a < 2.5 ? -0.125 * ((a - 2.5) * (a - 2.5)) : 0;
}

static inline double pillow_mks2021(double a) {
    if (a < 0.5)
        return 577.0 / 576 - 239.0 / 144 * (a * a);
    if (a < 1.5)
        return 35.0 / 36 * (a - 1) * (a - 239.0 / 140);
    if (a < 2.5)
        return 1.0 / 6 * (a - 2) * (65.0 / 24 - a);
    if (a < 3.5)
        return 1.0 / 36 * (a - 3) * (a - 3.75);
    return a < 4.5 ? -1.0 / 288 * ((a - 4.5) * (a - 4.5)) : 0;
}

ALWAYS_INLINE double pillow_filter(samepix_mode mode, double x) {
    const double a = fabs(x);
    switch (mode) {
    case SAMEPIX_BOX: return x > -0.5 && x <= 0.5;
    case SAMEPIX_BILINEAR: return a < 1 ? 1 - a : 0;
    case SAMEPIX_HAMMING: return pillow_hamming(a);
    case SAMEPIX_BICUBIC:
        return a < 1 ? (1.5 * a - 2.5) * a * a + 1 : a < 2 ? (((a - 5) * a + 8) * a - 4) * -0.5 : 0;
    case SAMEPIX_MKS2013: return pillow_mks2013(a);
    case SAMEPIX_MKS2021: return pillow_mks2021(a);
    default: return pillow_lanczos(x);
    }
}

#endif
