/* The image of the sample that a worker has loaded, through the pipeline. */
#ifndef DATASET_JOB_CONVERSION_H
#define DATASET_JOB_CONVERSION_H

#include "dataset/job/worker.h"

/* Points `fields.image` at the result, which is in `encoded` unless it passes through, and sets `format` if
 * that is unknown. A large array is written to its file at once. The product's outcome describes it, or says
 * that it is filtered out. */
bool convert_image(struct worker *worker, size_t index, enum format *format, struct buffer *encoded,
                   struct product *product);

#endif
