/* tf.train.Example, and the TensorProto that tf.io.serialize_tensor() makes. */
#ifndef DATASET_CONTAINERS_TF_EXAMPLE_H
#define DATASET_CONTAINERS_TF_EXAMPLE_H

#include "base/bytes.h"
#include "base/tensor.h"

/* The values are the field numbers in a tf.train.Feature. */
enum feature_kind { FEATURE_NONE, FEATURE_BYTES, FEATURE_FLOATS, FEATURE_INTEGERS };

struct feature {
    struct bytes name;
    enum feature_kind kind;
    /* The encoded list or, if `is_bare`, what its one field would hold: a string, or packed numbers. */
    struct bytes values;
    bool is_bare;
};

enum { MAX_FEATURES = 4096 };

/* Appends a struct feature to `features` for each one in the message. They point into it. */
bool example_parse(struct bytes message, struct buffer *features, samepix_error *error);
bool example_append(struct buffer *output, const struct feature *features, size_t count,
                    samepix_error *error);

/* Gives the next string or run of packed numbers, and takes it off `rest`. */
bool feature_next(struct feature *rest, struct bytes *piece);
/* False unless the feature is of that kind and has just one piece. */
bool feature_only_piece(struct feature feature, enum feature_kind kind, struct bytes *piece);
/* Appends the strings as lines, or the numbers with spaces between. */
bool feature_text(struct feature feature, struct buffer *text, samepix_error *error);

/* A float list or a serialised float32 tensor of rank below MAX_RANK. The elements are put in `storage`. */
bool feature_tensor(struct feature feature, struct buffer *storage, struct tensor *tensor,
                    samepix_error *error);
/* Appends a float32 tensor as a TensorProto. */
bool tensor_proto_append(struct buffer *output, const struct tensor *tensor, samepix_error *error);

#endif
