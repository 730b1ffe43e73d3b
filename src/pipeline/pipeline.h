/* One input, from its bytes to its result. A pipeline serves one thread, and keeps its buffers and recent
 * plans from one input to the next. */
#ifndef PIPELINE_PIPELINE_H
#define PIPELINE_PIPELINE_H

#include "engine/plan/device.h"
#include "pipeline/steps.h"

struct timings {
    int64_t images;
    double decode_ms, resize_ms, encode_ms;
};

/* Where the input lies in the output: x' = x * scale_x + offset_x, on the edges of the upright input's
 * pixels. */
struct mapping {
    struct extent input;
    double scale_x, scale_y, offset_x, offset_y;
};

/* Valid until the pipeline's next use. */
struct result {
    struct image image;
    enum format input_format, format;
    enum color_model input_model;
    int input_orientation;
    struct mapping mapping;
    const struct steps *steps;
    const char *warning;
};

enum { CACHED_PLANS = 16 };

struct pipeline {
    const struct options *recipe;
    struct device *device; /* borrowed; NULL to work on the calling thread */
    struct timings timings;

    struct cached_steps {
        struct steps_input input;
        struct steps steps;
        int64_t last_use;
    } cache[CACHED_PLANS];
    int64_t uses;
    struct buffer decoded, upright, scratch, pixels, icc;
};

void pipeline_init(struct pipeline *pipeline, const struct options *recipe, struct device *device);
void pipeline_free(struct pipeline *pipeline);

/* Decodes and resizes. `format` is what the result is for; FORMAT_UNKNOWN takes recipe_default_format(). Any
 * format but PNG and JPEG gets the plain tensor. */
bool pipeline_run(struct pipeline *pipeline, struct source *source, enum format format, struct result *result,
                  samepix_error *error);

/* The same in two steps, for a caller that wants to see the header first. It closes the decoder itself. */
struct decoder *pipeline_open(struct pipeline *pipeline, struct source *source, samepix_error *error);
bool pipeline_run_decoder(struct pipeline *pipeline, struct decoder *decoder, enum format format,
                          struct result *result, samepix_error *error);

/* The same for pixels that are decoded already, and interleaved. --draft has no effect. */
bool pipeline_run_image(struct pipeline *pipeline, const struct image *image, enum format format,
                        struct result *result, samepix_error *error);

/* Pillow's draft(): the largest of 8, 4 and 2 that leaves the upright image no smaller than its target. */
bool draft_shrink(const struct options *recipe, struct extent image, int *shrink, samepix_error *error);

/* Appends the result as a file of its format. */
bool pipeline_encode(struct pipeline *pipeline, const struct result *result, struct buffer *output,
                     samepix_error *error);

#endif
