/* The protocol buffer wire format, as far as TensorFlow's records need it. */
#ifndef DATASET_CONTAINERS_PROTOBUF_H
#define DATASET_CONTAINERS_PROTOBUF_H

#include "base/bytes.h"

enum wire_type { WIRE_VARINT = 0, WIRE_FIXED64 = 1, WIRE_BYTES = 2, WIRE_FIXED32 = 5 };

struct wire_field {
    uint64_t number;
    enum wire_type type;
    struct bytes value; /* as encoded, so that one number looks like a packed list of one */
};

/* These two step past what they read. At the end or at damage they fail and stay, so `rest->size` tells
 * which. */
bool wire_read_varint(struct bytes *rest, uint64_t *value);
bool wire_read_field(struct bytes *rest, struct wire_field *field);
/* Steps over other fields, as every protocol buffer reader must. */
bool wire_next_numbered(struct bytes *rest, uint64_t number, struct bytes *value);

enum { MAX_VARINT_BYTES = 10 };
/* Returns the number of bytes. */
size_t wire_encode_varint(uint64_t value, uint8_t bytes[MAX_VARINT_BYTES]);
/* These three take field numbers below 16. The size is that of a whole field with `size` bytes in it. */
size_t wire_field_size(size_t size);
/* Appends a tag and a varint: the number itself, or the length of the bytes that are to follow. */
bool wire_begin(struct buffer *output, int number, enum wire_type type, uint64_t value, samepix_error *error);
bool wire_append(struct buffer *output, int number, struct bytes value, samepix_error *error);

#endif
