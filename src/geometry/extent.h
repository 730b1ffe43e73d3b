/* Sizes as people write them. */
#ifndef GEOMETRY_EXTENT_H
#define GEOMETRY_EXTENT_H

#include "engine/dialects/dialect.h"

/* WxH, N, or h=H,w=W. With `open_side`, also Wx, xH, w=W and h=H. */
bool parse_extent(const char *text, bool open_side, struct extent *extent, samepix_error *error);

#endif
