#include "dataset/containers/image_fields.h"

#include <ctype.h>
#include <stdio.h>

#include "dataset/containers/protobuf.h"

/* Fields point into the buffer, so it gets all its room at first. */
enum { REWRITTEN_BYTES = 512 };

/* Each with the sides that it lists. A name that need not mean the image must have been true of it. */
static const struct {
    const char *name, *sides;
    bool may_mean_other;
} size_fields[] = {
    {"image/width", "w"}, {"image/height", "h"}, {"image/channels", "c", true}, {"image/shape", "hwc"},
    {"width", "w", true}, {"height", "h", true}, {"channels", "c", true},       {"depth", "c", true},
};

static size_t encode_sides(const char *sides, samepix_shape shape, uint8_t *bytes) {
    size_t size = 0;
    for (; *sides; sides++)
        size += wire_encode_varint((uint64_t)(*sides == 'w'   ? shape.width
                                              : *sides == 'h' ? shape.height
                                                              : shape.channels),
                                   bytes + size);
    return size;
}

/* One that is right already keeps its encoding. */
static void rewrite(struct fields *fields, struct field *field, struct bytes before, size_t size) {
    const struct bytes after = {fields->rewritten.data + fields->rewritten.size, size};
    field->role = FIELD_HANDLED;
    fields->rewritten.size += size;
    if (!bytes_equal(before, after)) {
        field->values = after;
        field->is_bare = true;
    }
}

/* It keeps its spelling while it is true, and its letter case always. */
static void follow_format(struct fields *fields, struct field *field, enum format format) {
    struct bytes before;
    char name[16];
    int named;
    if (!field || !field_only_piece(*field, FIELD_BYTES, &before) || !before.size ||
        before.size >= sizeof name)
        return;
    field->role = FIELD_HANDLED;
    snprintf(name, sizeof name, "%.*s", (int)before.size, before.data);
    if (name_find(format_names, name, &named) && named == (int)format)
        return;
    uint8_t *text = fields->rewritten.data + fields->rewritten.size;
    size_t size = 0;
    for (const char *letter = name_of(format_names, (int)format); *letter; letter++)
        text[size++] = (uint8_t)(isupper(before.data[0]) ? toupper(*letter) : *letter);
    rewrite(fields, field, before, size);
}

bool repeats_private_metadata(struct bytes name, struct bytes value) {
    if (is_same_field_name(name, bytes_of_text("exif")))
        return value.size && (memmem(value.data, value.size, "GPS", 3) ||
                              memmem(value.data, value.size, "SerialNumber", 12));
    return bytes_equal(name, bytes_of_text("geoData")) || bytes_equal(name, bytes_of_text("geoDataExif"));
}

static void drop_exif(struct field *field) {
    struct bytes before;
    if (!field || !field_only_piece(*field, FIELD_BYTES, &before) ||
        !repeats_private_metadata(field->name, before))
        return;
    field->values = bytes_of_text("{}");
    field->is_bare = true;
}

bool fields_follow_image(struct fields *fields, samepix_shape input, samepix_shape output, enum format format,
                         samepix_error *error) {
    drop_exif(fields_find(fields, bytes_of_text("exif")));
    if (!fields->content_name.size || !fields->others.size)
        return true;
    if (!buffer_reserve(&fields->rewritten, REWRITTEN_BYTES, error))
        return false;
    for (size_t row = 0; row < COUNT_OF(size_fields); row++) {
        struct field *field = fields_find(fields, bytes_of_text(size_fields[row].name));
        uint8_t *room = fields->rewritten.data + fields->rewritten.size;
        const struct bytes true_before = {room, encode_sides(size_fields[row].sides, input, room)};
        struct bytes before;
        if (field && field_only_piece(*field, FIELD_INTEGERS, &before) &&
            (!size_fields[row].may_mean_other || bytes_equal(before, true_before)))
            rewrite(fields, field, before, encode_sides(size_fields[row].sides, output, room));
    }
    follow_format(fields, fields_find(fields, bytes_of_text("image/format")), format);
    return true;
}
