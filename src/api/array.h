/* A caller's array as an image. */
#ifndef API_ARRAY_H
#define API_ARRAY_H

#include "codecs/codec.h"
#include "samepix_pipeline.h"

/* Leaves the image without pixels. */
bool array_describe(const samepix_input *input, const struct decode_options *options, struct image *image,
                    samepix_error *error);
/* Points the image at the array itself, or at a copy in `room` if that is not interleaved without gaps. */
bool array_gather(const samepix_input *input, struct image *image, struct buffer *room, samepix_error *error);

#endif
