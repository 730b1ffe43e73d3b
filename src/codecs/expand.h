/* Rows in the forms that encoders need. */
#ifndef CODECS_EXPAND_H
#define CODECS_EXPAND_H

#include "codecs/picture.h"

/* Writes a row of a picture of up to four channels as RGBA, of the same type, which is u8 or u16. */
void expand_row_to_rgba(const struct picture *picture, const uint8_t *row, uint8_t *rgba);
/* Eight pixels to a byte, from the highest bit down. */
void pack_bilevel_row(const uint8_t *row, int32_t width, uint8_t *bits);
/* Padding, or a careless encoder, can leave indices past the palette. */
int palette_entries_needed(const struct image *image);

#endif
