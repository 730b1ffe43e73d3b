/* The index and weight tables of cv2.resize. */
#ifndef ENGINE_DIALECTS_OPENCV_TABLES_H
#define ENGINE_DIALECTS_OPENCV_TABLES_H

#include "engine/dialects/release.h"

enum { OPENCV_SHIFT = 11, OPENCV_EXACT_SHIFT = 8 };

enum opencv_quirk {
    OPENCV_EARLY_PICKS = 1 << 0, /* nearest-exact starts 1/65536 early for even lengths too */
    OPENCV_RUNNING_PICKS = 1 << 1,
    /* These come with the bundled IPP, and touch its binary32 bilinear. */
    OPENCV_IPP_2021 = 1 << 2, /* fused positions, and the last inner samples of a row unfused */
    OPENCV_IPP_UNFUSED_BORDERS = 1 << 3,
    OPENCV_IPP_HALVES_BY_MEANS = 1 << 4,
};

/* Outputs per input, and inputs per output. */
double opencv_zoom(const samepix_spec *spec, enum direction direction);
double opencv_step(const samepix_spec *spec, enum direction direction);

/* Otherwise area is a kind of bilinear, on both axes. */
static inline bool opencv_area_shrinks(const samepix_spec *spec) {
    return opencv_step(spec, ALONG_X) >= 1 && opencv_step(spec, ALONG_Y) >= 1;
}

axis_builder opencv_picks;
/* Linear, cubic, Lanczos and the enlarging area: binary32 weights, or OPENCV_SHIFT bits for a u8 input. */
axis_builder opencv_weights;
axis_builder opencv_exact_weights; /* OPENCV_EXACT_SHIFT bits */
axis_builder opencv_area_weights;

/* Its weights are binary32 numbers either way. */
static inline samepix_type opencv_real_type(const samepix_spec *spec) {
    return spec->input.type == SAMEPIX_F64 ? SAMEPIX_F64 : SAMEPIX_F32;
}

#endif
