/* A sample's own image, from a file or from memory. */
#ifndef DATASET_SAMPLES_DRIVER_H
#define DATASET_SAMPLES_DRIVER_H

#include "pipeline/pipeline.h"

/* One sample in hand. It starts as zeros, serves one thread, and keeps its memory from one to the next. */
struct sample {
    struct source *source;    /* at its image, */
    struct decoder in_memory; /* unless that is an array, which this then has */
    bool is_in_memory;
    struct pipeline plain;
    struct pipeline pictures; /* where those get other steps than arrays, as in a stack */

    struct result result;
    samepix_shape input;
    bool is_filtered; /* it failed only as it is smaller than the recipe wants */
};

void sample_init(struct sample *sample, struct source *source, const struct recipe *plain,
                 const struct recipe *pictures, struct device *device);
/* It can go on working. */
void sample_free(struct sample *sample);
/* For one whose source is open. */
bool sample_is_picture(struct sample *sample, bool *is_picture, samepix_error *error);
/* Leaves its image in `result`, which lasts until the pipeline's next use. */
bool sample_make_image(struct sample *sample, struct pipeline *pipeline, const struct course *course,
                       samepix_error *error);

#endif
