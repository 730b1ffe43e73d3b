/* A sample's own JSON, as img2dataset writes it, or as Cityscapes lists its polygons. */
#include "dataset/annotations/format.h"
#include "dataset/annotations/json/row.h"

static bool probe_shapes(const char *name, struct bytes start) {
    struct scanner scanner = scanner_of(start);
    const struct bytes objects = peek_member(start, "objects"), first = peek_item(objects);
    return scan_peek(&scanner) == '{' &&
           (holds_shapes((struct bytes){0}, start) || roles_give_box(roles_of_numbers(start)) ||
            roles_give_box(roles_of_numbers(first)));
}

bool annotation_row_has_shapes(struct bytes object) {
    struct scanner scanner = scanner_of(object);
    struct bytes key;
    for (scan_enter(&scanner, '{'); scan_member(&scanner, &key);)
        if (!read_number(scan_value(&scanner), &(double){0}) && names_shapes(key))
            return true;
    return probe_shapes("", object);
}

static bool probe_sizes(const char *name, struct bytes start) {
    return roles_give_size(roles_of_numbers(start)) ||
           roles_give_size(roles_of_numbers(peek_member(start, "image"))) ||
           peek_member(start, "exif").size || peek_member(start, "geoData").size;
}

static bool rewrite(struct rewriter *rewriter, struct bytes content, samepix_error *error) {
    struct row_style style = {0};
    struct bytes row;
    bool is_gone;
    if (!read_json(content, &row, error))
        return false;
    if (!opens_with(row, '{'))
        return fail(error, SAMEPIX_BAD_INPUT, "it is not a JSON object");
    note_boxes(row, &style.signs);
    box_signs_add(&rewriter->signs, style.signs);
    put_range(rewriter, content.data, row.data);
    const bool done = put_row(rewriter, row, &style, &is_gone, error);
    put_range(rewriter, end_of(row), end_of(content));
    return done;
}

const struct annotation_type json_shapes_type = {
    "shapes in JSON",
    SCOPE_IMAGE,
    "json",
    .format = &(const struct annotation_format){" json * ", probe_shapes, .rewrite = rewrite},
};

const struct annotation_type json_sizes_type = {
    "sizes in JSON",
    SCOPE_IMAGE,
    "json",
    .is_incidental = true,
    .format = &(const struct annotation_format){" json * ", probe_sizes, .rewrite = rewrite},
};
