/* Reads the header of an ordinary JPEG. */
#ifndef CODECS_JPEG_HEADER_H
#define CODECS_JPEG_HEADER_H

#include "codecs/jpeg/frame.h"
#include "codecs/jpeg/segments.h"

enum header_kind {
    HEADER_ORDINARY,
    HEADER_OTHER, /* of another kind of JPEG, or odd in any way: libjpeg is the judge of those */
    HEADER_UNFINISHED,
};

/* `frame` and `segments` borrow from the file. The scan's data starts at `*size`. */
enum header_kind header_read(struct bytes file, struct frame *frame, struct segments *segments, size_t *size);

#endif
