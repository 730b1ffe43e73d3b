/* The gradient of a resize is another resize, with the weight tables transposed. */
#ifndef ENGINE_OPS_GRADIENT_H
#define ENGINE_OPS_GRADIENT_H

#include "engine/plan/plan.h"

/* Makes `plan` the gradient of `resize`. It was started with the size of the resized image, and any channels
 * and type. `compute` is F32 or F64. */
bool plan_finish_gradient(samepix_plan *plan, const samepix_plan *resize, samepix_type compute,
                          samepix_type result, samepix_error *error);

#endif
