/* Turning an image upright by its EXIF orientation. */
#ifndef PIPELINE_ORIENT_H
#define PIPELINE_ORIENT_H

#include "codecs/picture.h"

void orient_pixels(const uint8_t *pixels, samepix_shape shape, int orientation, uint8_t *upright);

#endif
