/* Rows in the forms that files have. */
#ifndef CODECS_EXPAND_H
#define CODECS_EXPAND_H

#include "codecs/picture.h"

/* Writes a row of a picture of up to four channels as RGBA, of the same type, which is u8 or u16. */
void expand_row_to_rgba(const struct picture *picture, const uint8_t *row, uint8_t *rgba);
/* Samples of 1, 2 or 4 bits from `first` on. Each is multiplied by `factor`. */
void unpack_bits(const uint8_t *row, size_t first, size_t count, int bits, uint8_t factor, uint8_t *samples);
/* Between our order of bytes and the highest first. */
void swap_16_bits(const uint8_t *restrict samples, size_t count, uint8_t *restrict swapped);
/* Eight pixels to a byte, from the highest bit down. */
void pack_bilevel_row(const uint8_t *row, int32_t width, uint8_t *bits);
/* Makes an alpha channel of the transparent colour, in place. `shape` has that channel already. */
void key_to_alpha(const uint16_t key[3], samepix_shape shape, size_t count, uint8_t *pixels);
/* Padding, or a careless encoder, can leave indices past the palette. */
int palette_entries_needed(const struct image *image);

#endif
