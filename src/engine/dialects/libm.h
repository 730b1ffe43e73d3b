/* The only functions of the C library that results depend on and that IEEE 754 does not fix. The reference
 * libraries call glibc's, so another C library can change the last bit of a Lanczos, Hamming or Gaussian
 * weight. A port that must not would put its own versions here. */
#ifndef ENGINE_DIALECTS_LIBM_H
#define ENGINE_DIALECTS_LIBM_H

#include <math.h>

static inline double libm_sin(double x) {
    return sin(x);
}

static inline float libm_sinf(float x) {
    return sinf(x);
}

static inline double libm_cos(double x) {
    return cos(x);
}

static inline double libm_exp(double x) {
    return exp(x);
}

#endif
