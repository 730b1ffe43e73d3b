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

/* Rows of pixels, and where they go. All but `width` and `height` is in bytes. */
struct float_block {
    const uint8_t *rgb;
    uint8_t *target;
    ptrdiff_t width, height, plane_stride;
    ptrdiff_t rgb_stride, row_stride;
    ptrdiff_t twin;  /* unless 0, each value is also stored this far on */
    ptrdiff_t ahead; /* from this block to one that will be written soon, which is fetched meanwhile */
};

typedef void planar_float_writer(const struct float_formula *formula, const struct float_block *block);
planar_float_writer avx2_write_planar_floats;

struct long_factor long_factor_of(double factor);
/* NULL unless the CPU has one, and by it the formula gives all of `table`: 256 floats for each channel. */
planar_float_writer *planar_float_writer_for(const struct float_formula *formula, const void *table,
                                             unsigned features);

#endif
