/* Making a Parquet file from the records that were packed. They are read twice: for the columns, and the
 * cells. Their pictures are read once. */
#include <errno.h>
#include <stdlib.h>
#include <strings.h>

#include "base/io/json.h"
#include "base/io/path.h"
#include "dataset/containers/kinds.h"
#include "dataset/containers/parquet/cells.h"
#include "dataset/containers/parquet/parquet.h"
#include "dataset/containers/tf_example.h"
#include "dataset/containers/tfrecord.h"

/* Hugging Face's own row groups have 100 images. */
enum { GROUP_ROWS = 100, GROUP_BYTES = 64 << 20 };
#define FEATURES_KEY "huggingface"

#define LEAF(format, name) (&(struct ArrowSchema){format, name, .flags = ARROW_NULLABLE})
#define PARENT(format, count, ...)                                                                           \
    {                                                                                                        \
        format, "", NULL, ARROW_NULLABLE, count, (struct ArrowSchema *[]) {                                  \
            __VA_ARGS__                                                                                      \
        }                                                                                                    \
    }
static const struct ArrowSchema image_type = PARENT("+s", 2, LEAF("z", "bytes"), LEAF("u", "path")),
                                texts_type = PARENT("+l", 1, LEAF("u", "item")),
                                blobs_type = PARENT("+l", 1, LEAF("z", "item")),
                                integers_type = PARENT("+l", 1, LEAF("l", "item")),
                                floats_type = PARENT("+l", 1, LEAF("f", "item"));

/* What the samples hold under one name. */
struct planned {
    char name[NAME_MAX + 1];
    const struct ArrowSchema *like; /* the input's column, or NULL */
    enum field_kind kind;
    bool has_pictures, has_blobs, has_lists, is_label;
    struct ArrowSchema schema;
};

struct writer {
    struct stream *packed;
    const struct joining *joining;
    struct ArrowSchema like, table;
    const char *rest; /* the field with the input's other columns; NULL if there is no such input */
    struct buffer planned, children, metadata;
    int64_t offset, pictures; /* of the next record, and of those that follow the one in hand */
    struct buffer record, features, text;
    samepix_error failure;
};

/* A record ends with the image's path, the image, and any label. */
static size_t place_of_path(const struct writer *writer) {
    const struct field *fields = (const struct field *)writer->features.data;
    const size_t count = writer->features.size / sizeof *fields;
    return count - (fields[count - 1].kind == FIELD_INTEGERS ? 3 : 2);
}

static bool fail_damaged(samepix_error *error) {
    return fail(error, SAMEPIX_IO_ERROR,
                "the rows of an earlier run are damaged; start again with --overwrite");
}

/* Leaves no features at the end. */
static bool read_record(struct writer *writer, samepix_error *error) {
    struct buffer *record = &writer->record;
    struct bytes message;
    uint64_t length;
    record->size = writer->features.size = 0;
    if (writer->offset == writer->packed->size)
        return true;
    if (!stream_read(writer->packed, writer->offset, TFRECORD_HEADER_BYTES, record, error))
        return false;
    if (record->size < TFRECORD_HEADER_BYTES || !tfrecord_read_length(record->data, &length) ||
        length > (uint64_t)writer->packed->size)
        return fail_damaged(error);
    if (!stream_read(writer->packed, writer->offset + TFRECORD_HEADER_BYTES,
                     length + TFRECORD_FRAME_BYTES - TFRECORD_HEADER_BYTES, record, error))
        return false;
    if (!tfrecord_unwrap(bytes_of_buffer(record), &message, error) ||
        !example_parse(message, &writer->features, error))
        return false;
    const struct field *fields = (const struct field *)writer->features.data;
    const size_t count = writer->features.size / sizeof *fields;
    struct picture_place image;
    if (count < 2 || place_of_path(writer) >= count ||
        !read_picture_place(&fields[place_of_path(writer) + 1], &image))
        return fail_damaged(error);
    writer->pictures = writer->offset + (int64_t)record->size;
    writer->offset = writer->pictures + (int64_t)(image.start + image.size);
    return writer->offset <= writer->packed->size || fail_damaged(error);
}

static size_t planned_count(const struct writer *writer) {
    return writer->planned.size / sizeof(struct planned);
}

static struct planned *planned_at(const struct writer *writer, size_t index) {
    return (struct planned *)writer->planned.data + index;
}

static size_t find_planned(const struct writer *writer, struct bytes name) {
    size_t index = 0;
    while (index < planned_count(writer) &&
           !bytes_equal(name, bytes_of_text(planned_at(writer, index)->name)))
        index++;
    return index;
}

static bool holds_picture(const struct field *field) {
    return read_picture_place(field, &(struct picture_place){0});
}

/* A picture's field, such as mask.png, loses its extension. */
static struct bytes name_of_column(struct bytes name, bool is_picture) {
    const uint8_t *dot = name.size ? memrchr(name.data, '.', name.size) : NULL;
    const size_t stem = dot ? (size_t)(dot - name.data) : 0;
    const bool is_cut =
        stem && is_picture && format_of_path(path_of("%.*s", (int)(name.size - stem), dot).text);
    return (struct bytes){name.data, is_cut ? stem : MIN(name.size, NAME_MAX)};
}

static struct bytes column_name(const struct field *field) {
    return name_of_column(field->name, holds_picture(field));
}

static bool plan_column(struct writer *writer, struct bytes name, const struct ArrowSchema *like,
                        samepix_error *error) {
    struct planned planned = {.like = like};
    if (find_planned(writer, name) < planned_count(writer))
        return true;
    if (planned_count(writer) == MAX_FIELDS)
        return fail(error, SAMEPIX_TOO_LARGE, "the samples are past the limit of %d columns", MAX_FIELDS);
    memcpy(planned.name, name.data, MIN(name.size, NAME_MAX));
    return buffer_append(&writer->planned, &planned, sizeof planned, error);
}

static bool is_rest(const struct writer *writer, const struct field *field) {
    return writer->rest && bytes_equal(field->name, bytes_of_text(writer->rest));
}

/* The image and the label come first. */
static bool plan_record(struct writer *writer, samepix_error *error) {
    const struct field *fields = (const struct field *)writer->features.data;
    const size_t count = writer->features.size / sizeof *fields, path = place_of_path(writer);
    for (size_t turn = 1; turn < count; turn++) {
        const size_t index = (path + turn) % count;
        struct field rest = fields[index];
        if (is_rest(writer, &rest))
            continue;
        if (!plan_column(writer, column_name(&rest), NULL, error))
            return false;
        struct planned *planned = planned_at(writer, find_planned(writer, column_name(&rest)));
        planned->kind = MAX(planned->kind, rest.kind);
        planned->is_label |= index == path + 2;
        planned->has_pictures |= holds_picture(&rest);
        size_t pieces = 0;
        for (struct bytes piece; fields[index].kind == FIELD_BYTES && field_next(&rest, &piece); pieces++)
            planned->has_blobs |= planned->has_pictures || !is_utf8((const char *)piece.data, piece.size);
        planned->has_lists |= pieces > 1;
    }
    return true;
}

static struct ArrowSchema schema_of(const struct planned *planned) {
    if (planned->has_pictures)
        return image_type;
    if (planned->like)
        return *planned->like;
    if (planned->is_label)
        return *LEAF("l", "");
    if (planned->kind > FIELD_BYTES)
        return planned->kind == FIELD_FLOATS ? floats_type : integers_type;
    if (planned->has_lists)
        return planned->has_blobs ? blobs_type : texts_type;
    return *LEAF(planned->has_blobs ? "z" : "u", "");
}

/* Metadata are a count, and then each key and each value after its size. */
static struct bytes find_features(const char *metadata) {
    int32_t count, sizes[2];
    if (!metadata)
        return bytes_of_text("{}");
    memcpy(&count, metadata, sizeof count);
    for (metadata += sizeof count; count--;) {
        const char *key = metadata + sizeof *sizes;
        memcpy(&sizes[0], metadata, sizeof *sizes);
        memcpy(&sizes[1], key + sizes[0], sizeof *sizes);
        const char *value = key + sizes[0] + sizeof *sizes;
        if (bytes_equal((struct bytes){(const uint8_t *)key, (size_t)sizes[0]}, bytes_of_text(FEATURES_KEY)))
            return (struct bytes){(const uint8_t *)value, (size_t)sizes[1]};
        metadata = value + sizes[1];
    }
    return bytes_of_text("{}");
}

static json_t *feature_of(const struct writer *writer, const struct planned *planned, json_t *old) {
    const struct joining *joining = writer->joining;
    if (planned->has_pictures)
        return json_pack("{ss}", "_type", "Image");
    if (!planned->is_label || !joining->has_new_labels)
        return old ? json_incref(old) : json_null();
    json_t *names = joining->class_count ? json_array() : json_null();
    for (size_t index = 0; index < joining->class_count; index++)
        json_push(&names, json_text(joining->classes[index]));
    return joining->class_count ? json_pack("{soss}", "names", names, "_type", "ClassLabel") : names;
}

/* They tell the datasets library which columns are images, and what the classes are called. */
static bool make_metadata(struct writer *writer, samepix_error *error) {
    const struct bytes text = find_features(writer->like.metadata);
    json_t *old = json_loadb((const char *)text.data, text.size, 0, NULL), *features = json_object();
    for (size_t index = 0; index < planned_count(writer); index++) {
        const struct planned *planned = planned_at(writer, index);
        json_t *feature = feature_of(
            writer, planned,
            json_object_get(json_object_get(json_object_get(old, "info"), "features"), planned->name));
        if (!json_is_null(feature))
            json_put(&features, planned->name, feature);
    }
    json_decref(old);
    writer->text.size = 0;
    return json_append_line(&writer->text, json_pack("{s{so}}", "info", "features", features), error) &&
           buffer_append(&writer->metadata, (const int32_t[]){1, (int32_t)strlen(FEATURES_KEY)},
                         2 * sizeof(int32_t), error) &&
           buffer_append(&writer->metadata, FEATURES_KEY, strlen(FEATURES_KEY), error) &&
           buffer_append(&writer->metadata, &(int32_t){(int32_t)writer->text.size}, sizeof(int32_t), error) &&
           buffer_append(&writer->metadata, writer->text.data, writer->text.size, error);
}

/* Puts it last, so that all the files have one order. If no sample here has it, its name tells its type. */
static bool plan_shared_field(struct writer *writer, const char *field, samepix_error *error) {
    static const char *const texts[] = {".txt", ".text", ".caption", ".json", ".jsonl", ".xml", ".csv", NULL};
    const struct path dotted = path_of(".%s", field);
    const char *label_key = writer->joining->options->label_key;
    const bool is_picture = is_image_extension(extension_of(dotted.text));
    const struct bytes name = name_of_column(bytes_of_text(field), is_picture);
    const size_t index = find_planned(writer, name), count = planned_count(writer);
    if (!strcasecmp(field, "cls") || (label_key && !strcasecmp(field, label_key)))
        return true;
    if (!plan_column(writer, name, NULL, error))
        return false;
    struct planned planned = *planned_at(writer, index);
    if (index == count) {
        planned.has_pictures = is_picture;
        planned.has_blobs = !has_extension_among(dotted.text, texts);
    }
    memmove(planned_at(writer, index), planned_at(writer, index + 1),
            (planned_count(writer) - index - 1) * sizeof planned);
    *planned_at(writer, planned_count(writer) - 1) = planned;
    return true;
}

/* A file whose samples were all skipped. */
static bool plan_empty(struct writer *writer, samepix_error *error) {
    const struct shard_options *options = writer->joining->options;
    const int64_t own = writer->like.release ? find_image_column(&writer->like, options->image_key) : -1;
    const struct bytes image = options->image_key
                                   ? first_key(options->image_key)
                                   : bytes_of_text(own < 0 ? "image" : writer->like.children[own]->name),
                       label = bytes_of_text(options->label_key ? options->label_key : "label");
    if (!plan_column(writer, image, NULL, error))
        return false;
    planned_at(writer, find_planned(writer, image))->has_pictures = true;
    planned_at(writer, find_planned(writer, image))->kind = FIELD_BYTES;
    if (writer->joining->has_new_labels && !plan_column(writer, label, NULL, error))
        return false;
    if (writer->joining->has_new_labels)
        planned_at(writer, find_planned(writer, label))->is_label = true;
    return true;
}

/* An input's column stays even if it is null throughout, so that the shards agree. */
static bool plan_table(struct writer *writer, samepix_error *error) {
    bool done = true;
    for (int64_t index = 0; done && index < writer->like.child_count; index++)
        done = plan_column(writer, bytes_of_text(writer->like.children[index]->name),
                           writer->like.children[index], error);
    while (done && (done = read_record(writer, error)) && writer->features.size)
        done = plan_record(writer, error);
    const struct bytes fields = writer->joining->fields;
    done = done && (writer->packed->size || plan_empty(writer, error));
    for (size_t at = 0; done && at < fields.size; at += strlen((const char *)fields.data + at) + 1)
        done = plan_shared_field(writer, (const char *)fields.data + at, error);
    size_t kept = 0;
    for (size_t index = 0; index < planned_count(writer); index++) {
        const struct planned *planned = planned_at(writer, index);
        if (planned->kind || !planned->like ||
            (writer->joining->keeps_columns &&
             !(writer->joining->options->image_key && is_file_column(planned->like))))
            *planned_at(writer, kept++) = *planned;
    }
    writer->planned.size = kept * sizeof(struct planned);
    for (size_t index = 0; done && index < kept; index++) {
        struct planned *planned = planned_at(writer, index);
        planned->schema = schema_of(planned);
        planned->schema.name = planned->name;
        planned->schema.flags |= ARROW_NULLABLE;
        done = buffer_append(&writer->children, &(struct ArrowSchema *){&planned->schema},
                             sizeof(struct ArrowSchema *), error);
    }
    done = done && make_metadata(writer, error);
    writer->table = (struct ArrowSchema){"+s",
                                         "",
                                         (const char *)writer->metadata.data,
                                         0,
                                         (int64_t)kept,
                                         (struct ArrowSchema **)writer->children.data};
    writer->offset = 0;
    return done;
}

static bool add_picture(struct writer *writer, struct column *column, struct picture_place place,
                        samepix_error *error) {
    return stream_read(writer->packed, writer->pictures + (int64_t)place.start, place.size, &column->data,
                       error) &&
           column_end_cell(column, error);
}

/* `path` may be NULL. */
static bool add_file(struct writer *writer, struct column *column, struct bytes content,
                     const struct field *path, samepix_error *error) {
    struct picture_place place;
    struct bytes name;
    const bool is_apart = read_picture_place(&(struct field){.kind = FIELD_BYTES, content, true}, &place);
    bool done = true;
    for (int64_t index = 0; done && index < column->schema.child_count; index++) {
        struct column *child = column->children[index];
        if (!strcmp(child->schema.name, "bytes"))
            done =
                is_apart ? add_picture(writer, child, place, error) : column_add_bytes(child, content, error);
        else
            done = path && field_only_piece(*path, FIELD_BYTES, &name) ? column_add_bytes(child, name, error)
                                                                       : column_add_null(child, error);
    }
    return done && column_end_cell(column, error);
}

static bool add_numbers(struct writer *writer, struct column *column, struct field field,
                        samepix_error *error) {
    struct buffer *text = &writer->text;
    const bool is_list = column->type.kind == ARROW_LIST;
    text->size = 0;
    if (!field_text(field, text, error) || !buffer_append(text, " ", text->size > 0, error))
        return false;
    for (size_t start = 0, at = 0; at < text->size; at++) {
        if (text->data[at] != ' ')
            continue;
        if (!column_add_json(is_list ? column->children[0] : column,
                             (struct bytes){text->data + start, at - start}, error))
            return false;
        start = at + 1;
    }
    return !is_list || column_end_cell(column, error);
}

static bool add_field(struct writer *writer, struct column *column, struct field field,
                      const struct field *path, samepix_error *error) {
    const bool is_list = column->type.kind == ARROW_LIST;
    if (field.kind > FIELD_BYTES)
        return add_numbers(writer, column, field, error);
    for (struct bytes piece; field.kind && field_next(&field, &piece);)
        if (!(column->type.kind == ARROW_STRUCT
                  ? add_file(writer, column, piece, path, error)
                  : column_add_bytes(is_list ? column->children[0] : column, piece, error)))
            return false;
    return !is_list || column_end_cell(column, error);
}

static bool add_rest(struct writer *writer, struct column *table, struct field field, samepix_error *error) {
    struct bytes json = {0}, key;
    field_only_piece(field, FIELD_BYTES, &json);
    struct scanner scanner = scanner_of(json);
    for (const bool is_object = scan_enter(&scanner, '{'); is_object && scan_member(&scanner, &key);) {
        const struct bytes value = scan_value(&scanner);
        writer->text.size = 0;
        if (!scanned_string(key, &writer->text, error))
            return false;
        const size_t index = find_planned(writer, bytes_of_text((const char *)writer->text.data));
        if (index == planned_count(writer))
            return fail(error, SAMEPIX_BAD_INPUT,
                        "the first Parquet input has no column %.80s; convert each kind of input on its own",
                        writer->text.data);
        if (!column_add_json(table->children[index], value, error))
            return false;
    }
    return true;
}

static bool add_record(struct writer *writer, struct column *table, samepix_error *error) {
    const struct field *fields = (const struct field *)writer->features.data;
    const size_t path = place_of_path(writer);
    bool done = true;
    for (size_t index = 0; done && index < writer->features.size / sizeof *fields; index++)
        done = index == path ||
               (is_rest(writer, &fields[index])
                    ? add_rest(writer, table, fields[index], error)
                    : add_field(writer, table->children[find_planned(writer, column_name(&fields[index]))],
                                fields[index], index == path + 1 ? &fields[path] : NULL, error));
    for (int64_t index = 0; done && index < table->schema.child_count; index++) {
        struct column *column = table->children[index];
        if (column->array.length > table->array.length + 1)
            return fail(error, SAMEPIX_BAD_INPUT, "a sample has several values for the column %.80s",
                        column->schema.name);
        done = column->array.length > table->array.length || column_add_null(column, error);
    }
    return done && column_end_cell(table, error);
}

static int give_schema(struct ArrowArrayStream *stream, struct ArrowSchema *schema) {
    struct writer *writer = stream->private_data;
    const struct column *table = column_create(&writer->table, &writer->failure);
    if (table)
        *schema = table->schema;
    return table ? 0 : ENOMEM;
}

static int give_batch(struct ArrowArrayStream *stream, struct ArrowArray *batch) {
    struct writer *writer = stream->private_data;
    struct column *table = column_create(&writer->table, &writer->failure);
    bool done = table;
    for (const int64_t start = writer->offset; done && table->array.length < GROUP_ROWS &&
                                               writer->offset - start < GROUP_BYTES &&
                                               writer->offset < writer->packed->size;)
        done = read_record(writer, &writer->failure) && add_record(writer, table, &writer->failure);
    batch->release = NULL;
    if (!done || !table->array.length) {
        column_free(table);
        return done ? 0 : EIO;
    }
    column_finish(table);
    *batch = table->array;
    return 0;
}

static const char *give_failure(struct ArrowArrayStream *stream) {
    return ((struct writer *)stream->private_data)->failure.message;
}

static void release_stream(struct ArrowArrayStream *stream) {
    stream->release = NULL;
}

bool parquet_join(struct stream *packed, int output, const struct joining *joining, samepix_error *error) {
    const samepix_parquet *host = joining->options->parquet;
    struct writer writer = {packed, joining};
    struct ArrowArrayStream stream = {give_schema, give_batch, give_failure, release_stream, &writer};
    bool done = joining->like < 0 || parquet_read_schema(host, joining->like, &writer.like, error);
    writer.rest = writer.like.release ? name_of_rest(&writer.like) : NULL;
    done = done && plan_table(&writer, error) && !host->write(host->context, &stream, output, error);
    if (!done && writer.failure.status)
        *error = writer.failure;
    if (writer.like.release)
        writer.like.release(&writer.like);
    struct buffer *buffers[] = {&writer.planned, &writer.children, &writer.metadata,
                                &writer.record,  &writer.features, &writer.text};
    for (size_t index = 0; index < COUNT_OF(buffers); index++)
        buffer_free(buffers[index]);
    return done;
}
