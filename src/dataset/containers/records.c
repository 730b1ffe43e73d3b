/* A sample as a tf.Example in a TFRecord file. */
#include <inttypes.h>

#include "base/io/json.h"
#include "dataset/containers/container.h"
#include "dataset/containers/protobuf.h"
#include "dataset/containers/tf_example.h"
#include "dataset/containers/tfrecord.h"

static bool probe(struct bytes start) {
    uint64_t length;
    return start.size >= TFRECORD_HEADER_BYTES && tfrecord_read_length(start.data, &length);
}

/* TensorFlow tells names apart by their letter case. */
static struct field *find_exactly(const struct fields *fields, struct bytes name) {
    struct field *field = fields_find(fields, name);
    return field && bytes_equal(field->name, name) ? field : NULL;
}

/* The user's name comes first, and may be empty. `usual` ends with NULL. */
static struct field *find_first(const struct fields *fields, struct bytes given, const char *const *usual) {
    struct field *field = given.size ? find_exactly(fields, given) : NULL;
    while (!field && *usual)
        field = find_exactly(fields, bytes_of_text(*usual++));
    return field;
}

static struct bytes optional_name(const char *name) {
    return bytes_of_text(name ? name : "");
}

/* A label that is not one integer passes through, as the last field. */
static bool take_label(const struct shard_options *options, struct fields *fields, samepix_error *error) {
    struct field *found = find_first(fields, optional_name(options->label_key),
                                     (const char *const[]){"label", "image/class/label", NULL});
    if (!found)
        return true;
    const struct field label = *found;
    struct bytes piece;
    uint64_t value;
    fields_remove(fields, found);
    if (!field_only_piece(label, FIELD_INTEGERS, &piece) || !wire_read_varint(&piece, &value) || piece.size)
        return fields_add(fields, label, error);
    fields->label = (int64_t)value;
    fields->label_name = label.name;
    return true;
}

static bool parse(struct bytes record, struct fields *fields, samepix_error *error) {
    struct bytes message;
    return tfrecord_unwrap(record, &message, error) && example_parse(message, &fields->others, error);
}

static bool unpack(const struct shard_options *options, struct bytes record, struct fields *fields,
                   samepix_error *error) {
    if (!parse(record, fields, error) || !take_label(options, fields, error))
        return false;
    if (options->needs_label_key && !bytes_equal(fields->label_name, optional_name(options->label_key)))
        return fail_lacking_label(options, error);
    struct field *image = options->embedding || options->embedding_key
                              ? NULL
                              : find_first(fields, first_key(options->image_key),
                                           (const char *const[]){"image", "image/encoded", NULL});
    struct field *found = image ? image
                                : find_first(fields, optional_name(options->embedding_key),
                                             (const char *const[]){"image/embedding", NULL});
    if (!found)
        return fields_list_names(fields, &fields->text, error) &&
               fail(error, SAMEPIX_BAD_INPUT,
                    "the record has no image or embedding; name its feature with --image-key or "
                    "--embedding-key. It has: %.*s",
                    (int)MIN(fields->text.size, 250),
                    fields->text.size ? (const char *)fields->text.data : "");
    const struct field content = *found;
    fields_remove(fields, found);
    fields->content_name = content.name;
    if (options->needs_image_key && !bytes_equal(content.name, first_key(options->image_key)))
        return fail_lacking_image(options, error);
    if (image)
        return field_only_piece(content, FIELD_BYTES, &fields->image) ||
               fail(error, SAMEPIX_BAD_INPUT, "the image feature is not one string of bytes");
    fields->embedding = options->embedding             ? options->embedding
                        : content.kind == FIELD_FLOATS ? EMBEDDING_LIST
                                                       : EMBEDDING_TENSOR;
    return feature_tensor(content, &fields->storage, &fields->values, error);
}

struct lister {
    const struct shard_options *options;
    struct contents *contents;
    struct buffer record;
    struct fields fields;
};

static bool seeks_key(const struct lister *lister) {
    return (lister->options->image_key && !lister->contents->has_image_key) ||
           (lister->options->label_key && !lister->contents->has_label_key);
}

/* A bad record is reported in its turn. */
static bool look_inside(struct lister *lister, struct entry *entry, samepix_error *error) {
    struct fields *fields = &lister->fields;
    struct contents *contents = lister->contents;
    const struct bytes record = bytes_of_buffer(&lister->record);
    samepix_error unread;
    fields_clear(fields);
    if (seeks_key(lister) && parse(record, fields, &unread)) {
        const struct shard_options *options = lister->options;
        contents->has_image_key |= options->image_key && find_exactly(fields, first_key(options->image_key));
        contents->has_label_key |=
            options->label_key && find_exactly(fields, bytes_of_text(options->label_key));
        if (!contents->field_names &&
            !(fields_list_names(fields, &fields->text, error) &&
              contents_keep(contents, bytes_of_buffer(&fields->text), &contents->field_names, error)))
            return false;
    }
    fields_clear(fields);
    if (lister->options->needs_formats && unpack(lister->options, record, fields, &unread))
        entry->format = format_of_content(fields->image.data, fields->image.size);
    return true;
}

/* Leaves the entry's size 0 at the end of the file. */
static bool measure(struct lister *lister, struct stream *stream, struct entry *entry, samepix_error *error) {
    struct buffer *record = &lister->record;
    uint64_t length = 0;
    record->size = 0;
    if (!stream_read(stream, entry->offset, TFRECORD_HEADER_BYTES, record, error))
        return false;
    if (!record->size)
        return true;
    if (record->size == TFRECORD_HEADER_BYTES && !tfrecord_read_length(record->data, &length))
        return entry->number ? fail(error, SAMEPIX_BAD_INPUT,
                                    "the length of record %" PRId64 " fails its checksum; the rest is lost",
                                    entry->number)
                             : fail(error, SAMEPIX_BAD_INPUT, "not a TFRecord file");
    entry->size = (int64_t)MIN(length, INT64_MAX / 4) + TFRECORD_FRAME_BYTES;
    const bool is_wanted = lister->options->needs_formats || seeks_key(lister);
    if (is_wanted && entry->size <= MAX_SAMPLE_BYTES &&
        !(stream_read(stream, entry->offset + (int64_t)record->size, (size_t)entry->size - record->size,
                      record, error) &&
          look_inside(lister, entry, error)))
        return false;
    int64_t end = entry->offset + entry->size;
    return stream_reach(stream, &end, error) &&
           (end == entry->offset + entry->size ||
            fail(error, SAMEPIX_BAD_INPUT, "the file is truncated inside record %" PRId64, entry->number));
}

static bool list(struct stream *stream, const struct shard_options *options, struct contents *contents,
                 samepix_error *error) {
    struct lister lister = {options, contents};
    struct entry entry = {ENTRY_RECORD};
    bool done;
    while ((done = measure(&lister, stream, &entry, error)) && entry.size) {
        /* An embedding becomes an array. */
        entry.format = entry.format || !options->needs_formats ? entry.format : FORMAT_NPY;
        if (!(done = contents_add(contents, entry, NULL, NULL, error)))
            break;
        entry = (struct entry){ENTRY_RECORD, .offset = entry.offset + entry.size, .number = entry.number + 1};
    }
    buffer_free(&lister.record);
    fields_free(&lister.fields);
    return done;
}

static struct bytes choose_name(struct bytes given, struct bytes as_read, const char *usual) {
    return given.size ? given : as_read.size ? as_read : bytes_of_text(usual);
}

static bool add_feature(struct fields *fields, struct field feature, samepix_error *error) {
    return find_exactly(fields, feature.name) ? fail_field_taken(feature.name, error)
                                              : fields_add(fields, feature, error);
}

static bool add_content(const struct shard_options *options, struct fields *fields, samepix_error *error) {
    struct field content = {choose_name(first_key(options->image_key), fields->content_name, "image"),
                            FIELD_BYTES, fields->image, true};
    if (fields->embedding)
        content.name =
            choose_name(optional_name(options->embedding_key), fields->content_name, "image/embedding");
    if (fields->embedding == EMBEDDING_LIST) {
        content.kind = FIELD_FLOATS;
        content.values = (struct bytes){fields->values.data, tensor_count(&fields->values) * sizeof(float)};
    } else if (fields->embedding == EMBEDDING_TENSOR) {
        fields->text.size = 0;
        if (!tensor_proto_append(&fields->text, &fields->values, error))
            return false;
        content.values = bytes_of_buffer(&fields->text);
    }
    return add_feature(fields, content, error);
}

static bool pack(const struct shard_options *options, struct fields *fields, const char *key,
                 const char *extension, struct buffer *output, samepix_error *error) {
    uint8_t digits[MAX_VARINT_BYTES];
    const struct field label = {choose_name(optional_name(options->label_key), fields->label_name,
                                            fields->embedding ? "image/class/label" : "label"),
                                FIELD_INTEGERS,
                                {digits, wire_encode_varint((uint64_t)fields->label, digits)},
                                true};
    if (!add_content(options, fields, error) ||
        (fields->label != NO_LABEL && !add_feature(fields, label, error)))
        return false;
    size_t count;
    const struct field *features = fields_others(fields, &count);
    /* Protocol buffer readers refuse a record whose names are not UTF-8, as a tar member's may be. */
    for (size_t index = 0; index < count; index++)
        if (!is_utf8((const char *)features[index].name.data, features[index].name.size))
            return fail(error, SAMEPIX_BAD_INPUT, "the field name '%.*s' is not UTF-8, as a tf.Example needs",
                        (int)features[index].name.size, features[index].name.data);
    const size_t start = output->size;
    return tfrecord_begin(output, error) && example_append(output, features, count, error) &&
           tfrecord_end(output, start, error);
}

const struct container records_container = {
    .name = "tfrecord",
    .probe = probe,
    .may_be_compressed = true,
    .verifies_samples = true,
    .list_samples = list,
    .unpack = unpack,
    .pack = pack,
    .names_by_image_key = true,
    .feature_type = SAMEPIX_F32,
};
