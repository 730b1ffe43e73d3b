/* How an object's keypoints are laid out, and which of them change places in a mirror. */
#ifndef DATASET_ANNOTATIONS_KEYPOINTS_H
#define DATASET_ANNOTATIONS_KEYPOINTS_H

#include "base/bytes.h"

enum { MAX_KEYPOINTS = 1024, NO_KEYPOINTS = -1 };

/* Ultralytics' kpt_shape. A count of 0 leaves it to be told from each file. */
struct keypoint_shape {
    int32_t count, values;
};

/* Ultralytics' flip_idx: in a mirrored image, keypoint `i` is what `at[i]` was. */
struct keypoint_order {
    int32_t count;
    int16_t at[MAX_KEYPOINTS];
};

struct keypoint_options {
    struct keypoint_shape shape;
    struct keypoint_order mirrored;
};

enum row_kind {
    ROWS_UNKNOWN,
    ROWS_POLYGONS,
    ROWS_FOUR_CORNERS, /* polygons that may be oriented boxes */
    ROWS_ORIENTED,
    ROWS_KEYPOINTS,
    ROWS_UNCLEAR, /* polygons or keypoints */
};

/* What rows of bare numbers hold, if they are longer than a box. Small, as each sample keeps one. */
struct row_layout {
    uint8_t kind, values;
    uint16_t keypoints;
};

/* For options: KxD, [K, D] or none; and a list of numbers in which each place appears once. */
bool parse_keypoint_shape(void *shape, const char *text, samepix_error *error);
bool parse_keypoint_order(void *order, const char *text, samepix_error *error);

/* Fails unless it gives the order of this many keypoints in a mirror. `order` may be NULL. */
bool check_keypoint_order(const struct keypoint_order *order, size_t count, samepix_error *error);

/* Pairs names such as left_eye and right_eye, from a JSON list. The count is 0 if there is no such pair. */
void keypoint_order_from_names(struct bytes list, struct keypoint_order *order);

#endif
