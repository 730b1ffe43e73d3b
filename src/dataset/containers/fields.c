#include "dataset/containers/fields.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/number.h"
#include "base/sample.h"
#include "dataset/containers/protobuf.h"

void piece_let_go(struct piece **piece) {
    if (*piece && !--(*piece)->owners)
        (*piece)->free(*piece);
    *piece = NULL;
}

void fields_clear(struct fields *fields) {
    piece_let_go(&fields->piece);
    *fields = (struct fields){.label = NO_LABEL,
                              .others = fields->others,
                              .names = fields->names,
                              .storage = fields->storage,
                              .text = fields->text,
                              .rewritten = fields->rewritten};
    fields->others.size = fields->names.size = fields->storage.size = fields->text.size = 0;
    fields->rewritten.size = 0;
}

void fields_free(struct fields *fields) {
    piece_let_go(&fields->piece);
    buffer_free(&fields->others);
    buffer_free(&fields->names);
    buffer_free(&fields->storage);
    buffer_free(&fields->text);
    buffer_free(&fields->rewritten);
}

bool fields_add(struct fields *fields, struct field field, samepix_error *error) {
    return buffer_append(&fields->others, &field, sizeof field, error);
}

static int folded(uint8_t letter) {
    return letter == '/' ? '_' : letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter;
}

bool is_same_field_name(struct bytes a, struct bytes b) {
    bool same = a.size == b.size;
    for (size_t at = 0; same && at < a.size; at++)
        same = folded(a.data[at]) == folded(b.data[at]);
    return same;
}

struct field *fields_find(const struct fields *fields, struct bytes name) {
    size_t count;
    struct field *others = fields_others(fields, &count), *alike = NULL;
    for (size_t index = 0; index < count; index++) {
        if (bytes_equal(others[index].name, name))
            return &others[index];
        if (!alike && is_same_field_name(others[index].name, name))
            alike = &others[index];
    }
    return alike;
}

void fields_remove(struct fields *fields, struct field *field) {
    fields->others.size -= sizeof *field;
    memmove(field, field + 1, fields->others.size - (size_t)((uint8_t *)field - fields->others.data));
}

bool fail_field_taken(struct bytes name, samepix_error *error) {
    return fail(error, SAMEPIX_BAD_INPUT, "the sample has another field called '%.*s' already",
                (int)name.size, name.data);
}

bool fields_list_names(const struct fields *fields, struct buffer *text, samepix_error *error) {
    size_t count;
    const struct field *others = fields_others(fields, &count);
    for (size_t index = 0; index < count; index++)
        if (!buffer_append(text, ", ", index ? 2 : 0, error) ||
            !buffer_append(text, others[index].name.data, others[index].name.size, error))
            return false;
    return true;
}

bool field_next(struct field *rest, struct bytes *piece) {
    if (!rest->is_bare)
        return wire_next_numbered(&rest->values, 1, piece);
    *piece = rest->values;
    *rest = (struct field){.kind = rest->kind};
    return true;
}

bool field_only_piece(struct field field, enum field_kind kind, struct bytes *piece) {
    struct bytes second;
    return field.kind == kind && field_next(&field, piece) && !field_next(&field, &second);
}

bool field_text(struct field field, struct buffer *text, samepix_error *error) {
    struct bytes piece;
    char real[REAL_TEXT_SIZE];
    bool done = true;
    for (int count = 0; done && field_next(&field, &piece);) {
        uint64_t integer;
        if (field.kind == FIELD_BYTES)
            done = buffer_append(text, "\n", count++ > 0, error) &&
                   buffer_append(text, piece.data, piece.size, error);
        while (done && field.kind == FIELD_INTEGERS && wire_read_varint(&piece, &integer))
            done = buffer_printf(text, error, "%s%" PRId64, count++ ? " " : "", (int64_t)integer);
        for (size_t at = 0; done && field.kind == FIELD_FLOATS && at + 4 <= piece.size; at += 4)
            done = buffer_printf(text, error, "%s%s", count++ ? " " : "",
                                 format_real(READ_AS(float, piece.data + at), true, real));
    }
    return done;
}

bool label_from_text(struct bytes text, int64_t *label) {
    char digits[32];
    int64_t number;
    text = without_byte_order_mark(text);
    if (!text.size || text.size >= sizeof digits)
        return false;
    snprintf(digits, sizeof digits, "%.*s", (int)text.size, text.data);
    const char *cursor = digits + strspn(digits, " \t");
    if (!scan_integer(&cursor, &number) || cursor[strspn(cursor, " \t\r\n")])
        return false;
    *label = number;
    return true;
}

bool fail_lacking_image(const struct shard_options *options, samepix_error *error) {
    const struct bytes key = first_key(options->image_key);
    return fail(error, SAMEPIX_BAD_INPUT, "it has no field '%.*s', which --image-key names",
                (int)MIN(key.size, 80), key.data);
}

bool fail_lacking_label(const struct shard_options *options, samepix_error *error) {
    return fail(error, SAMEPIX_BAD_INPUT,
                "it has no whole number in the field '%.80s', which --label-key names", options->label_key);
}
