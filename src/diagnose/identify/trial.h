/* Runs options on an original and measures the result against a target, quickly on a few rows or in full. */
#ifndef DIAGNOSE_IDENTIFY_TRIAL_H
#define DIAGNOSE_IDENTIFY_TRIAL_H

#include "diagnose/compare/difference.h"
#include "diagnose/held_image.h"
#include "diagnose/identify/bands.h"
#include "diagnose/identify/jpeg_recoder.h"

enum { SHRINK_LEVELS = 4 };

/* A path may hold spaces, so in a set of options this stands for the model of the trials. */
#define THE_MODEL "--model MODEL"

/* Fill the first six fields, leave the rest zeros, and call trials_start(). */
struct trials {
    const struct source *original_file, *target_file;
    struct held_image original, target;
    struct decode_options decode; /* for the original */
    const char *model;            /* may be NULL */

    struct jpeg_recoder *recoder; /* if the target is a JPEG */
    struct jpeg_settings jpeg;
    struct buffer probe_target, output, scratch;
    struct bands bands;
    struct held_image decodings[2][2][SHRINK_LEVELS]; /* by DCT, EXIF policy and shrink */
};

enum trial_kind {
    TRIAL_LIKENESS, /* a few rows; the score ignores brightness, contrast, channel order and padding */
    TRIAL_PROBE,    /* a few rows; the score is the root of the mean squared error */
    TRIAL_FULL,     /* the same over all rows */
};

struct trial {
    double score; /* 0 is best; infinite if the options do not give the target's shape */
    struct difference difference;
    uint64_t hash; /* of the result, for TRIAL_FULL */
};

bool trials_start(struct trials *trials, samepix_error *error);
void trials_free(struct trials *trials);

/* Fails only if the search cannot go on. The result is cast to the target's type. */
bool trial_run(struct trials *trials, const char *options, enum trial_kind kind, struct trial *trial,
               samepix_error *error);
/* False too if either fails, or is a model's. */
bool trials_have_same_plan(struct trials *trials, const char *options, const char *others);
/* What a set of options that starts with THE_MODEL makes, with its channels last. */
bool trial_run_model(struct trials *trials, const char *options, struct held_image *result,
                     samepix_error *error);
/* The type that the options give by themselves. */
bool trial_own_type(struct trials *trials, const char *options, samepix_type *type, samepix_error *error);
/* A finished recipe. */
bool trial_recipe(const struct trials *trials, const char *options, struct options *recipe,
                  samepix_error *error);
bool trial_resolve(const struct trials *trials, const struct options *options, struct recipe *recipe,
                   struct resolved *resolved, samepix_error *error);

#endif
