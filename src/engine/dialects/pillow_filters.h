/* Pillow's convolution filters and their weight tables. */
#ifndef ENGINE_DIALECTS_PILLOW_FILTERS_H
#define ENGINE_DIALECTS_PILLOW_FILTERS_H

#include "engine/chain/axis.h"

enum { PILLOW_SHIFT = 22 };

/* The filter's radius at a scale of 1. */
double pillow_support(samepix_mode mode);
double pillow_lanczos(double x);

/* The table that maps inputs `start` to `end` onto the outputs: binary64, or with PILLOW_SHIFT fractional
 * bits. */
bool pillow_table(struct axis *axis, samepix_mode mode, float start, float end, bool fixed,
                  samepix_error *error);

#endif
