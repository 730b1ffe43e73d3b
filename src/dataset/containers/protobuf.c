#include "dataset/containers/protobuf.h"

static struct bytes take(struct bytes *rest, size_t count) {
    const struct bytes taken = {rest->data, count};
    *rest = (struct bytes){rest->data + count, rest->size - count};
    return taken;
}

bool wire_read_varint(struct bytes *rest, uint64_t *value) {
    *value = 0;
    for (size_t index = 0; index < MIN(rest->size, MAX_VARINT_BYTES); index++) {
        *value |= (uint64_t)(rest->data[index] & 0x7f) << 7 * index;
        if (rest->data[index] < 0x80) {
            take(rest, index + 1);
            return true;
        }
    }
    return false;
}

bool wire_read_field(struct bytes *rest, struct wire_field *field) {
    struct bytes cursor = *rest;
    uint64_t tag, size;
    if (!wire_read_varint(&cursor, &tag) || tag < 8)
        return false;
    struct bytes after = cursor;
    switch (tag & 7) {
    case WIRE_FIXED32: size = 4; break;
    case WIRE_FIXED64: size = 8; break;
    case WIRE_VARINT:
        if (!wire_read_varint(&after, &size))
            return false;
        size = cursor.size - after.size;
        break;
    case WIRE_BYTES:
        if (!wire_read_varint(&cursor, &size))
            return false;
        break;
    default: return false;
    }
    if (size > cursor.size)
        return false;
    *field = (struct wire_field){tag >> 3, (enum wire_type)(tag & 7), take(&cursor, size)};
    *rest = cursor;
    return true;
}

size_t wire_encode_varint(uint64_t value, uint8_t bytes[MAX_VARINT_BYTES]) {
    size_t count = 0;
    for (; value >= 0x80; value >>= 7)
        bytes[count++] = (uint8_t)(value | 0x80);
    bytes[count++] = (uint8_t)value;
    return count;
}

size_t wire_field_size(size_t size) {
    uint8_t unread[MAX_VARINT_BYTES];
    return 1 + wire_encode_varint(size, unread) + size;
}

bool wire_begin(struct buffer *output, int number, enum wire_type type, uint64_t value,
                samepix_error *error) {
    uint8_t bytes[1 + MAX_VARINT_BYTES] = {(uint8_t)(number << 3 | (int)type)};
    return buffer_append(output, bytes, 1 + wire_encode_varint(value, bytes + 1), error);
}

bool wire_append(struct buffer *output, int number, struct bytes value, samepix_error *error) {
    return wire_begin(output, number, WIRE_BYTES, value.size, error) &&
           buffer_append(output, value.data, value.size, error);
}

bool wire_next_numbered(struct bytes *rest, uint64_t number, struct bytes *value) {
    struct wire_field field;
    while (wire_read_field(rest, &field)) {
        if (field.number == number) {
            *value = field.value;
            return true;
        }
    }
    return false;
}
