/* What a JPEG's markers say, and what follows its end. */
#ifndef CODECS_JPEG_MARKERS_H
#define CODECS_JPEG_MARKERS_H

#include "codecs/codec.h"
#include "codecs/jpeg/errors.h"

#define XMP_PREFIX "http://ns.adobe.com/xap/1.0/"

/* Both need the APP1 and APP2 markers saved. */
void jpeg_find_orientations(const struct jpeg_decompress_struct *info, struct picture *picture);
/* Reads on from where libjpeg stands, past the end and past any images that belong to this one, and notes a
 * further image. libjpeg cannot continue afterwards. */
bool jpeg_note_sequel(struct jpeg_decompress_struct *info, struct source *source, struct decoder *decoder,
                      samepix_error *error);

#endif
