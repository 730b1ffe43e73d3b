/* PBM, PGM, PPM and PFM. A file's kind follows its pixels, whatever its extension, as in Pillow. */
#ifndef CODECS_NETPBM_NETPBM_H
#define CODECS_NETPBM_NETPBM_H

#include "codecs/codec.h"

bool netpbm_encode(const struct image *image, const struct encode_options *options, struct buffer *output,
                   samepix_error *error);

#endif
