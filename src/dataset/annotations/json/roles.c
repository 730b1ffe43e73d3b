#include "dataset/annotations/json/roles.h"

#include <ctype.h>

#include "dataset/annotations/lines.h"

enum role role_of(struct bytes key) {
    static const char *const titles[ROLE_OTHER] = {
        [ROLE_WIDTH] = " width imagewidth imgwidth ",
        [ROLE_HEIGHT] = " height imageheight imgheight ",
        [ROLE_LEFT] = " xmin x1 roix1 bboxx1 bboxxmin ",
        [ROLE_TOP] = " ymin y1 roiy1 bboxy1 bboxymin ",
        [ROLE_RIGHT] = " xmax x2 roix2 bboxx2 bboxxmax ",
        [ROLE_BOTTOM] = " ymax y2 roiy2 bboxy2 bboxymax ",
        [ROLE_X] = " x left bboxx ",
        [ROLE_Y] = " y top bboxy ",
        [ROLE_BOX_WIDTH] = " w bboxw bboxwidth ",
        [ROLE_BOX_HEIGHT] = " h bboxh bboxheight ",
        [ROLE_BOXES] = " bbox bboxes box boxes boundingbox boundingboxes bndbox box2d ",
        [ROLE_SEGMENTATION] = " segmentation ",
        [ROLE_POLYGON] = " polygon ",
        [ROLE_AREA] = " area ",
        [ROLE_GROUP] = " objects annotations image size ",
        [ROLE_FILE_NAME] = " filename "};
    uint8_t letters[16];
    size_t length = 0;
    for (size_t at = 0; at < key.size && length < sizeof letters; at++)
        if (isalnum(key.data[at]) || key.data[at] >= 0x80)
            letters[length++] = key.data[at];
    enum role role = 0;
    while (role < ROLE_OTHER && !is_word_among((struct bytes){letters, length}, titles[role]))
        role++;
    return role;
}

unsigned roles_of_numbers(struct bytes start) {
    struct scanner scanner = scanner_of(start);
    struct bytes key;
    unsigned roles = 0;
    double unread;
    for (const bool is_object = scan_enter(&scanner, '{'); is_object && scan_member(&scanner, &key);)
        roles |= read_number(scan_value(&scanner), &unread) ? 1U << role_of(key) : 0;
    return roles;
}

bool has_roles(unsigned roles, enum role first, enum role last) {
    const unsigned wanted = (2U << last) - (1U << first);
    return (roles & wanted) == wanted;
}

bool gives_corners(unsigned roles) {
    return has_roles(roles, ROLE_LEFT, ROLE_BOTTOM);
}

bool gives_sides(unsigned roles) {
    return has_roles(roles, ROLE_X, ROLE_Y) &&
           (has_roles(roles, ROLE_BOX_WIDTH, ROLE_BOX_HEIGHT) || has_roles(roles, ROLE_WIDTH, ROLE_HEIGHT));
}

bool roles_give_box(unsigned roles) {
    return gives_corners(roles) || gives_sides(roles);
}

/* Beside an x and a y, a width is that of a box. */
bool roles_give_size(unsigned roles) {
    return has_roles(roles, ROLE_WIDTH, ROLE_HEIGHT) &&
           (!has_roles(roles, ROLE_X, ROLE_Y) || has_roles(roles, ROLE_BOX_WIDTH, ROLE_BOX_HEIGHT));
}

bool read_four(struct bytes value, double four[4]) {
    struct scanner scanner = scanner_of(value);
    bool is_read = scan_enter(&scanner, '[');
    for (int index = 0; index < 4; index++)
        is_read = is_read && scan_item(&scanner) && read_number(scan_value(&scanner), &four[index]);
    return is_read && !scan_item(&scanner);
}

static void note_boxes_in(struct bytes value, bool is_of_boxes, int depth, struct box_signs *signs) {
    struct scanner scanner = scanner_of(value);
    struct bytes key;
    double four[4];
    if (is_of_boxes && read_four(value, four)) {
        signs->count++;
        signs->not_corners += four[2] < four[0] || four[3] < four[1];
        signs->has_pixels |= !has_only_fractions(value);
    } else if (depth < 2 * MAX_GROUP_DEPTH && scan_enter(&scanner, '[')) {
        while (scan_item(&scanner))
            note_boxes_in(scan_value(&scanner), is_of_boxes, depth + 1, signs);
    } else if (depth < 2 * MAX_GROUP_DEPTH && scan_enter(&scanner, '{')) {
        while (scan_member(&scanner, &key)) {
            const struct bytes member = scan_value(&scanner);
            const enum role role =
                opens_with(member, '[') || opens_with(member, '{') ? role_of(key) : ROLE_OTHER;
            if (role == ROLE_BOXES || role == ROLE_GROUP)
                note_boxes_in(member, role == ROLE_BOXES, depth + 1, signs);
        }
    }
}

void note_boxes(struct bytes row, struct box_signs *signs) {
    note_boxes_in(row, false, 0, signs);
}

/* Of a few boxes, each may happen to be larger than its distance from the top left. */
static bool show_corners(struct box_signs signs) {
    return !signs.not_corners && signs.count >= 20;
}

void box_signs_add(struct box_signs *sum, struct box_signs more) {
    *sum = (struct box_signs){sum->count + more.count, sum->not_corners + more.not_corners,
                              sum->has_pixels || more.has_pixels, sum->overhangs || more.overhangs};
}

enum box_format box_format_shown(struct box_signs signs) {
    return signs.not_corners                        ? BOXES_BY_SIDES
           : signs.overhangs || show_corners(signs) ? BOXES_BY_CORNERS
                                                    : BOXES_UNKNOWN;
}

uint64_t box_signs_hash(struct box_signs signs) {
    return 4U * signs.has_pixels + 2U * show_corners(signs) + (signs.not_corners > 0);
}
