#include "dataset/containers/tfrecord.h"

#include <isa-l/crc.h>

#include "base/sample.h"

/* CRC-32C, rotated and offset as TensorFlow stores it. */
static uint32_t masked_checksum(const uint8_t *bytes, size_t size) {
    const uint32_t crc = ~crc32_iscsi((unsigned char *)bytes, (int)size, UINT32_MAX);
    return (crc >> 15 | crc << 17) + 0xa282ead8U;
}

bool tfrecord_read_length(const uint8_t *header, uint64_t *length) {
    *length = READ_AS(uint64_t, header);
    return READ_AS(uint32_t, header + 8) == masked_checksum(header, 8);
}

bool tfrecord_unwrap(struct bytes record, struct bytes *data, samepix_error *error) {
    uint64_t length = 0;
    if (record.size >= TFRECORD_HEADER_BYTES && !tfrecord_read_length(record.data, &length))
        return fail(error, SAMEPIX_BAD_INPUT, "the record's length fails its checksum");
    if (record.size < TFRECORD_FRAME_BYTES || length > MIN(record.size - TFRECORD_FRAME_BYTES, INT32_MAX))
        return fail(error, SAMEPIX_BAD_INPUT, "the record is truncated");
    *data = (struct bytes){record.data + TFRECORD_HEADER_BYTES, length};
    return READ_AS(uint32_t, data->data + length) == masked_checksum(data->data, length) ||
           fail(error, SAMEPIX_BAD_INPUT, "the record's data fail their checksum");
}

bool tfrecord_begin(struct buffer *output, samepix_error *error) {
    return buffer_append(output, (const uint8_t[TFRECORD_HEADER_BYTES]){0}, TFRECORD_HEADER_BYTES, error);
}

bool tfrecord_end(struct buffer *output, size_t start, samepix_error *error) {
    uint8_t *header = output->data + start;
    const size_t length = output->size - start - TFRECORD_HEADER_BYTES;
    if (length > INT32_MAX)
        return fail(error, SAMEPIX_TOO_LARGE, "the record is past TensorFlow's limit of 2 GiB");
    WRITE_AS(uint64_t, header, length);
    WRITE_AS(uint32_t, header + 8, masked_checksum(header, 8));
    const uint32_t checksum = masked_checksum(header + TFRECORD_HEADER_BYTES, length);
    return buffer_append(output, &checksum, sizeof checksum, error);
}
