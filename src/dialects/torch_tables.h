/* The index and weight tables of torch.nn.functional.interpolate. */
#ifndef DIALECTS_TORCH_TABLES_H
#define DIALECTS_TORCH_TABLES_H

#include "dialects/dialect.h"

/* torch has other kernels for small outputs. */
static inline bool torch_output_is_small(const samepix_spec *spec) {
    return spec->width + spec->height <= 128;
}

axis_builder torch_picks, torch_area_windows;
/* Real weights: binary32 for an f32 input, else binary64. */
axis_builder torch_weights;

/* Turns the real weights of a pass into 16-bit integers. */
void torch_quantise(struct pass *pass);

#endif
