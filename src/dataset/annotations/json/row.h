/* What a sample says of itself in JSON: its size, and boxes, as one object each or as lists side by side. */
#ifndef DATASET_ANNOTATIONS_JSON_ROW_H
#define DATASET_ANNOTATIONS_JSON_ROW_H

#include "dataset/annotations/json/roles.h"

struct row_style {
    struct box_signs signs;
    bool is_listed; /* in a file of many, which names its image, and by custom has [x, y, width, height] */
    struct bytes name_key; /* with its quotes, if that may be another than file_name */
};

/* `*is_gone` tells that the row is one box, which the crop removed. Its numbers are then null. */
bool put_row(struct rewriter *rewriter, struct bytes row, const struct row_style *style, bool *is_gone,
             samepix_error *error);

#endif
