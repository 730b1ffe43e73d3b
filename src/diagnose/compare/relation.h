/* The simplest way to get one image from another by a mirror, a transposition, a shift, a swap of red and
 * blue, and a scale and an offset for each channel. */
#ifndef DIAGNOSE_COMPARE_RELATION_H
#define DIAGNOSE_COMPARE_RELATION_H

#include "codecs/picture.h"
#include "samepix_pipeline.h"

enum { RELATED_CHANNELS = 4 }; /* any further ones are not looked at */

/* other(x, y, c) = scale[c] * first(x - dx, y - dy, c or its swap) + offset[c]. */
struct relation {
    int32_t dx, dy, channels;
    bool swaps_red_and_blue, maps_values;
    samepix_flip flip;  /* of the other, before all that */
    bool is_transposed; /* likewise */
    double scale[RELATED_CHANNELS], offset[RELATED_CHANNELS];
    /* Roots of mean squares, in the other's units: of the error that is left, and of its samples. */
    double error, size;
    double mean[RELATED_CHANNELS], deviation[RELATED_CHANNELS]; /* of the other's samples */
};

/* Of the first image of two batches of one shape. Samples that are not finite are left out. */
struct relation relation_find(const struct image *first, const struct image *other);

/* The least step between neighbouring samples, in the channel where that is largest: one level, if the image
 * is 8-bit but for a scale and an offset. */
double image_level(const struct image *image);

#endif
