/* The image of the sample that a worker has loaded, through the pipeline. */
#ifndef DATASET_JOB_CONVERSION_H
#define DATASET_JOB_CONVERSION_H

#include "dataset/job/worker.h"

/* By its name below its folder, so that a sample draws the same on any machine, in any order and part. One
 * image draws as it does outside a batch. */
struct draws draws_for(const struct job *job, size_t index);
/* Whether the bytes of a sample's other images may pass through. */
bool keeps_further_images(const struct batch_request *request);

/* Points `fields.image` at the result, which is in `encoded` unless it passes through, and sets `format` if
 * that is unknown. A large array is written to its file at once. The product's outcome describes it, or says
 * that it is filtered out. */
bool convert_image(struct worker *worker, size_t index, enum format *format, struct buffer *encoded,
                   struct product *product);

#endif
