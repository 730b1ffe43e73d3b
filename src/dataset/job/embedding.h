/* Samples that hold features, and no image. */
#ifndef DATASET_JOB_EMBEDDING_H
#define DATASET_JOB_EMBEDDING_H

#include "dataset/job/batch.h"

/* Takes the .npy file in `fields->image` as an embedding. */
bool embedding_from_array(struct fields *fields, enum embedding embedding, samepix_error *error);
/* Casts the values, which then lie in `cast` if they changed, and appends them to `encoded` as a file of
 * `format`. */
bool embedding_encode(const struct batch_request *request, struct tensor *values, enum format format,
                      struct buffer *cast, struct buffer *encoded, samepix_error *error);

#endif
