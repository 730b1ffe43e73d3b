/* The few rows of a target that quick trials compute. */
#ifndef DIAGNOSE_IDENTIFY_BANDS_H
#define DIAGNOSE_IDENTIFY_BANDS_H

#include "recipe/resolve.h"

enum { MAX_BANDS = 4 };

struct bands {
    int count;
    int32_t height, tops[MAX_BANDS];
};

/* With a `unit_height`, the bands are whole rows of a lossy codec's blocks. */
struct bands bands_choose(const struct image *target, int32_t unit_height);
/* Moves the bands of an image of `shape` to its top. */
void bands_stack(const struct bands *bands, samepix_shape shape, uint8_t *pixels);
/* One less the correlation of two stacks, outside the padding of `placement`. Only their types may differ. */
double bands_unlikeness(const struct bands *bands, const struct placement *placement, samepix_shape shape,
                        const uint8_t *pixels, samepix_shape target_shape, const uint8_t *target);

#endif
