/* Shapes as COCO spells them, which other JSON formats borrow. */
#ifndef DATASET_ANNOTATIONS_JSON_SHAPES_H
#define DATASET_ANNOTATIONS_JSON_SHAPES_H

#include "dataset/annotations/json/editing.h"

struct segmentation {
    bool has_shape; /* as given */
    enum cut cut;
    bool has_new_box; /* the shape decides the box */
    struct bounds box;
    double share_left, pixel_count; /* of its area; the count is negative but for a run-length mask */
};

#define NO_SEGMENTATION ((struct segmentation){.share_left = 1, .pixel_count = -1})

/* Polygons or a run-length mask. Puts nothing if it holds no shape. */
bool put_segmentation(struct rewriter *rewriter, struct bytes value, struct segmentation *segmentation,
                      samepix_error *error);

/* [x, y, width, height]. */
bool read_box(struct rewriter *rewriter, struct bytes value, struct bounds *box, samepix_error *error);
void put_box(struct rewriter *rewriter, struct bounds box);

struct keypoint_counts {
    int labelled, lost;
};

/* A list of x, y and visibility. `mirrored` may be NULL where the order is not known. */
bool put_keypoints(struct rewriter *rewriter, struct bytes value, const struct keypoint_order *mirrored,
                   struct keypoint_counts *counts, samepix_error *error);

#endif
