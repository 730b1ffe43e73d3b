/* Building Arrow's arrays. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/number.h"
#include "dataset/containers/parquet/cells.h"

/* Only a root has private data, and it frees its children. */
static void release_schema(struct ArrowSchema *schema) {
    schema->release = NULL;
    column_free(schema->private_data);
}

static void release_array(struct ArrowArray *array) {
    array->release = NULL;
    column_free(array->private_data);
}

void column_free(struct column *column) {
    if (!column)
        return;
    for (int64_t child = 0; child < column->schema.child_count; child++)
        column_free(column->children[child]);
    free(column->children);
    free(column->schema.children);
    free(column->array.children);
    buffer_free(&column->validity);
    buffer_free(&column->values);
    buffer_free(&column->data);
    free(column);
}

static bool has_offsets(const struct column *column) {
    return column->type.kind >= ARROW_TEXT && column->type.kind <= ARROW_LIST;
}

static bool add_children(struct column *column, const struct ArrowSchema *like, samepix_error *error) {
    const size_t count = (size_t)like->child_count;
    column->children = calloc(count + 1, sizeof(struct column *));
    column->schema.children = calloc(count + 1, sizeof(struct ArrowSchema *));
    column->array.children = calloc(count + 1, sizeof(struct ArrowArray *));
    if (!column->children || !column->schema.children || !column->array.children)
        return fail_memory(error);
    for (size_t index = 0; index < count; index++) {
        struct column *child = column->children[index] = column_create(like->children[index], error);
        if (!child)
            return false;
        child->schema.private_data = child->array.private_data = NULL;
        column->schema.children[index] = &child->schema;
        column->array.children[index] = &child->array;
        column->array.child_count = ++column->schema.child_count;
    }
    return true;
}

struct column *column_create(const struct ArrowSchema *like, samepix_error *error) {
    struct column *column = calloc(1, sizeof *column);
    if (!column) {
        (void)fail_memory(error);
        return NULL;
    }
    const struct ArrowSchema *values = like->dictionary ? like->dictionary : like;
    const char *format = !strcmp(values->format, "vu")   ? "u"
                         : !strcmp(values->format, "vz") ? "z"
                                                         : values->format;
    column->type = arrow_type_of(format);
    column->schema = (struct ArrowSchema){
        format, like->name, like->metadata, like->flags & ARROW_NULLABLE, .release = release_schema, column};
    column->array = (struct ArrowArray){.buffers = column->buffers, .release = release_array, column};
    if (add_children(column, values, error) && buffer_reserve(&column->values, 1, error) &&
        buffer_reserve(&column->data, 1, error) &&
        buffer_append(&column->values, &(int64_t){0}, has_offsets(column) ? (size_t)column->type.width : 0,
                      error))
        return column;
    column_free(column);
    return NULL;
}

static bool add_bit(struct buffer *bits, int64_t place, bool bit, samepix_error *error) {
    if (!buffer_append(bits, "", place % 8 == 0, error))
        return false;
    bits->data[place / 8] |= (uint8_t)(bit << place % 8);
    return true;
}

static bool end_cell(struct column *column, bool is_valid, samepix_error *error) {
    const int64_t end =
        column->type.kind == ARROW_LIST ? column->children[0]->array.length : (int64_t)column->data.size;
    column->array.null_count += !is_valid;
    return buffer_append(&column->values, &end, has_offsets(column) ? (size_t)column->type.width : 0,
                         error) &&
           add_bit(&column->validity, column->array.length++, is_valid, error);
}

bool column_end_cell(struct column *column, samepix_error *error) {
    return end_cell(column, true, error);
}

bool column_add_null(struct column *column, samepix_error *error) {
    const enum arrow_kind kind = column->type.kind;
    bool done = kind != ARROW_BOOLEAN || add_bit(&column->values, column->array.length, false, error);
    for (int64_t index = 0;
         done && kind >= ARROW_SIGNED && kind <= ARROW_OPAQUE && index < column->type.width; index++)
        done = buffer_append(&column->values, "", 1, error);
    for (int64_t index = 0; done && kind == ARROW_FIXED_LIST && index < column->type.width; index++)
        done = column_add_null(column->children[0], error);
    for (int64_t index = 0; done && kind == ARROW_STRUCT && index < column->schema.child_count; index++)
        done = column_add_null(column->children[index], error);
    return done && end_cell(column, false, error);
}

static bool fail_type(const struct column *column, samepix_error *error) {
    return fail(
        error, SAMEPIX_BAD_INPUT,
        "the samples differ in what they hold in the column %.80s; convert each kind of input on its own",
        column->schema.name);
}

bool column_add_bytes(struct column *column, struct bytes bytes, samepix_error *error) {
    if (column->type.kind != ARROW_TEXT && column->type.kind != ARROW_BLOB)
        return fail_type(column, error);
    return buffer_append(&column->data, bytes.data, bytes.size, error) && end_cell(column, true, error);
}

static bool add_number(struct column *column, struct bytes json, samepix_error *error) {
    char text[64];
    const char *cursor = text;
    char *end;
    double real;
    snprintf(text, sizeof text, "%.*s", (int)MIN(json.size, sizeof text), json.data);
    if (!scan_real(&cursor, &real)) {
        const bool is_infinite = strcasestr(text, "inf");
        if (column->type.kind != ARROW_REAL || !(is_infinite || strcasestr(text, "nan")))
            return fail_type(column, error);
        real = !is_infinite ? NAN : *text == '-' ? -INFINITY : INFINITY;
    }
    const float single = (float)real;
    /* A double cannot hold every integer. */
    uint64_t integer = strtoull(text, &end, 10);
    integer = *end && column->type.kind != ARROW_REAL
                  ? (uint64_t)llround(fmax(real, column->type.kind == ARROW_UNSIGNED ? 0 : -9e18))
                  : integer;
    const void *value = column->type.kind != ARROW_REAL       ? (const void *)&integer
                        : column->type.width == sizeof single ? (const void *)&single
                                                              : &real;
    return buffer_append(&column->values, value, (size_t)column->type.width, error) &&
           end_cell(column, true, error);
}

static bool add_string(struct column *column, struct bytes json, samepix_error *error) {
    struct buffer *bytes = column->type.kind == ARROW_OPAQUE ? &column->values : &column->data;
    if (*json.data != '"' ||
        (column->type.kind == ARROW_OPAQUE && json.size != 2 + 2 * (size_t)column->type.width))
        return fail_type(column, error);
    if (column->type.kind == ARROW_TEXT) {
        if (!scanned_string(json, bytes, error))
            return false;
        bytes->size--;
    }
    for (size_t at = 1; column->type.kind != ARROW_TEXT && at + 2 < json.size; at += 2) {
        const uint8_t byte =
            (uint8_t)strtol((const char[]){(char)json.data[at], (char)json.data[at + 1], '\0'}, NULL, 16);
        if (!buffer_append(bytes, &byte, 1, error))
            return false;
    }
    return end_cell(column, true, error);
}

static bool add_items(struct column *column, struct bytes json, samepix_error *error) {
    struct scanner scanner = scanner_of(json);
    int64_t count = 0;
    if (!scan_enter(&scanner, '['))
        return fail_type(column, error);
    for (; scan_item(&scanner); count++)
        if (!column_add_json(column->children[0], scan_value(&scanner), error))
            return false;
    return column->type.kind == ARROW_LIST || count == column->type.width ? end_cell(column, true, error)
                                                                          : fail_type(column, error);
}

/* Its members are in the order of the columns that it was made from. */
static bool add_members(struct column *column, struct bytes json, samepix_error *error) {
    struct scanner scanner = scanner_of(json);
    struct bytes key;
    int64_t count = 0;
    for (const bool is_object = scan_enter(&scanner, '{'); is_object && scan_member(&scanner, &key);
         count++) {
        if (count == column->schema.child_count ||
            (!memchr(key.data, '\\', key.size) && *column->children[count]->schema.name &&
             !scanned_is(key, column->children[count]->schema.name)))
            return fail_type(column, error);
        if (!column_add_json(column->children[count], scan_value(&scanner), error))
            return false;
    }
    return count == column->schema.child_count ? end_cell(column, true, error) : fail_type(column, error);
}

bool column_add_json(struct column *column, struct bytes json, samepix_error *error) {
    if (!json.size || bytes_equal(json, bytes_of_text("null")))
        return column_add_null(column, error);
    switch (column->type.kind) {
    case ARROW_BOOLEAN:
        return add_bit(&column->values, column->array.length, *json.data == 't', error) &&
               end_cell(column, true, error);
    case ARROW_SIGNED:
    case ARROW_UNSIGNED:
    case ARROW_REAL: return add_number(column, json, error);
    case ARROW_OPAQUE:
    case ARROW_TEXT:
    case ARROW_BLOB: return add_string(column, json, error);
    case ARROW_LIST:
    case ARROW_FIXED_LIST: return add_items(column, json, error);
    case ARROW_STRUCT: return add_members(column, json, error);
    default: return fail_type(column, error);
    }
}

void column_finish(struct column *column) {
    const enum arrow_kind kind = column->type.kind;
    column->buffers[0] = column->validity.data;
    column->buffers[1] = column->values.data;
    column->buffers[2] = column->data.data;
    column->array.buffer_count = kind == ARROW_NULLS                        ? 0
                                 : kind >= ARROW_FIXED_LIST                 ? 1
                                 : kind == ARROW_TEXT || kind == ARROW_BLOB ? 3
                                                                            : 2;
    for (int64_t child = 0; child < column->schema.child_count; child++)
        column_finish(column->children[child]);
}
