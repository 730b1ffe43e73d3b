/* Reading the lines of a YOLO file, and telling what they hold. */
#ifndef DATASET_ANNOTATIONS_YOLO_ROWS_H
#define DATASET_ANNOTATIONS_YOLO_ROWS_H

#include "base/bytes.h"
#include "dataset/annotations/yolo.h"

enum { BOX_COLUMNS = 5 };

/* Starts with only `rest` set. Its arrays lie in the rewriter. */
struct yolo_row {
    struct bytes rest; /* of the file */
    int64_t line;
    size_t count; /* 0 at the end of the file */
    const struct bytes *words;
    const double *numbers;
};

bool yolo_next_row(struct rewriter *rewriter, struct yolo_row *row, samepix_error *error);
/* What the long rows of a file hold: keypoints of this shape or, with a count of NO_KEYPOINTS, polygons. */
struct keypoint_shape yolo_guess_shape(struct rewriter *rewriter, struct bytes file);

#endif
