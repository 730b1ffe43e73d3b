/* The parts of a PNG that are read straight from its chunks, with libdeflate in place of libpng's zlib. */
#ifndef CODECS_PNG_CHUNKS_H
#define CODECS_PNG_CHUNKS_H

#include "base/buffer.h"
#include "codecs/picture.h"

struct png_file {
    const uint8_t *bytes;
    size_t size;
};

/* Finds the ICC profile, which goes into `icc`, and the orientation. Damaged metadata is passed over. */
bool png_read_metadata(struct png_file file, struct picture *picture, struct buffer *icc,
                       samepix_error *error);

/* Decodes a flawless 8-bit file without interlacing in one go. False for anything else, which libpng then
 * reads or explains. */
bool png_decode_whole(struct png_file file, samepix_shape shape, struct buffer *pixels);

#endif
