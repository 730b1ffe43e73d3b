/* What follows a JPEG's end. */
#ifndef CODECS_JPEG_SEQUEL_H
#define CODECS_JPEG_SEQUEL_H

#include "codecs/codec.h"
#include "codecs/jpeg/segments.h"

/* Reads on from within the scan, past the end and past the rest of the group, and notes pictures that are
 * left out. `marker` is one that has just been read, or 0. */
bool jpeg_note_sequel(struct source *source, int marker, const struct image_group *group, samepix_shape first,
                      struct decoder *decoder, samepix_error *error);

#endif
