/* Turning an image upright by its EXIF orientation, and mirroring a result. */
#ifndef PIPELINE_ORIENT_H
#define PIPELINE_ORIENT_H

#include "codecs/picture.h"
#include "samepix_pipeline.h"

void orient_pixels(const uint8_t *pixels, samepix_shape shape, int orientation, uint8_t *upright);
/* Mirrors in place the `pixels` that `image` describes. */
void flip_image(const struct image *image, uint8_t *pixels, samepix_flip flip);

#endif
