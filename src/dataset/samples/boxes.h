/* Boxes as a loader gives them, and what only many samples together show of them. */
#ifndef DATASET_SAMPLES_BOXES_H
#define DATASET_SAMPLES_BOXES_H

#include "dataset/annotations/annotator.h"
#include "dataset/samples/class_names.h"

/* What the annotations of one sample show. Starts as zeros. */
struct box_findings {
    struct buffer names; /* of classes, each with its NUL */
    struct box_signs signs;
    bool has_shapes, has_objects;
};

/* Starts as zeros. */
struct box_survey {
    bool is_running;
    enum box_format format;
    struct class_names classes;
};

/* Numbers them anew in the order of their names, or forgets them if all are numbers. */
bool box_classes_sort(struct box_survey *survey, samepix_error *error);

/* These two take the results of the annotator's last call. */
bool box_findings_add(struct box_findings *findings, const struct annotator *annotator, samepix_error *error);
/* Five floats for each: its class, or -1, and its bounds. */
bool boxes_append(struct buffer *boxes, const struct annotator *annotator, const struct box_survey *survey,
                  samepix_error *error);

#endif
