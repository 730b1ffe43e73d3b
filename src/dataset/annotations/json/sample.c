/* A sample's own JSON, as img2dataset writes it, or as Cityscapes lists its polygons. */
#include "dataset/annotations/format.h"
#include "dataset/annotations/json/row.h"

static unsigned find_roles(struct bytes start) {
    struct scanner scanner = scanner_of(start);
    struct bytes key;
    unsigned roles = 0;
    double unread;
    for (const bool is_object = scan_enter(&scanner, '{'); is_object && scan_member(&scanner, &key);)
        roles |= read_number(scan_value(&scanner), &unread) ? 1U << role_of(key) : 0;
    return roles;
}

static bool probe_shapes(const char *name, struct bytes start) {
    struct scanner scanner = scanner_of(start);
    const struct bytes objects = peek_member(start, "objects"), first = peek_item(objects);
    return scan_peek(&scanner) == '{' &&
           (holds_shapes((struct bytes){0}, start) || roles_give_box(find_roles(start)) ||
            roles_give_box(find_roles(first)));
}

static bool probe_sizes(const char *name, struct bytes start) {
    return roles_give_size(find_roles(start)) || roles_give_size(find_roles(peek_member(start, "image"))) ||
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
