/* The fields in which a record describes its image, such as image/width. */
#ifndef DATASET_CONTAINERS_IMAGE_FIELDS_H
#define DATASET_CONTAINERS_IMAGE_FIELDS_H

#include "codecs/codec.h"
#include "dataset/containers/fields.h"

/* Makes them true of the new image, and marks them as handled. The input's size is the stored one. */
bool fields_follow_image(struct fields *fields, samepix_shape input, samepix_shape output, enum format format,
                         samepix_error *error);

/* Whether a field or a JSON member repeats an image's private metadata, as img2dataset and Google Takeout do.
 */
bool repeats_private_metadata(struct bytes name, struct bytes value);

#endif
