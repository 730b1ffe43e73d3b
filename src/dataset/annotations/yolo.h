/* YOLO label files: a line for each object, with its class and then a box, a polygon, or a box and keypoints,
 * in fractions of the image's sides. */
#ifndef DATASET_ANNOTATIONS_YOLO_H
#define DATASET_ANNOTATIONS_YOLO_H

#include "dataset/annotations/keypoints.h"
#include "dataset/annotations/rewriter.h"

/* Appends the new file to the rewriter's text. The message of a failure starts with the line's number. */
bool yolo_rewrite(struct rewriter *rewriter, struct bytes file, const struct keypoint_options *keypoints,
                  samepix_error *error);

#endif
