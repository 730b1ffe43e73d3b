/* Built-in inputs that bring out the differences between resizes. */
#ifndef DIAGNOSE_COMPARE_PATTERNS_H
#define DIAGNOSE_COMPARE_PATTERNS_H

#include "diagnose/held_image.h"

enum pattern { PATTERN_NONE, PATTERN_RAMP, PATTERN_CHECKERBOARD, PATTERN_CIRCLE, PATTERN_ZONE_PLATE };
extern const struct name pattern_names[];

/* A `size` of zeros takes the pattern's usual one. */
bool pattern_draw(enum pattern pattern, struct extent size, int64_t max_pixels, struct held_image *held,
                  samepix_error *error);

#endif
