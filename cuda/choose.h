/* Which kernel runs the next stages, and over what grid. A fast kernel that does not suit leaves them to a
 * general one. */
#ifndef CUDA_CHOOSE_H
#define CUDA_CHOOSE_H

#include "tables.h"

/* Makes a zeroed step run the first of `stages`, and perhaps more: `*taken` in all. Their tables are copied.
 */
bool choose_step(struct buffer *tables, struct route_step *step, const struct stage *stages, int count,
                 int *taken, samepix_error *error);
/* Makes a zeroed step copy an image. */
void choose_copy(struct route_step *step, samepix_shape shape);
bool kernel_writes_planes(enum step_kernel kernel);

#endif
