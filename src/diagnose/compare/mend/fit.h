/* How near a result comes to a target, if a line for each channel, a mirror and a swap of red and blue are
 * free. */
#ifndef DIAGNOSE_COMPARE_MEND_FIT_H
#define DIAGNOSE_COMPARE_MEND_FIT_H

#include "diagnose/compare/side.h"

/* An error below this is binary32's rounding. */
#define EXACT_FIT 2e-7

/* target(c) = scale[c] * result(c or its swap, mirrored) + offset[c]. */
struct likeness {
    samepix_flip flip;
    bool swaps;
    double scale[MAPPED_CHANNELS], offset[MAPPED_CHANNELS];
    double error;       /* the root mean square, as a share of the target's largest magnitude */
    double unexplained; /* the same, as a share of the target's deviation */
};

struct fit_target {
    samepix_shape shape;
    double magnitude;
    struct buffer samples, result; /* as binary32 */
};

/* On zeros, for one image of up to MAPPED_CHANNELS channels. */
bool fit_target_init(struct fit_target *target, const struct image *image, samepix_error *error);
void fit_target_free(struct fit_target *target);
/* The error is infinite for a result of another shape, and if a sample is not finite. */
struct likeness fit_measure(struct fit_target *target, const struct image *result);

#endif
