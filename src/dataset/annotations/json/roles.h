/* What the members of a row of JSON are, and which form its boxes have. */
#ifndef DATASET_ANNOTATIONS_JSON_ROLES_H
#define DATASET_ANNOTATIONS_JSON_ROLES_H

#include "dataset/annotations/json/editing.h"

enum { MAX_GROUP_DEPTH = 4 };

/* clang-format off */
enum role {
    ROLE_WIDTH, ROLE_HEIGHT,
    ROLE_LEFT, ROLE_TOP, ROLE_RIGHT, ROLE_BOTTOM,
    ROLE_X, ROLE_Y, ROLE_BOX_WIDTH, ROLE_BOX_HEIGHT,
    ROLE_BOXES, ROLE_SEGMENTATION, ROLE_POLYGON, ROLE_AREA, ROLE_GROUP, ROLE_FILE_NAME, ROLE_OTHER,
};
/* clang-format on */

/* Of a member's key or a column's title, whatever its case and punctuation. */
enum role role_of(struct bytes key);
/* A bit for the role of each member that is a number. The text may end anywhere. */
unsigned roles_of_numbers(struct bytes start);
/* Whether these roles, a bit each, make a size or a box. */
bool roles_give_size(unsigned roles);
bool roles_give_box(unsigned roles);
bool gives_corners(unsigned roles);
bool gives_sides(unsigned roles);
bool has_roles(unsigned roles, enum role first, enum role last);

bool read_four(struct bytes value, double four[4]);
void note_boxes(struct bytes row, struct box_signs *signs);
/* Changes only if the boxes may be read another way. */
uint64_t box_signs_hash(struct box_signs signs);

#endif
