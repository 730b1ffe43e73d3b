/* Little CMS's transforms to sRGB. Making one takes longer than converting a photo, so they are kept. */
#ifndef CODECS_ICC_TRANSFORM_H
#define CODECS_ICC_TRANSFORM_H

#include "base/error.h"
#include "codecs/picture.h"

struct transform;

/* From the picture's ICC profile, or from L*a*b*, to RGB, both of `type`, with alpha if the picture has it.
 * For a palette it takes the RGBA entries. Leaves NULL if the profile is unusable. */
bool transform_find(const struct picture *picture, samepix_type type, struct transform **result,
                    samepix_error *error);
/* Any number of threads may share a transform. */
void transform_run(const struct transform *transform, const void *input, void *output, size_t count);
void transform_release(struct transform *transform);

/* As `find_release` of struct codec; NULL in a build without the library. */
extern bool (*const transform_find_release)(char *text, size_t capacity);

#endif
