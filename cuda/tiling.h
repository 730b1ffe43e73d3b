/* Lays out the tiles of kernels/tiles.cu. */
#ifndef CUDA_TILING_H
#define CUDA_TILING_H

#include "tables.h"

/* Gives the step's horizontal stage to a tile kernel, with `next` if that is a vertical stage that suits; it
 * may be NULL. `*taken` gets the number of stages, which is 0 if no tile fits shared memory. */
bool tiling_try(struct buffer *tables, struct route_step *step, const struct stage *next, int *taken,
                samepix_error *error);
/* Completes any step, once it is known how its output is laid out. */
bool tiling_add_offsets(struct buffer *tables, struct route_step *step, samepix_error *error);

#endif
