/* The index and weight tables of torch.nn.functional.interpolate. */
#ifndef ENGINE_DIALECTS_TORCH_TABLES_H
#define ENGINE_DIALECTS_TORCH_TABLES_H

#include "engine/dialects/dialect.h"

/* torch has other kernels for channels-last tensors, and uses them for small outputs too. A planar image of
 * one pixel is also channels-last. */
static inline bool torch_goes_by_pixel(const samepix_spec *spec) {
    return spec->width + spec->height <= 128 ||
           (spec->input.width == 1 && spec->input.height == 1 && spec->input.channels > 3);
}

axis_builder torch_picks, torch_area_windows;
/* Real weights: binary32 for an f32 input, else binary64. */
axis_builder torch_weights;

/* The whole pass for 8-bit images, whose weights have 16 bits. */
bool torch_fixed_pass(struct pass *pass, const samepix_spec *spec, enum direction direction,
                      samepix_error *error);

#endif
