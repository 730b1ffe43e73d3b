/* A frame's indices in half of giflib's time. */
#ifndef CODECS_GIF_LZW_H
#define CODECS_GIF_LZW_H

#include "base/bytes.h"

enum { LZW_SLACK = 16 };

/* `codes` is a frame's sub-blocks joined, and `bits` the size of its indices. Both `codes` and `indices` have
 * LZW_SLACK more bytes. False at anything odd, which giflib then reads or explains. */
bool lzw_decode(struct bytes codes, unsigned bits, uint8_t *indices, size_t count);

#endif
