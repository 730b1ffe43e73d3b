/* One input, from its bytes to its result. A pipeline serves one thread, and keeps its buffers and recent
 * plans from one input to the next. */
#ifndef PIPELINE_PIPELINE_H
#define PIPELINE_PIPELINE_H

#include "engine/plan/device.h"
#include "pipeline/outputs/join.h"
#include "pipeline/route.h"

struct timings {
    int64_t images;
    double decode_ms, resize_ms, encode_ms;
};

/* Valid until the pipeline's next use. */
struct result {
    struct image image;
    /* A model's: all for FORMAT_SAFETENSORS, and else the first. `image` shows that one's samples. */
    struct outputs outputs;

    /* Of the first view. */
    const samepix_plan *plan; /* the one that reads the input */
    struct placement placement;
    struct map map; /* from the input as it is stored to the result as it is stored */
    struct mapping mapping;

    const struct resolved *resolved;
    struct draws draws; /* with these, a mask or another image of the same size gets the same geometry */
    enum format input_format, format;
    enum color_model input_model;
    int input_orientation;

    const char *warning; /* damage in this one input */
    struct notices notices;
    bool leaves_pixels;
    bool spoilt_labels; /* it looks like a label map, and a default blended or coloured its classes */
    bool device_failed; /* the failure is not the input's fault */
};

struct pipeline {
    const struct recipe *recipe;
    struct device *device; /* borrowed; NULL to work on the calling thread */
    struct timings timings;
    bool times_rows; /* tells decoding from resizing as rows stream, which costs a little */

    struct resolved resolved;
    struct plan_cache cache;
    struct route route;
    const struct plans *plans; /* of its first leg */
    struct buffer decoded, upright, between[3], scratch, icc, pixels[MAX_BRANCHES], strips[MAX_BRANCHES],
        outputs[MAX_OUTPUTS];
};

void pipeline_init(struct pipeline *pipeline, const struct recipe *recipe, struct device *device);
/* The same for one that is all zeros. It touches none of the pages that go unused. */
static inline void pipeline_bind(struct pipeline *pipeline, const struct recipe *recipe,
                                 struct device *device) {
    pipeline->recipe = recipe;
    pipeline->device = device;
}
/* Leaves it as new, but for `times_rows`. */
void pipeline_free(struct pipeline *pipeline);

/* Reads the header, for an output of `format`, which may be FORMAT_UNKNOWN. The caller closes the decoder. */
struct decoder *pipeline_open(struct pipeline *pipeline, struct source *source, enum format format,
                              samepix_error *error);
/* A decoder for interleaved pixels that are in memory already. It needs no closing. */
struct decoder decoder_for_image(const struct image *image);

struct course {
    enum format format; /* that the result is for; unknown to follow the input */
    struct draws draws;
    /* Comes once the shapes are known. It may wait for memory, or set the image's `pixels` to have it written
     * there. The same goes for the `data` of a model's output, which is padded if any of its axes but the
     * first is lengthened. May be NULL. */
    bool (*place)(void *context, const struct decoder *decoder, struct result *result, samepix_error *error);
    void *context;
    bool is_dry; /* the shapes are all that is wanted */
};

/* The one way from an image's header to its pixels. */
bool pipeline_drive(struct pipeline *pipeline, struct decoder *decoder, const struct course *course,
                    struct result *result, samepix_error *error);

/* Whether its pixels are just those of the input, as it is stored. */
static inline bool result_is_unchanged(const struct result *result) {
    return result->leaves_pixels;
}

/* Fails if `spoilt_labels`. For an input that is alone, or if that holds for all of a set. */
bool result_check_labels(const struct result *result, samepix_error *error);

/* pipeline_drive() for a format alone. */
bool pipeline_run(struct pipeline *pipeline, struct source *source, enum format format, struct result *result,
                  samepix_error *error);
bool pipeline_run_image(struct pipeline *pipeline, const struct image *image, enum format format,
                        struct result *result, samepix_error *error);

/* Appends the result as a file of its format. */
bool pipeline_encode(struct pipeline *pipeline, const struct result *result, struct buffer *output,
                     samepix_error *error);

#endif
