/* What a sample says of itself in JSON: its size, and boxes, as one object each or as lists side by side. */
#ifndef DATASET_ANNOTATIONS_JSON_ROW_H
#define DATASET_ANNOTATIONS_JSON_ROW_H

#include "dataset/annotations/json/editing.h"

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

void note_boxes(struct bytes row, struct box_signs *signs);
/* Changes only if the boxes may be read another way. */
uint64_t box_signs_hash(struct box_signs signs);

struct row_style {
    struct box_signs signs;
    bool is_listed; /* in a file of many, which names its image, and by custom has [x, y, width, height] */
    struct bytes name_key; /* with its quotes, if that may be another than file_name */
};

/* `*is_gone` tells that the row is one box, which the crop removed. Its numbers are then null. */
bool put_row(struct rewriter *rewriter, struct bytes row, const struct row_style *style, bool *is_gone,
             samepix_error *error);

#endif
