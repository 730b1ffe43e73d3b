/* A size rule gives a step's size from the size of the image that reaches it. */
#ifndef STEPS_SIZE_RULE_H
#define STEPS_SIZE_RULE_H

#include "base/io/text.h"
#include "engine/dialects/dialect.h"

enum { MAX_RULE_ARGUMENTS = 128 };

/* A rule with its arguments. */
struct sizing {
    const struct size_rule *rule; /* NULL keeps the size */
    samepix_library library;      /* whose rounding counts, for the rules that ask */
    int count;
    double at[MAX_RULE_ARGUMENTS];
};

struct rule_input {
    struct extent image;
    struct extent before_resize; /* the size that reached the last resize, or this one */
};

struct rule_output {
    double width, height;      /* whole numbers. One below 1 or past the limit refuses the image */
    double factor_x, factor_y; /* unless 0, the library resamples by these, not by the ratios of the sizes */
    const char *refusal;       /* or why the image does not suit the rule */
    bool skips;                /* or the branch makes nothing of this image */
};

struct size_rule {
    const char *name; /* resume state holds it, so it never changes */
    struct rule_output (*apply)(const struct sizing *sizing, struct rule_input input);
    /* Templates (base/text.h) of the arguments {0} to {9}, and {all}. The Python sets `size` from `width` and
     * `height`; it is NULL if there is none. In it, {scale}, {contain} and {letterbox} are the library's
     * rounding. */
    const char *words, *python;
};

/* A grid of views. The last column and row take what is left. No columns is no view. */
struct cells {
    int32_t columns, rows;
    struct extent size, overlap;
};

static inline struct extent cells_pitch(struct cells cells) {
    return (struct extent){cells.size.width - cells.overlap.width, cells.size.height - cells.overlap.height};
}

struct split_rule {
    const char *name;
    /* `input` is the size that the model was given. */
    struct cells (*apply)(const struct sizing *sizing, struct extent image, struct extent input);
    const char *words;
};

#define SIZING(size_rule, ...)                                                                               \
    ((struct sizing){.rule = (size_rule), .count = COUNT_OF(((double[]){__VA_ARGS__})), .at = {__VA_ARGS__}})

static inline struct rule_output rule_size(double width, double height) {
    return (struct rule_output){.width = width, .height = height};
}

/* Adds one of the rule's templates. `more` is NULL, or up to three further variables. */
void sizing_add_text(const struct sizing *sizing, const char *pattern, const struct text_variable *more,
                     struct text *text);

/* The arguments of each are beside it. */
extern const struct size_rule fixed_rule,  /* width, height */
    width_rule, height_rule,               /* that side */
    short_rule,                            /* the side, and perhaps a cap on the other */
    long_rule,                             /* the side */
    scale_rule,                            /* the factors of x and y */
    area_rule,                             /* pixels */
    contain_rule, letterbox_rule,          /* width, height; they differ where a library rounds for a pad */
    cover_rule, at_most_rule,              /* width, height */
    fit_by_ratio_rule, fill_by_ratio_rule, /* width, height */
    crop_fraction_rule,                    /* the crop's width and height, and its share */
    bucket_cover_rule, bucket_crop_rule;   /* each bucket's width and height */

#endif
