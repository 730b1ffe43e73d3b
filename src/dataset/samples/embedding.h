/* Samples that hold features, and no image. */
#ifndef DATASET_SAMPLES_EMBEDDING_H
#define DATASET_SAMPLES_EMBEDDING_H

#include "dataset/containers/fields.h"
#include "recipe/recipe.h"

/* Takes the .npy file in `fields->image` as an embedding. */
bool embedding_from_array(struct fields *fields, enum embedding embedding, samepix_error *error);
/* Casts the values to `type`, unless that is 0, or else as the recipe says. They then lie in `cast` if they
 * changed. Appends them to `encoded` as a file of `format`. */
bool embedding_encode(const struct recipe *recipe, samepix_type type, struct tensor *values,
                      enum format format, struct buffer *cast, struct buffer *encoded, samepix_error *error);

#endif
