/* Reading the lines of a YOLO file, and telling what they hold. */
#ifndef DATASET_ANNOTATIONS_YOLO_ROWS_H
#define DATASET_ANNOTATIONS_YOLO_ROWS_H

#include "dataset/annotations/rewriter.h"

enum { BOX_COLUMNS = 5, CORNER_COLUMNS = 9 };
/* How far Ultralytics lets a coordinate stray outside the image. */
#define YOLO_TOLERANCE 0.01

/* Starts with only `rest` set. Its arrays lie in the rewriter. */
struct yolo_row {
    struct bytes rest; /* of the file */
    int64_t line;
    size_t count; /* 0 at the end of the file */
    const struct bytes *words;
    const double *numbers;
};

bool yolo_next_row(struct rewriter *rewriter, struct yolo_row *row, samepix_error *error);
bool yolo_probe(const char *name, struct bytes start);

/* layout.c */
struct row_layout yolo_survey(struct rewriter *rewriter, struct bytes files);
/* For one image's file, with all that its options and its peers add. */
struct row_layout yolo_find_layout(struct rewriter *rewriter, struct bytes file);

#endif
