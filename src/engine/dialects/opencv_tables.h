/* The index and weight tables of cv2.resize. */
#ifndef ENGINE_DIALECTS_OPENCV_TABLES_H
#define ENGINE_DIALECTS_OPENCV_TABLES_H

#include "engine/dialects/dialect.h"

enum { OPENCV_SHIFT = 11, OPENCV_EXACT_SHIFT = 8 };

/* Inputs per output. */
double opencv_step(const samepix_spec *spec, enum direction direction);

/* Factors that are not the ratio of the two sizes make OpenCV call IPP's affine warp, not its resize. */
bool opencv_ipp_warps(const samepix_spec *spec);
/* The warp has other code for an image with a side of two pixels. */
bool opencv_ipp_warps_thin(const samepix_spec *spec);

axis_builder opencv_picks;
/* Linear, cubic, Lanczos and the enlarging area: binary32 weights, or OPENCV_SHIFT bits for a u8 input. */
axis_builder opencv_weights;
axis_builder opencv_exact_weights; /* OPENCV_EXACT_SHIFT bits */
axis_builder opencv_area_weights;
axis_builder opencv_ipp_weights;

#endif
