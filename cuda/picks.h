/* Turns a run of stages into the look-up of kernels/pick.cu. */
#ifndef CUDA_PICKS_H
#define CUDA_PICKS_H

#include "tables.h"

/* Gives the step as many of `stages` as suit, from the first, and `*taken` their number. */
bool picks_try(struct buffer *tables, struct route_step *step, const struct stage *stages, int count,
               int *taken, samepix_error *error);

#endif
