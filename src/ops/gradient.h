/* The gradient of a resize is another resize, with the weight tables transposed. */
#ifndef OPS_GRADIENT_H
#define OPS_GRADIENT_H

#include "resize/plan.h"

/* Appends the gradient of `resize` to `gradient`, whose output has the size of the resized image, any number
 * of channels, and the type to compute in: F32 or F64. */
bool chain_add_gradient(struct chain *gradient, const struct chain *resize, samepix_error *error);

#endif
