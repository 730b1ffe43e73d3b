/* One thread's work: a sample is read, and its image and its parts get the recipe's steps. */
#ifndef DATASET_JOB_CONVERSION_H
#define DATASET_JOB_CONVERSION_H

#include "dataset/job/job.h"
#include "dataset/job/product.h"
#include "dataset/runner/runner.h"

/* It starts as zeros. */
struct conversion {
    const struct job *job;
    struct dataset_reader reader;
    struct sample sample;
    struct parts parts;
    struct buffer encoded, cast;
    struct timings timings; /* complete after conversion_free() */

    /* Of the sample in hand. */
    size_t index;
    struct turn *turn;
    struct product *product;
    struct pipeline *pipeline;
    bool reads_only_header;
    bool only_looks; /* nothing will be packed */
    enum format format;
    bool may_pass_through; /* it comes from a shard, or goes to one */
    bool only_compares;    /* with the files that are there; nothing is written */
};

void conversion_init(struct conversion *conversion, const struct job *job);
/* It can go on working. */
void conversion_free(struct conversion *conversion);

/* These follow each other, and leave a failure in the product. */
/* Leaves the source at the image, and chooses its pipeline. */
bool conversion_open(struct conversion *conversion, struct product *product);
/* Leaves none in the product if the sample has a label. */
bool conversion_find_class(struct conversion *conversion, struct product *product);
/* The outcome then describes the result, or says that it is filtered out. */
bool conversion_make_image(struct conversion *conversion, struct product *product);
bool conversion_make_parts(struct conversion *conversion, struct preview_sheet *sheet,
                           struct product *product);
/* Points `fields.image` at a file of the result, which lies in `output` if it is new. */
bool conversion_encode(struct conversion *conversion, struct buffer *output, struct product *product);

bool product_describe(struct product *product, const struct result *result);

/* Among an outcome's `more`: what the annotations of a catalog need to follow the image once all are done. */
bool outcome_note_framing(struct outcome *outcome, const struct result *result, samepix_error *error);
bool outcome_framing(const struct job *job, size_t index, const struct outcome *outcome,
                     struct framing *framing, enum format *format);

static inline void timings_add(struct timings *sum, const struct timings *more) {
    sum->images += more->images;
    sum->decode_ms += more->decode_ms;
    sum->resize_ms += more->resize_ms;
    sum->encode_ms += more->encode_ms;
}

#endif
