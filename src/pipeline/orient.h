/* Turning an image upright by its EXIF orientation. */
#ifndef PIPELINE_ORIENT_H
#define PIPELINE_ORIENT_H

#include "base/common.h"

samepix_shape oriented_shape(samepix_shape shape, int orientation);
void orient_pixels(const uint8_t *pixels, samepix_shape shape, int orientation, uint8_t *upright);

#endif
