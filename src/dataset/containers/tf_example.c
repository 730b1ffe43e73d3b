#include "dataset/containers/tf_example.h"

#include "base/sample.h"
#include "dataset/containers/protobuf.h"

/* Field numbers. Each list or map here is field 1 of its message. */
enum { ITEM = 1, ENTRY_KEY = 1, ENTRY_VALUE = 2 };
enum {
    TENSOR_DTYPE = 1,
    TENSOR_SHAPE = 2,
    TENSOR_CONTENT = 4,
    TENSOR_FLOATS = 5,
    SHAPE_DIM = 2,
    DIM_SIZE = 1
};
enum { DT_FLOAT = 1, MAX_FILLED_BYTES = 64 << 20 };

/* Of a field that is given twice, the last one counts. False for damage. */
static bool find_last(struct bytes message, uint64_t number, struct bytes *value) {
    *value = (struct bytes){0};
    while (wire_next_numbered(&message, number, value))
        continue;
    return !message.size;
}

static bool parse_entry(struct bytes entry, struct field *feature) {
    struct bytes value, unread;
    struct wire_field list;
    *feature = (struct field){0};
    if (!find_last(entry, ENTRY_KEY, &feature->name) || !find_last(entry, ENTRY_VALUE, &value))
        return false;
    while (wire_read_field(&value, &list))
        if (list.number <= FIELD_INTEGERS && list.type == WIRE_BYTES)
            *feature = (struct field){feature->name, (enum field_kind)list.number, list.value, false};
    return !value.size && find_last(feature->values, ITEM, &unread);
}

/* Of a key that a map gives twice, the last value counts. */
static bool set_feature(struct buffer *features, const struct field *feature, samepix_error *error) {
    struct field *earlier = (struct field *)features->data;
    for (size_t index = 0; index < features->size / sizeof *feature; index++) {
        if (bytes_equal(earlier[index].name, feature->name)) {
            earlier[index] = *feature;
            return true;
        }
    }
    return buffer_append(features, feature, sizeof *feature, error);
}

bool example_parse(struct bytes message, struct buffer *features, samepix_error *error) {
    struct bytes map = {0}, entry;
    struct field feature;
    bool is_sound = true;
    for (int count = 0; is_sound && !map.size && wire_next_numbered(&message, ITEM, &map);) {
        while (wire_next_numbered(&map, ITEM, &entry) && (is_sound = parse_entry(entry, &feature))) {
            if (++count > MAX_FIELDS)
                return fail(error, SAMEPIX_TOO_LARGE, "the record is past the limit of %d features",
                            MAX_FIELDS);
            if (!set_feature(features, &feature, error))
                return false;
        }
    }
    return (is_sound && !map.size && !message.size) ||
           fail(error, SAMEPIX_BAD_INPUT, "the record is not a tf.Example");
}

static size_t list_size(const struct field *feature) {
    return feature->is_bare ? wire_field_size(feature->values.size) : feature->values.size;
}

static size_t value_size(const struct field *feature) {
    return feature->kind ? wire_field_size(list_size(feature)) : 0;
}

static size_t entry_size(const struct field *feature) {
    return wire_field_size(feature->name.size) + wire_field_size(value_size(feature));
}

static bool append_entry(struct buffer *output, const struct field *feature, samepix_error *error) {
    if (!wire_begin(output, ITEM, WIRE_BYTES, entry_size(feature), error) ||
        !wire_append(output, ENTRY_KEY, feature->name, error) ||
        !wire_begin(output, ENTRY_VALUE, WIRE_BYTES, value_size(feature), error))
        return false;
    return !feature->kind ||
           (wire_begin(output, (int)feature->kind, WIRE_BYTES, list_size(feature), error) &&
            (feature->is_bare ? wire_append(output, ITEM, feature->values, error)
                              : buffer_append(output, feature->values.data, feature->values.size, error)));
}

bool example_append(struct buffer *output, const struct field *features, size_t count, samepix_error *error) {
    size_t size = 0;
    for (size_t index = 0; index < count; index++)
        size += wire_field_size(entry_size(&features[index]));
    bool done = wire_begin(output, ITEM, WIRE_BYTES, size, error);
    for (size_t index = 0; done && index < count; index++)
        done = append_entry(output, &features[index], error);
    return done;
}

static bool read_number(struct bytes message, uint64_t number, uint64_t *value) {
    struct bytes encoded;
    *value = 0;
    return find_last(message, number, &encoded) && (!encoded.size || wire_read_varint(&encoded, value));
}

static bool parse_tensor_shape(struct bytes proto, struct tensor *tensor) {
    struct bytes shape, dim;
    uint64_t value;
    if (!read_number(proto, TENSOR_DTYPE, &value) || value != DT_FLOAT ||
        !find_last(proto, TENSOR_SHAPE, &shape))
        return false;
    while (wire_next_numbered(&shape, SHAPE_DIM, &dim)) {
        if (tensor->rank == MAX_EMBEDDING_RANK || !read_number(dim, DIM_SIZE, &value))
            return false;
        tensor->dims[tensor->rank++] = (int64_t)value;
    }
    return !shape.size;
}

static bool gather(struct bytes message, uint64_t number, struct buffer *storage, samepix_error *error) {
    for (struct bytes piece; wire_next_numbered(&message, number, &piece);)
        if (!buffer_append(storage, piece.data, piece.size, error))
            return false;
    return true;
}

/* A TensorProto may stop short, and its last value, or zero, then fills the rest. */
static bool repeat_last(const struct tensor *tensor, struct buffer *storage, samepix_error *error) {
    size_t bytes;
    if (!tensor_bytes(tensor, &bytes) || bytes <= storage->size || storage->size % sizeof(float))
        return true;
    if (bytes > MAX_FILLED_BYTES)
        return fail(error, SAMEPIX_TOO_LARGE, "the embedding is larger than the limit of %d MiB",
                    MAX_FILLED_BYTES >> 20);
    if (!buffer_reserve(storage, bytes, error))
        return false;
    const uint32_t last =
        storage->size ? READ_AS(uint32_t, storage->data + storage->size - sizeof(float)) : 0;
    for (; storage->size < bytes; storage->size += sizeof(float))
        WRITE_AS(uint32_t, storage->data + storage->size, last);
    return true;
}

bool feature_tensor(struct field feature, struct buffer *storage, struct tensor *tensor,
                    samepix_error *error) {
    struct bytes proto;
    size_t bytes;
    *tensor = (struct tensor){.type = SAMEPIX_F32};
    storage->size = 0;
    if (feature.kind == FIELD_FLOATS) {
        if (!gather(feature.values, ITEM, storage, error))
            return false;
        tensor->dims[tensor->rank++] = (int64_t)(storage->size / sizeof(float));
    } else if (!field_only_piece(feature, FIELD_BYTES, &proto) || !parse_tensor_shape(proto, tensor)) {
        return fail(error, SAMEPIX_BAD_INPUT,
                    "the embedding is neither a float list nor a serialised float32 tensor of up to %d axes",
                    MAX_EMBEDDING_RANK);
    } else if (!gather(proto, TENSOR_CONTENT, storage, error) ||
               (!storage->size &&
                !(gather(proto, TENSOR_FLOATS, storage, error) && repeat_last(tensor, storage, error)))) {
        return false;
    }
    tensor->data = storage->data;
    return (tensor_bytes(tensor, &bytes) && bytes && bytes == storage->size) ||
           fail(error, SAMEPIX_BAD_INPUT, "the embedding is empty, or its data do not fill its shape");
}

bool tensor_proto_append(struct buffer *output, const struct tensor *tensor, samepix_error *error) {
    uint8_t unread[MAX_VARINT_BYTES];
    size_t dim_sizes[MAX_RANK], shape_size = 0;
    for (int axis = 0; axis < tensor->rank; axis++) {
        dim_sizes[axis] = 1 + wire_encode_varint((uint64_t)tensor->dims[axis], unread);
        shape_size += wire_field_size(dim_sizes[axis]);
    }
    bool done = wire_begin(output, TENSOR_DTYPE, WIRE_VARINT, DT_FLOAT, error) &&
                wire_begin(output, TENSOR_SHAPE, WIRE_BYTES, shape_size, error);
    for (int axis = 0; done && axis < tensor->rank; axis++)
        done = wire_begin(output, SHAPE_DIM, WIRE_BYTES, dim_sizes[axis], error) &&
               wire_begin(output, DIM_SIZE, WIRE_VARINT, (uint64_t)tensor->dims[axis], error);
    return done && wire_append(output, TENSOR_CONTENT,
                               (struct bytes){tensor->data, tensor_count(tensor) * sizeof(float)}, error);
}
