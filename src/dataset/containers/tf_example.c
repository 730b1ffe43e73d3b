#include "dataset/containers/tf_example.h"

#include <inttypes.h>

#include "base/number.h"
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
enum { DT_FLOAT = 1 };

/* Steps over other fields, as every protocol buffer reader must. */
static bool next_numbered(struct bytes *rest, uint64_t number, struct bytes *value) {
    struct wire_field field;
    while (wire_read_field(rest, &field)) {
        if (field.number == number) {
            *value = field.value;
            return true;
        }
    }
    return false;
}

/* Of a field that is given twice, the last one counts. False for damage. */
static bool find_last(struct bytes message, uint64_t number, struct bytes *value) {
    *value = (struct bytes){0};
    while (next_numbered(&message, number, value))
        continue;
    return !message.size;
}

static bool parse_entry(struct bytes entry, struct feature *feature) {
    struct bytes value, unread;
    struct wire_field list;
    *feature = (struct feature){0};
    if (!find_last(entry, ENTRY_KEY, &feature->name) || !find_last(entry, ENTRY_VALUE, &value))
        return false;
    while (wire_read_field(&value, &list))
        if (list.number <= FEATURE_INTEGERS && list.type == WIRE_BYTES)
            *feature = (struct feature){feature->name, (enum feature_kind)list.number, list.value, false};
    return !value.size && find_last(feature->values, ITEM, &unread);
}

/* Of a key that a map gives twice, the last value counts. */
static bool set_feature(struct buffer *features, const struct feature *feature, samepix_error *error) {
    struct feature *earlier = (struct feature *)features->data;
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
    struct feature feature;
    bool is_sound = true;
    for (int count = 0; is_sound && !map.size && next_numbered(&message, ITEM, &map);) {
        while (next_numbered(&map, ITEM, &entry) && (is_sound = parse_entry(entry, &feature))) {
            if (++count > MAX_FEATURES)
                return fail(error, SAMEPIX_TOO_LARGE, "the record is past the limit of %d features",
                            MAX_FEATURES);
            if (!set_feature(features, &feature, error))
                return false;
        }
    }
    return (is_sound && !map.size && !message.size) ||
           fail(error, SAMEPIX_BAD_INPUT, "the record is not a tf.Example");
}

static size_t list_size(const struct feature *feature) {
    return feature->is_bare ? wire_field_size(feature->values.size) : feature->values.size;
}

static size_t value_size(const struct feature *feature) {
    return feature->kind ? wire_field_size(list_size(feature)) : 0;
}

static size_t entry_size(const struct feature *feature) {
    return wire_field_size(feature->name.size) + wire_field_size(value_size(feature));
}

static bool append_entry(struct buffer *output, const struct feature *feature, samepix_error *error) {
    if (!wire_begin(output, ITEM, WIRE_BYTES, entry_size(feature), error) ||
        !wire_append(output, ENTRY_KEY, feature->name, error) ||
        !wire_begin(output, ENTRY_VALUE, WIRE_BYTES, value_size(feature), error))
        return false;
    return !feature->kind ||
           (wire_begin(output, (int)feature->kind, WIRE_BYTES, list_size(feature), error) &&
            (feature->is_bare ? wire_append(output, ITEM, feature->values, error)
                              : buffer_append(output, feature->values.data, feature->values.size, error)));
}

bool example_append(struct buffer *output, const struct feature *features, size_t count,
                    samepix_error *error) {
    size_t size = 0;
    for (size_t index = 0; index < count; index++)
        size += wire_field_size(entry_size(&features[index]));
    bool done = wire_begin(output, ITEM, WIRE_BYTES, size, error);
    for (size_t index = 0; done && index < count; index++)
        done = append_entry(output, &features[index], error);
    return done;
}

bool feature_next(struct feature *rest, struct bytes *piece) {
    if (!rest->is_bare)
        return next_numbered(&rest->values, ITEM, piece);
    *piece = rest->values;
    *rest = (struct feature){.kind = rest->kind};
    return true;
}

bool feature_only_piece(struct feature feature, enum feature_kind kind, struct bytes *piece) {
    struct bytes second;
    return feature.kind == kind && feature_next(&feature, piece) && !feature_next(&feature, &second);
}

bool feature_text(struct feature feature, struct buffer *text, samepix_error *error) {
    struct bytes piece;
    char real[REAL_TEXT_SIZE];
    bool done = true;
    for (int count = 0; done && feature_next(&feature, &piece);) {
        uint64_t integer;
        if (feature.kind == FEATURE_BYTES)
            done = buffer_append(text, "\n", count++ > 0, error) &&
                   buffer_append(text, piece.data, piece.size, error);
        while (done && feature.kind == FEATURE_INTEGERS && wire_read_varint(&piece, &integer))
            done = buffer_printf(text, error, "%s%" PRId64, count++ ? " " : "", (int64_t)integer);
        for (size_t at = 0; done && feature.kind == FEATURE_FLOATS && at + 4 <= piece.size; at += 4)
            done = buffer_printf(text, error, "%s%s", count++ ? " " : "",
                                 format_real(READ_AS(float, piece.data + at), true, real));
    }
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
    while (next_numbered(&shape, SHAPE_DIM, &dim)) {
        if (tensor->rank == MAX_RANK - 1 || !read_number(dim, DIM_SIZE, &value))
            return false;
        tensor->dims[tensor->rank++] = (int64_t)value;
    }
    return !shape.size;
}

static bool gather(struct bytes message, uint64_t number, struct buffer *storage, samepix_error *error) {
    for (struct bytes piece; next_numbered(&message, number, &piece);)
        if (!buffer_append(storage, piece.data, piece.size, error))
            return false;
    return true;
}

bool feature_tensor(struct feature feature, struct buffer *storage, struct tensor *tensor,
                    samepix_error *error) {
    struct bytes proto;
    size_t bytes;
    *tensor = (struct tensor){.type = SAMEPIX_F32};
    storage->size = 0;
    if (feature.kind == FEATURE_FLOATS) {
        if (!gather(feature.values, ITEM, storage, error))
            return false;
        tensor->dims[tensor->rank++] = (int64_t)(storage->size / sizeof(float));
    } else if (!feature_only_piece(feature, FEATURE_BYTES, &proto) || !parse_tensor_shape(proto, tensor)) {
        return fail(error, SAMEPIX_BAD_INPUT,
                    "the embedding is neither a float list nor a serialised float32 tensor of up to %d axes",
                    MAX_RANK - 1);
    } else if (!gather(proto, TENSOR_CONTENT, storage, error) ||
               !gather(proto, TENSOR_FLOATS, storage, error)) {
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
