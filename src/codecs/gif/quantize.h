/* Any 8-bit picture as at most 256 colours, of which one may be transparent. */
#ifndef CODECS_GIF_QUANTIZE_H
#define CODECS_GIF_QUANTIZE_H

#include "codecs/codec.h"

struct gif_colors {
    int count, transparent; /* an index, or -1 */
    uint8_t rgb[256][3];
};

/* Indices, greys and any picture of few enough colours come through exactly. Others are split where they vary
 * most, with no dithering. Alpha under 128 is transparent. With `needs_clear` there is such an index even if
 * no pixel has it. */
bool quantize(const struct image *image, bool needs_clear, struct gif_colors *colors, uint8_t *indices,
              samepix_error *error);

#endif
