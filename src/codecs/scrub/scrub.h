/* A file that passes through unconverted must lose what a converted one would: GPS, names, serial numbers,
 * XMP, comments, thumbnails, and whatever trails the image. */
#ifndef CODECS_SCRUB_SCRUB_H
#define CODECS_SCRUB_SCRUB_H

#include "base/bytes.h"
#include "codecs/codec.h"

/* Appends a file with the same coded pixels and frames, and only the metadata that an encode would write: the
 * orientation and, unless `strip`, the colour. Where the format or this file cannot be cut safely, as with a
 * TIFF, a damaged file, or an orientation that `strip` would drop, `*is_cut` is false, nothing is appended,
 * and the caller must encode afresh. Fails only for lack of memory. */
bool image_scrub(struct bytes file, bool strip, struct buffer *output, bool *is_cut, samepix_error *error);

/* For each format: copies what is known to hold pixels, and writes the metadata of `kept`. SAMEPIX_BAD_INPUT
 * says that the file's structure is in doubt. */
typedef bool scrubber(struct bytes file, const struct picture *kept, struct buffer *output,
                      samepix_error *error);
scrubber scrub_jpeg, scrub_png, scrub_webp, scrub_gif;

#define fail_in_doubt(error) fail(error, SAMEPIX_BAD_INPUT, "the file's structure is in doubt")

#endif
