/* tf.train.Example, and the TensorProto that tf.io.serialize_tensor() makes. */
#ifndef DATASET_CONTAINERS_TF_EXAMPLE_H
#define DATASET_CONTAINERS_TF_EXAMPLE_H

#include "dataset/containers/fields.h"

/* Appends a struct field to `features` for each one in the message. They point into it. */
bool example_parse(struct bytes message, struct buffer *features, samepix_error *error);
bool example_append(struct buffer *output, const struct field *features, size_t count, samepix_error *error);

/* A float list or a serialised float32 tensor of up to MAX_EMBEDDING_RANK axes. The elements are put in
 * `storage`. */
bool feature_tensor(struct field feature, struct buffer *storage, struct tensor *tensor,
                    samepix_error *error);
/* Appends a float32 tensor as a TensorProto. */
bool tensor_proto_append(struct buffer *output, const struct tensor *tensor, samepix_error *error);

#endif
