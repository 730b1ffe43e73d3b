/* Reading every part of a dataset's samples, to find what a job would skip. */
#ifndef DATASET_SAMPLES_SURVEY_H
#define DATASET_SAMPLES_SURVEY_H

#include "dataset/samples/parts.h"

/* Starts as zeros. */
struct survey {
    struct pairing pairing;
    struct recipe recipe; /* changes nothing */
    struct mask_recipes mask_recipes;
};

/* As pairing_open() and pairing_match(). Call pairing_close() either way. */
bool survey_open(struct survey *survey, struct dataset *dataset, const struct whole_options *options,
                 int64_t max_pixels, samepix_error *error);

enum verdict {
    VERDICT_WHOLE,
    VERDICT_BARE,     /* it has no label file or no companion, which a job allows */
    VERDICT_UNPAIRED, /* a part is missing */
    VERDICT_BAD_PART,
};

/* `parts` serves one thread, and starts as zeros. `picture` is NULL if the image cannot be read. `cause`
 * explains any verdict but the first. */
enum verdict survey_sample(const struct survey *survey, struct parts *parts, size_t sample,
                           const struct picture *picture, struct fields *fields, samepix_error *cause);

#endif
