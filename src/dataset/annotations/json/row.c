#include "dataset/annotations/json/row.h"

#include "base/io/path.h"
#include "dataset/annotations/json/classes.h"
#include "dataset/annotations/json/shapes.h"
#include "dataset/annotations/lines.h"
#include "dataset/annotations/moving.h"
#include "dataset/containers/image_fields.h"

enum { FRACTION_PLACES = 6 };

struct moved_box {
    struct bounds box;
    enum cut cut;
    double share;
};

/* One JSON object. */
struct group {
    const struct row_style *style;
    int depth;
    bool may_give_size, gives_size;
    struct bytes given[ROLE_OTHER + 1];
    unsigned present;
    unsigned numbers;          /* the roles that have one */
    double values[ROLE_BOXES]; /* their new values */
    unsigned changed;
    int places;

    struct bytes class; /* or a list of them */
    enum box_format format;
    bool is_column, has_fractions;
    struct buffer boxes; /* a struct moved_box for each */
    size_t item;         /* of the list in hand */
    enum role list_role;
    bool is_gone;
};

static bool fail_form(samepix_error *error) {
    return fail(
        error, SAMEPIX_BAD_REQUEST,
        "its boxes could be given by corners, by a corner and sides, or by a centre; give --box-format "
        "xyxy, xywh or cxcywh");
}

static bool overhangs(const struct rewriter *rewriter, struct bytes box) {
    enum { OVERHANG = 2 };
    const struct extent size = rewriter->map.from;
    double at[4];
    return read_four(box, at) &&
           (at[0] + at[2] > size.width + OVERHANG || at[1] + at[3] > size.height + OVERHANG);
}

/* A plain resize treats all forms alike. */
static bool choose_form(struct rewriter *rewriter, struct group *group, samepix_error *error) {
    struct box_signs signs = group->style->signs;
    struct scanner scanner = scanner_of(group->given[ROLE_BOXES]);
    const bool heeds_peers = !group->style->is_listed && !signs.not_corners && rewriter->image->peer_boxes;
    signs.overhangs = !group->is_column && overhangs(rewriter, group->given[ROLE_BOXES]);
    for (scan_enter(&scanner, '['); group->is_column && scan_item(&scanner);)
        signs.overhangs |= overhangs(rewriter, scan_value(&scanner));
    rewriter->signs.overhangs |= signs.overhangs && !rewriter->evidence;
    group->format = rewriter->options->box_format ? rewriter->options->box_format
                    : heeds_peers                 ? rewriter->image->peer_boxes
                                                  : box_format_shown(signs);
    return group->format || group->style->is_listed || (rewriter->stretches && !rewriter->needs_boxes) ||
           fail_form(error);
}

static struct bounds bounds_in(const struct rewriter *rewriter, const struct group *group,
                               const double at[4]) {
    const struct extent unit = group->has_fractions ? rewriter->map.from : (struct extent){1, 1};
    const double share = group->format == BOXES_BY_CENTRE ? 0.5 : 0, left = at[0] - share * at[2],
                 top = at[1] - share * at[3];
    const bool has_corners = group->format == BOXES_BY_CORNERS;
    return (struct bounds){left * unit.width, top * unit.height,
                           (at[2] + (has_corners ? 0 : left)) * unit.width,
                           (at[3] + (has_corners ? 0 : top)) * unit.height};
}

static void numbers_of(const struct rewriter *rewriter, const struct group *group, struct bounds box,
                       double at[4]) {
    const struct extent unit = group->has_fractions ? rewriter->map.to : (struct extent){1, 1};
    const double share = group->format == BOXES_BY_CENTRE ? 0.5 : 0;
    const bool has_corners = group->format == BOXES_BY_CORNERS;
    at[0] = (box.left + share * (box.right - box.left)) / unit.width;
    at[1] = (box.top + share * (box.bottom - box.top)) / unit.height;
    at[2] = (box.right - (has_corners ? 0 : box.left)) / unit.width;
    at[3] = (box.bottom - (has_corners ? 0 : box.top)) / unit.height;
}

static bool add_box(struct rewriter *rewriter, struct group *group, struct bounds box, samepix_error *error) {
    struct moved_box moved = {box};
    if (!group->is_column || !opens_with(group->class, '['))
        name_object_by(rewriter, group->class);
    if (box.right < box.left || box.bottom < box.top)
        return fail(error, SAMEPIX_BAD_INPUT, "a box has a negative width or height");
    moved.cut = move_box(rewriter, &moved.box);
    moved.share = moved.cut ? share_shown(rewriter, box) : 1;
    count_object(rewriter, moved.cut);
    if (moved.cut != CUT_ALL)
        mark_box(rewriter, moved.box);
    group->is_gone = !group->is_column && moved.cut == CUT_ALL;
    return buffer_append(&group->boxes, &moved, sizeof moved, error);
}

static bool add_listed_box(struct rewriter *rewriter, struct group *group, struct bytes value,
                           samepix_error *error) {
    double at[4];
    if (!read_four(value, at))
        return fail(error, SAMEPIX_BAD_INPUT, "a box is not a list of four numbers");
    return add_box(rewriter, group, bounds_in(rewriter, group, at), error);
}

/* Fractions show nothing of their form, and a plain resize leaves them as they are. */
static bool move_listed_boxes(struct rewriter *rewriter, struct group *group, samepix_error *error) {
    const struct bytes value = group->given[ROLE_BOXES], first = peek_item(value);
    struct scanner scanner = scanner_of(value), classes = scanner_of(group->class);
    if (!first.size || opens_with(first, '{') || opens_with(first, ']'))
        return true;
    group->has_fractions = !group->style->signs.has_pixels;
    if (group->has_fractions &&
        (!group->style->signs.count || (rewriter->stretches && !rewriter->needs_boxes)))
        return true;
    group->is_column = opens_with(first, '[');
    if (!choose_form(rewriter, group, error))
        return false;
    if (group->has_fractions && !rewriter->options->box_format)
        return fail_form(error);
    if (!group->is_column)
        return add_listed_box(rewriter, group, value, error);
    const bool has_classes = opens_with(group->class, '[') && count_items(group->class) == count_items(value);
    scan_enter(&classes, '[');
    for (scan_enter(&scanner, '['); scan_item(&scanner);) {
        if (opens_with(group->class, '['))
            name_object_by(rewriter,
                           has_classes && scan_item(&classes) ? scan_value(&classes) : (struct bytes){0});
        if (!add_listed_box(rewriter, group, scan_value(&scanner), error))
            return false;
    }
    return true;
}

static void set_pair(struct group *group, enum role first, double x, double y) {
    group->values[first] = x;
    group->values[first + 1] = y;
    group->changed |= 3U << first;
}

/* A box whose numbers are members: two pairs, in pixels or fractions. */
static bool move_members(struct rewriter *rewriter, struct group *group, enum role first, enum role second,
                         samepix_error *error) {
    const double *values = group->values;
    double at[] = {values[first], values[first + 1], values[second], values[second + 1]};
    group->has_fractions = MAX(at[2], at[3]) <= 1.1;
    if (!add_box(rewriter, group, bounds_in(rewriter, group, at), error))
        return false;
    numbers_of(rewriter, group, ((const struct moved_box *)group->boxes.data)->box, at);
    group->places = group->has_fractions ? FRACTION_PLACES : group->places;
    set_pair(group, first, at[0], at[1]);
    set_pair(group, second, at[2], at[3]);
    return true;
}

static bool move_corners(struct rewriter *rewriter, struct group *group, samepix_error *error) {
    group->format = BOXES_BY_CORNERS;
    return move_members(rewriter, group, ROLE_LEFT, ROLE_RIGHT, error);
}

/* The x and the y may be the corner's or the centre's, and a plain resize treats those alike. */
static bool move_sides(struct rewriter *rewriter, struct group *group, samepix_error *error) {
    const enum role sides =
        has_roles(group->numbers, ROLE_BOX_WIDTH, ROLE_BOX_HEIGHT) ? ROLE_BOX_WIDTH : ROLE_WIDTH;
    const double *at = group->values, across = rewriter->map.matrix[0][0], down = rewriter->map.matrix[1][1];
    group->format = rewriter->options->box_format;
    if (group->format && group->format != BOXES_BY_CORNERS)
        return move_members(rewriter, group, ROLE_X, sides, error);
    if (!rewriter->stretches || rewriter->needs_boxes)
        return fail(error, SAMEPIX_BAD_REQUEST,
                    "a box's x and y could be its corner or its centre; give --box-format xywh or cxcywh");
    count_object(rewriter, CUT_NONE);
    if (MAX(at[sides], at[sides + 1]) > 1.1) {
        set_pair(group, ROLE_X, at[ROLE_X] * across, at[ROLE_Y] * down);
        set_pair(group, sides, at[sides] * across, at[sides + 1] * down);
    }
    return true;
}

static bool put_group(struct rewriter *rewriter, struct bytes object, struct group *group,
                      samepix_error *error);

static bool edit_child(struct rewriter *rewriter, void *context, struct bytes key, struct bytes value,
                       samepix_error *error) {
    struct group *parent = context;
    struct group child = {parent->style, parent->depth + 1,
                          key.size && parent->may_give_size && !parent->gives_size};
    const size_t start = rewriter->text.size;
    if (role_of(parent->given[ROLE_OTHER]) == ROLE_BOXES)
        child.class = parent->class;
    if (!opens_with(value, '{')) {
        put_bytes(rewriter, value);
        return check_not_stale(rewriter, parent->given[ROLE_OTHER], value, error);
    }
    if (!put_group(rewriter, value, &child, error))
        return false;
    parent->is_gone |= child.is_gone && key.size;
    rewriter->text.size = child.is_gone && !key.size ? start : rewriter->text.size;
    return true;
}

/* The value of one object, or its item in a list beside the boxes. Puts nothing to keep it. */
static bool put_value(struct rewriter *rewriter, const struct group *group, enum role role,
                      struct bytes value, samepix_error *error) {
    const struct moved_box *moved = (const struct moved_box *)group->boxes.data + group->item;
    const struct bounds box = moved->box;
    struct segmentation unread;
    double area, at[4];
    numbers_of(rewriter, group, box, at);
    if (role == ROLE_BOXES && (group->format > BOXES_BY_SIDES || group->has_fractions))
        put_list(rewriter, at, 4, group->has_fractions ? FRACTION_PLACES : PIXEL_PLACES);
    else if (role == ROLE_BOXES)
        put_box(rewriter, box);
    else if (role == ROLE_AREA && read_number(value, &area))
        put_number(rewriter, area * area_scale(rewriter) * moved->share, PIXEL_PLACES);
    return role != ROLE_SEGMENTATION || put_segmentation(rewriter, value, &unread, error);
}

static bool edit_item(struct rewriter *rewriter, void *context, struct bytes key, struct bytes value,
                      samepix_error *error) {
    struct group *group = context;
    const size_t start = rewriter->text.size;
    const bool is_kept = ((const struct moved_box *)group->boxes.data)[group->item].cut != CUT_ALL;
    const bool done = !is_kept || put_value(rewriter, group, group->list_role, value, error);
    if (is_kept && rewriter->text.size == start)
        put_bytes(rewriter, value);
    group->item++;
    return done;
}

static bool put_beside_boxes(struct rewriter *rewriter, struct group *group, struct bytes key,
                             struct bytes value, samepix_error *error) {
    const enum role role = role_of(key);
    const bool is_known =
        role == ROLE_AREA || role == ROLE_SEGMENTATION || value.data == group->given[ROLE_BOXES].data;
    group->item = 0;
    group->list_role = is_known ? role : ROLE_OTHER;
    if (group->is_column && count_items(value) == group->boxes.size / sizeof(struct moved_box))
        return (is_known || check_not_stale(rewriter, key, value, error)) &&
               put_edited(rewriter, value, (struct editor){group, edit_item}, error);
    if (group->is_column || !is_known)
        return check_not_stale(rewriter, key, value, error);
    if (group->is_gone)
        put_text(rewriter, "null");
    return group->is_gone || put_value(rewriter, group, role, value, error);
}

static void put_polygon(struct rewriter *rewriter, struct group *group) {
    const enum cut cut = move_polygon(rewriter);
    if (!group->boxes.size) {
        name_object_by(rewriter, group->class);
        count_object(rewriter, cut);
        group->is_gone = cut == CUT_ALL;
    }
    rewriter->polygon.size = cut == CUT_ALL ? 0 : rewriter->polygon.size;
    put_pairs(rewriter);
    mark_outline(rewriter, true, !group->boxes.size);
}

/* A row may name further images, such as a conditioning_file_name. */
static bool check_other_name(const struct rewriter *rewriter, const struct group *group, struct bytes key,
                             struct bytes value, samepix_error *error) {
    const struct bytes own = group->given[ROLE_FILE_NAME];
    const char *name = rewriter->image->name;
    return !name || !contains(key, "_file_name") || !*extension_of(name) ||
           contains(own, extension_of(name)) || contains(value, extension_of(name)) ||
           fail(error, SAMEPIX_BAD_INPUT,
                "%.*s names another image, which a new format would rename; keep the format",
                (int)MIN(key.size, 60), key.data);
}

static bool edit_member(struct rewriter *rewriter, void *context, struct bytes key, struct bytes value,
                        samepix_error *error) {
    struct group *group = context;
    const enum role role = role_of(key);
    const bool has_objects = opens_with(value, '{') || opens_with(peek_item(value), '{');
    if (repeats_private_metadata(unquoted(key), value)) {
        put_text(rewriter, opens_with(value, '"') ? "\"{}\"" : "{}");
        return true;
    }
    if (role < ROLE_BOXES && group->changed >> role & 1) {
        if (group->is_gone && !(role <= ROLE_HEIGHT && group->gives_size))
            put_text(rewriter, "null");
        else
            put_number(rewriter, group->values[role], group->places);
        return true;
    }
    if (group->style->is_listed && !group->depth && opens_with(value, '"'))
        return role == ROLE_FILE_NAME || bytes_equal(key, group->style->name_key)
                   ? put_name(rewriter, rewriter->image->name, value, error)
                   : check_other_name(rewriter, group, key, value, error);
    if ((role == ROLE_GROUP || role == ROLE_BOXES) && has_objects && group->depth < MAX_GROUP_DEPTH) {
        const int64_t seen = rewriter->counts.kept + rewriter->counts.dropped;
        group->given[ROLE_OTHER] = key;
        return (opens_with(value, '{')
                    ? edit_child(rewriter, group, key, value, error)
                    : put_edited(rewriter, value, (struct editor){group, edit_child}, error)) &&
               (role == ROLE_GROUP || seen < rewriter->counts.kept + rewriter->counts.dropped ||
                check_not_stale(rewriter, key, value, error));
    }
    if (role == ROLE_POLYGON && !has_only_fractions(value) && read_pairs(rewriter, value)) {
        put_polygon(rewriter, group);
        return true;
    }
    return group->boxes.size ? put_beside_boxes(rewriter, group, key, value, error)
                             : check_not_stale(rewriter, key, value, error);
}

static void read_group(struct bytes object, struct group *group) {
    struct scanner scanner = scanner_of(object);
    struct bytes key;
    for (scan_enter(&scanner, '{'); scan_member(&scanner, &key);) {
        const enum role role = role_of(key);
        group->given[role] = scan_value(&scanner);
        group->present |= 1U << role;
        if (role < ROLE_BOXES && read_number(group->given[role], &group->values[role]))
            group->numbers |= 1U << role;
    }
}

/* A size that is not the image's is that of another picture, such as the one it was made from. That still
 * holds, and so do shapes within it, if the image is only stretched. */
static bool put_group(struct rewriter *rewriter, struct bytes object, struct group *group,
                      samepix_error *error) {
    const struct bytes class = rewriter->draws ? find_class(object) : (struct bytes){0};
    group->class = class.size ? class : group->class;
    read_group(object, group);
    if (gives_corners(group->present) && !gives_corners(group->numbers) && group->numbers & 15U << ROLE_LEFT)
        return fail(error, SAMEPIX_BAD_INPUT, "one of a box's corners is not a number");
    const struct vertex size = {group->values[ROLE_WIDTH], group->values[ROLE_HEIGHT]};
    const bool states_size =
        group->may_give_size && roles_give_size(group->numbers) && size.x > 0 && size.y > 0;
    if (states_size && !is_image_size(rewriter, size) &&
        (roles_give_box(group->numbers) || holds_shapes((struct bytes){0}, object))) {
        put_bytes(rewriter, object);
        return (rewriter->stretches && !group->style->is_listed) || check_image_size(rewriter, size, error);
    }
    if ((group->gives_size = states_size && is_image_size(rewriter, size)))
        set_pair(group, ROLE_WIDTH, rewriter->map.to.width, rewriter->map.to.height);
    group->places = PIXEL_PLACES;
    const bool done = (gives_corners(group->numbers) ? move_corners(rewriter, group, error)
                       : gives_sides(group->numbers) ? move_sides(rewriter, group, error)
                                                     : move_listed_boxes(rewriter, group, error)) &&
                      put_edited(rewriter, object, (struct editor){group, edit_member}, error);
    buffer_free(&group->boxes);
    return done;
}

bool put_row(struct rewriter *rewriter, struct bytes row, const struct row_style *style, bool *is_gone,
             samepix_error *error) {
    struct group group = {style, .may_give_size = true};
    const bool done = put_group(rewriter, row, &group, error);
    *is_gone = group.is_gone;
    return done;
}
