/* Conversion to sRGB through Little CMS, with the settings of Pillow's ImageCms. */
#ifndef CODECS_ICC_SRGB_H
#define CODECS_ICC_SRGB_H

#include "codecs/codec.h"

/* Makes an open decoder give sRGB. It may be replaced by another, which owns it; the caller closes whichever
 * is there afterwards, also after a failure. A picture with no usable profile stays as it is. */
bool decoder_convert_to_srgb(struct decoder **decoder, bool to_8_bits, samepix_error *error);

#endif
