/* COCO's run-length masks: the lengths of alternate runs of 0 and 1, down one column after another. */
#ifndef DATASET_ANNOTATIONS_JSON_RUN_LENGTHS_H
#define DATASET_ANNOTATIONS_JSON_RUN_LENGTHS_H

#include "dataset/annotations/rewriter.h"

struct mask_measure {
    int64_t area;
    struct bounds box;
};

/* Takes the JSON object of a mask, with counts as a list or packed in a string, and puts the new one in the
 * same form. */
bool run_lengths_rewrite(struct rewriter *rewriter, struct bytes object, struct mask_measure *measure,
                         enum cut *cut, samepix_error *error);

#endif
