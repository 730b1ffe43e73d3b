/* Making a Parquet file from the records that were packed. They are read twice: for the columns, and the
 * cells. Their pictures are read once. */
#include <errno.h>
#include <stdlib.h>

#include "dataset/containers/parquet/writer.h"

/* Hugging Face's own row groups have 100 images. */
enum { GROUP_ROWS = 100, GROUP_BYTES = 64 << 20 };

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
