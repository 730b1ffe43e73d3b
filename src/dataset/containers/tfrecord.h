/* TFRecord framing: a length, its checksum, the data, and their checksum. */
#ifndef DATASET_CONTAINERS_TFRECORD_H
#define DATASET_CONTAINERS_TFRECORD_H

#include "base/bytes.h"

enum { TFRECORD_HEADER_BYTES = 12, TFRECORD_FRAME_BYTES = 16 };

/* Reads TFRECORD_HEADER_BYTES bytes. False if their checksum is wrong. */
bool tfrecord_read_length(const uint8_t *header, uint64_t *length);
/* Checks one whole record, and finds the data in it. */
bool tfrecord_unwrap(struct bytes record, struct bytes *data, samepix_error *error);

/* Append the data between these two. `start` is the size that `output` had at first. */
bool tfrecord_begin(struct buffer *output, samepix_error *error);
bool tfrecord_end(struct buffer *output, size_t start, samepix_error *error);

#endif
