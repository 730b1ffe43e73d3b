/* Normalises 8-bit RGB into planes of floats, by arithmetic that is quicker than a table or a division. */
#ifndef ENGINE_KERNELS_PLANAR_FLOATS_H
#define ENGINE_KERNELS_PLANAR_FLOATS_H

#include "base/common.h"

/* x times this is fma(x, high, x * low). With a reciprocal, that nearly always rounds as the division does.
 */
struct long_factor {
    float high, low;
};

/* (x * scale - means) * gains */
struct float_formula {
    struct long_factor scale, gains[3];
    float means[3];
};

enum { FEWEST_PLANAR_FLOATS = 8 };

typedef void planar_float_writer(const struct float_formula *formula, const uint8_t *rgb, size_t count,
                                 uint8_t *target, size_t plane_stride);
planar_float_writer avx2_write_planar_floats;

#endif
