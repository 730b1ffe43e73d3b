#ifndef STEPS_GAUSSIAN_BLUR_H
#define STEPS_GAUSSIAN_BLUR_H

#include "steps/step.h"

enum { MOST_KERNEL_SIDE = 127 };

/* `weights` are those across, and then those down. */
bool resolve_blur_by_weights(struct resolver *resolver, struct extent kernel, const float *weights);

#endif
