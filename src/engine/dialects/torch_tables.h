/* The index and weight tables of torch.nn.functional.interpolate. */
#ifndef ENGINE_DIALECTS_TORCH_TABLES_H
#define ENGINE_DIALECTS_TORCH_TABLES_H

#include "engine/dialects/release.h"

/* All but the first come from where each build's compiler fused a product with a sum. */
enum torch_quirk {
    TORCH_DROPS_OUTSIDE_TAPS = 1 << 0, /* in 8-bit bicubic without antialias */
    TORCH_FUSED_SUMS = 1 << 1,         /* with antialias */
    TORCH_PLAIN_COORDINATE = 1 << 2,   /* in the separable binary32 bilinear */
    TORCH_FUSED_SINGLE_CUBIC = 1 << 3, /* every step of a cubic weight, not just the inner ones */
    TORCH_PLAIN_SINGLE_CUBIC = 1 << 4,
    TORCH_FUSED_DOUBLE_CUBIC = 1 << 5,
};

/* A planar image of one pixel is channels-last as well. */
static inline bool torch_is_channels_last(const samepix_spec *spec) {
    return spec->torch_layout == SAMEPIX_CHANNELS_LAST || (spec->input.width == 1 && spec->input.height == 1);
}

/* torch has other kernels for channels-last tensors, and uses them for small outputs too. */
static inline bool torch_goes_by_pixel(const samepix_spec *spec) {
    return spec->width + spec->height <= 128 || (torch_is_channels_last(spec) && spec->input.channels > 3);
}

/* For real bilinear without antialias. */
static inline bool torch_takes_four_taps(const samepix_spec *spec) {
    return torch_goes_by_pixel(spec) ||
           (spec->input.channels == 3 && spec->torch_threads != SAMEPIX_MANY_THREADS);
}

unsigned torch_felt_quirks(const samepix_spec *spec);

axis_builder torch_picks, torch_area_windows;
/* Real weights: binary32 for an f32 input, else binary64. */
axis_builder torch_weights;

/* The whole pass for 8-bit images, whose weights have 16 bits. */
bool torch_fixed_pass(struct pass *pass, const samepix_spec *spec, enum direction direction,
                      samepix_error *error);

#endif
