/* A stream holds one row group at a time. An entry's number is its row, and its offset has the group and the
 * row in that. */
#include <stdlib.h>

#include "dataset/containers/parquet/cells.h"
#include "dataset/containers/parquet/parquet.h"
#include "dataset/containers/tf_example.h"

struct batch {
    struct ArrowArray array;
    int64_t end; /* of its rows in the group */
};

struct group {
    struct piece piece;
    int64_t number;
    struct buffer batches;
    samepix_error damage;
};

struct table {
    const samepix_parquet *host;
    bool may_lose_columns;
    void *file;
    struct ArrowSchema schema;
    int64_t image, label; /* columns; -1 for none */
    struct piece *group;  /* the last that was read, or NULL */
    struct buffer features, cells, json;
};

/* The kind of a feature that holds only the struct bytes of a cell. */
#define FIELD_LENT FIELD_FLOATS

static bool fail_stream(struct ArrowArrayStream *stream, samepix_error *error) {
    const char *cause = stream->get_last_error(stream);
    return fail(error, SAMEPIX_BAD_INPUT, "the Parquet file is damaged: %s",
                cause ? cause : "no cause is given");
}

static bool read_schema(const samepix_parquet *host, void *file, struct ArrowSchema *schema,
                        samepix_error *error) {
    struct ArrowArrayStream stream;
    if (host->read(file, -1, &stream, error))
        return false;
    const bool done = !stream.get_schema(&stream, schema) || fail_stream(&stream, error);
    stream.release(&stream);
    return done;
}

bool parquet_read_schema(const samepix_parquet *host, int descriptor, struct ArrowSchema *schema,
                         samepix_error *error) {
    void *file;
    if (host->open(host->context, descriptor, &file, error))
        return false;
    const bool done = read_schema(host, file, schema, error);
    host->close(file);
    return done;
}

static void free_group(struct piece *piece) {
    struct group *group = (struct group *)piece;
    struct batch *batches = (struct batch *)group->batches.data;
    for (size_t index = 0; index < group->batches.size / sizeof *batches; index++)
        batches[index].array.release(&batches[index].array);
    buffer_free(&group->batches);
    free(group);
}

static void close_table(void *state) {
    struct table *table = state;
    piece_let_go(&table->group);
    if (table->schema.release)
        table->schema.release(&table->schema);
    if (table->file)
        table->host->close(table->file);
    buffer_free(&table->features);
    buffer_free(&table->cells);
    buffer_free(&table->json);
    free(table);
}

const struct compression row_groups = {"Parquet", .destroy = close_table};

static bool may_hold_files(const struct ArrowSchema *column) {
    return is_file_column(column) || arrow_type_of(column->format).kind == ARROW_BLOB;
}

static int64_t find_keyed(const struct ArrowSchema *schema, struct bytes key) {
    for (int64_t index = 0; key.size && index < schema->child_count; index++)
        if (bytes_equal(key, bytes_of_text(schema->children[index]->name)))
            return index;
    return -1;
}

int64_t find_image_column(const struct ArrowSchema *schema, const char *key) {
    const int64_t named[] = {find_keyed(schema, first_key(key)), find_column(schema, "image"),
                             find_column(schema, "img"), find_column(schema, "jpg")};
    for (size_t index = 0; index < COUNT_OF(named); index++)
        if (named[index] >= 0 && may_hold_files(schema->children[named[index]]))
            return named[index];
    for (int turn = 0; turn < 2; turn++)
        for (int64_t index = 0; index < schema->child_count; index++)
            if ((turn ? may_hold_files : is_file_column)(schema->children[index]))
                return index;
    return -1;
}

static int64_t find_label(const struct ArrowSchema *schema, const char *key) {
    const int64_t named[] = {find_keyed(schema, first_key(key)), find_column(schema, "label"),
                             find_column(schema, "labels")};
    for (size_t index = 0; index < COUNT_OF(named); index++)
        if (named[index] >= 0 && !schema->children[named[index]]->dictionary &&
            strchr("csilCSIL", *schema->children[named[index]]->format))
            return named[index];
    return -1;
}

static struct table *open_table(const struct stream *stream, const struct shard_options *options,
                                samepix_error *error) {
    const samepix_parquet *host = options->parquet;
    if (!host || stream->memory || stream->start) {
        error_set(error, SAMEPIX_UNAVAILABLE,
                  host ? "a Parquet table cannot be read from there; name its file" : NO_PARQUET_MESSAGE);
        return NULL;
    }
    struct table *table = calloc(1, sizeof *table);
    if (!table) {
        (void)fail_memory(error);
        return NULL;
    }
    *table = (struct table){host, options->may_lose_columns};
    if (host->open(host->context, stream->descriptor, &table->file, error) ||
        !read_schema(host, table->file, &table->schema, error)) {
        close_table(table);
        return NULL;
    }
    table->image = find_image_column(&table->schema, options->image_key);
    table->label = find_label(&table->schema, options->label_key);
    return table;
}

static bool read_batches(const struct table *table, struct group *group, samepix_error *error) {
    struct ArrowArrayStream stream;
    struct batch batch = {0};
    if (table->host->read(table->file, group->number, &stream, error))
        return false;
    bool done;
    while ((done = !stream.get_next(&stream, &batch.array) || fail_stream(&stream, error)) &&
           batch.array.release) {
        batch.end += batch.array.length;
        if (!(done = buffer_append(&group->batches, &batch, sizeof batch, error))) {
            batch.array.release(&batch.array);
            break;
        }
    }
    stream.release(&stream);
    return done;
}

static const struct group *reach_group(struct table *table, int64_t number) {
    struct group *group = (struct group *)table->group;
    if (group && group->number == number)
        return group;
    piece_let_go(&table->group);
    if (!(group = malloc(sizeof *group)))
        return NULL;
    *group = (struct group){{1, free_group}, number};
    table->group = &group->piece;
    if (read_batches(table, group, &group->damage))
        group->damage.status = SAMEPIX_OK;
    return group;
}

static bool find_row(struct table *table, const struct entry *entry, struct arrow_cell *cell,
                     samepix_error *error) {
    const struct group *group = reach_group(table, entry->offset >> PIECE_SHIFT);
    if (!group)
        return fail_memory(error);
    if (group->damage.status)
        return fail(error, group->damage.status, "%s", group->damage.message);
    const struct batch *batch = (const struct batch *)group->batches.data;
    const int64_t row = entry->offset % (INT64_C(1) << PIECE_SHIFT);
    size_t count = group->batches.size / sizeof *batch;
    for (; count > 1; count -= count / 2)
        batch += batch[count / 2 - 1].end <= row ? count / 2 : 0;
    if (!count || row >= batch->end)
        return fail(error, SAMEPIX_BAD_INPUT, "the Parquet file is damaged: a row group lacks rows");
    *cell = arrow_cell_at(&table->schema, &batch->array, row - (batch->end - batch->array.length));
    return true;
}

/* Nothing if it is null. */
static struct bytes bytes_in(struct arrow_cell cell, const char *member) {
    if (cell.type.kind == ARROW_STRUCT && find_column(cell.schema, member) >= 0)
        cell = arrow_member(cell, find_column(cell.schema, member));
    return cell.type.kind == ARROW_BLOB || cell.type.kind == ARROW_TEXT ? arrow_bytes(cell)
                                                                        : (struct bytes){0};
}

static bool add_feature(struct table *table, const char *name, struct bytes value, samepix_error *error) {
    return buffer_append(&table->features, &(struct field){bytes_of_text(name), FIELD_BYTES, value, true},
                         sizeof(struct field), error);
}

/* `cells` has room for one of each column if they are lent, and else none. */
static bool add_cell(struct table *table, const char *name, struct bytes value, samepix_error *error) {
    if (table->cells.size < sizeof value)
        return add_feature(table, name, value, error);
    table->cells.size -= sizeof value;
    const struct bytes place = {memcpy(table->cells.data + table->cells.size, &value, sizeof value),
                                sizeof value};
    return buffer_append(&table->features, &(struct field){bytes_of_text(name), FIELD_LENT, place, true},
                         sizeof(struct field), error);
}

static bool add_other(struct table *table, struct arrow_cell row, int64_t column, samepix_error *error) {
    const struct ArrowSchema *schema = table->schema.children[column];
    const struct arrow_cell cell = arrow_member(row, column);
    const enum arrow_kind kind =
        arrow_type_of((schema->dictionary ? schema->dictionary : schema)->format).kind;
    if (kind == ARROW_TEXT || may_hold_files(schema)) {
        const struct bytes value = bytes_in(cell, "bytes");
        if (!value.data && bytes_in(cell, "path").size && !table->may_lose_columns)
            return fail(error, SAMEPIX_BAD_INPUT, "its column %.80s has only a path, and no bytes",
                        schema->name);
        return !value.data || add_cell(table, schema->name, value, error);
    }
    const size_t start = table->json.size;
    if (key_to_json(table->json.size ? "," : "{", schema->name, &table->json, error) &&
        cell_to_json(cell, &table->json, error))
        return true;
    const samepix_error cause = *error;
    table->json.size = start;
    return cause.status != SAMEPIX_NO_MEMORY &&
           (table->may_lose_columns ||
            fail(error, SAMEPIX_BAD_REQUEST, "its column %.80s: %.200s; take it out, or give --no-companions",
                 schema->name, cause.message));
}

/* The image, its path and the label come first, for parquet_unpack(). The last two may be empty. */
static bool append_row(struct table *table, struct arrow_cell row, struct buffer *output,
                       samepix_error *error) {
    const struct arrow_cell image = arrow_member(row, table->image),
                            label = table->label < 0 ? (struct arrow_cell){.type = {ARROW_NULLS}}
                                                     : arrow_member(row, table->label);
    const bool is_struct = image.type.kind == ARROW_STRUCT, has_label = label.type.kind != ARROW_NULLS;
    const int64_t class = has_label ? arrow_integer(label) : 0;
    const struct bytes content = bytes_in(image, "bytes"),
                       path = is_struct ? bytes_in(image, "path") : (struct bytes){0};
    table->features.size = table->json.size = 0;
    if (!content.data)
        return fail(error, SAMEPIX_BAD_INPUT,
                    path.size ? "its image has only a path, and no bytes" : "its image is null");
    bool done = add_cell(table, table->schema.children[table->image]->name, content, error) &&
                add_feature(table, PATH_SUFFIX, path, error) &&
                add_feature(table, has_label ? label.schema->name : "",
                            (struct bytes){(const uint8_t *)&class, has_label ? sizeof class : 0}, error);
    for (int64_t column = 0; done && column < table->schema.child_count; column++)
        done = column == table->image || column == table->label || add_other(table, row, column, error);
    return done &&
           (!table->json.size ||
            (buffer_append(&table->json, "}", 1, error) &&
             add_feature(table, name_of_rest(&table->schema), bytes_of_buffer(&table->json), error))) &&
           example_append(output, (const struct field *)table->features.data,
                          table->features.size / sizeof(struct field), error);
}

bool parquet_load(struct stream *stream, const struct contents *contents, const struct entry *entry,
                  struct buffer *output, samepix_error *error) {
    struct table *table =
        stream->state ? stream->state : (stream->state = open_table(stream, contents->options, error));
    struct arrow_cell row;
    if (!table || !find_row(table, entry, &row, error))
        return false;
    const size_t room = stream->loan ? (size_t)table->schema.child_count * sizeof(struct bytes) : 0;
    if (!buffer_reserve(&table->cells, room, error))
        return false;
    table->cells.size = room;
    if (!append_row(table, row, output, error))
        return false;
    if (stream->loan)
        (*stream->loan = table->group)->owners++;
    return true;
}

bool parquet_unpack(const struct shard_options *options, struct bytes sample, struct fields *fields,
                    samepix_error *error) {
    enum { IMAGE, PATH, LABEL, LEADING };
    struct bytes label;
    size_t count;
    if (!example_parse(sample, &fields->others, error))
        return false;
    struct field *all = fields_others(fields, &count);
    for (struct field *field = all; count && field < all + count; field++) {
        struct bytes place;
        if (!field_only_piece(*field, FIELD_LENT, &place))
            continue;
        *field = (struct field){field->name, FIELD_BYTES, .is_bare = true};
        memcpy(&field->values, place.data, sizeof field->values);
    }
    if (count < LEADING || !field_only_piece(all[IMAGE], FIELD_BYTES, &fields->image) ||
        !field_only_piece(all[PATH], FIELD_BYTES, &fields->path) ||
        !field_only_piece(all[LABEL], FIELD_BYTES, &label))
        return fail(error, SAMEPIX_BAD_INPUT, "two of its columns have one name");
    fields->content_name = all[IMAGE].name;
    fields->label_name = all[LABEL].name;
    if (label.size == sizeof fields->label)
        memcpy(&fields->label, label.data, sizeof fields->label);
    for (int index = 0; index < LEADING; index++)
        fields_remove(fields, all);
    if (options->needs_image_key && !bytes_equal(fields->content_name, first_key(options->image_key)))
        return fail_lacking_image(options, error);
    return !options->needs_label_key || bytes_equal(fields->label_name, first_key(options->label_key)) ||
           fail_lacking_label(options, error);
}

static bool note_columns(const struct table *table, const struct shard_options *options,
                         struct contents *contents, samepix_error *error) {
    struct buffer names = {0};
    bool done = true;
    contents->has_image_key = find_keyed(&table->schema, first_key(options->image_key)) >= 0;
    contents->has_label_key = find_keyed(&table->schema, first_key(options->label_key)) >= 0;
    for (int64_t column = 0; done && column < table->schema.child_count; column++)
        done = buffer_printf(&names, error, "%s%s", column ? ", " : "", table->schema.children[column]->name);
    done = done && contents_keep(contents, bytes_of_buffer(&names), &contents->field_names, error);
    buffer_free(&names);
    return done && (table->image >= 0 || fail(error, SAMEPIX_BAD_INPUT,
                                              "the Parquet table has no column of images. It has: %.250s",
                                              contents_text(contents, contents->field_names)));
}

/* A bad row is reported in its turn. */
static bool find_format(struct table *table, struct entry *entry, samepix_error *error) {
    struct arrow_cell row;
    if (!find_row(table, entry, &row, error))
        return !is_fault_of_system(error);
    const struct bytes image = bytes_in(arrow_member(row, table->image), "bytes");
    entry->format = image.size ? format_of_content(image.data, image.size) : FORMAT_UNKNOWN;
    return true;
}

/* The size of a row is a guess, which serves the budget. */
static bool add_groups(struct table *table, const struct shard_options *options, struct contents *contents,
                       samepix_error *error) {
    for (int64_t group = 0, first = 0, rows, bytes; group < INT32_MAX; group++, first += rows) {
        if (table->host->measure(table->file, group, &rows, &bytes, error))
            return false;
        if (rows < 0)
            return true;
        if (rows >= INT32_MAX - first)
            break;
        for (int64_t row = 0; row < rows; row++) {
            struct entry entry = {ENTRY_RECORD, FORMAT_UNKNOWN, group << PIECE_SHIFT | row,
                                  CLAMP(bytes / rows, 1, MAX_SAMPLE_BYTES), first + row};
            if ((options->needs_formats && !find_format(table, &entry, error)) ||
                !contents_add(contents, entry, NULL, NULL, error))
                return false;
        }
    }
    return fail(error, SAMEPIX_TOO_LARGE, "the Parquet table is past the limit of %d rows", INT32_MAX - 1);
}

bool parquet_list(struct stream *stream, const struct shard_options *options, struct contents *contents,
                  samepix_error *error) {
    struct table *table = open_table(stream, options, error);
    contents->options = options;
    if (!table)
        return false;
    const bool done =
        note_columns(table, options, contents, error) && add_groups(table, options, contents, error);
    close_table(table);
    return done;
}
