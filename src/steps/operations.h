/* The operations that RandAugment and its kin choose from. */
#ifndef STEPS_OPERATIONS_H
#define STEPS_OPERATIONS_H

#include "steps/warp.h"

/* torchvision has those up to INVERT, and draws among those before it by their numbers. */
enum operation {
    IDENTITY,
    SHEAR_X,
    SHEAR_Y,
    TRANSLATE_X,
    TRANSLATE_Y,
    ROTATE,
    BRIGHTNESS,
    COLOR,
    CONTRAST,
    SHARPNESS,
    POSTERIZE,
    SOLARIZE,
    AUTOCONTRAST,
    EQUALIZE,
    INVERT,
    SOLARIZE_ADD,
    TRANSLATE_X_SHARE,
    TRANSLATE_Y_SHARE,
    POSTERIZE_ORIGINAL,
    DESATURATE,
    BLUR,
    RANDOM_BLUR,
    INCREASING = 32, /* added to one of timm's: it grows stronger with the magnitude */
};

enum { MOST_OPERATIONS = 56, DRAWN_FILTER = -1, UNIFORM_DEVIATION = 100 };

/* As text: lists with spaces between, of entries with + between, each NAME[/NUMBER[/NUMBER]]. */
struct operations {
    int count;
    struct entry {
        int operation;
        int numbers;  /* how many of the two it has */
        double at[2]; /* a probability and a magnitude, or a weight */
    } at[MOST_OPERATIONS];
    uint64_t joined; /* a bit for each entry that is in the list of the one before */
};

struct policy {
    struct sampling sampling;
    int32_t layers, bins;
    double magnitude;
    /* timm's. */
    double chance, deviation, most_magnitude, translate_share, translate_pixels;
    bool is_increasing;
    struct operations operations;
};
_Static_assert(sizeof(struct policy) <= ARGUMENT_BYTES, "the arguments fit in a step");

value_parser parse_operations;
value_writer show_operations;

static inline bool has_magnitude(int operation) {
    return operation != IDENTITY && operation < AUTOCONTRAST;
}

static inline bool is_signed(int operation) {
    return operation != IDENTITY && operation < POSTERIZE;
}

/* `is_wide`: with the magnitudes of TrivialAugmentWide. */
bool resolve_like_torchvision(struct resolver *resolver, const struct policy *policy, int operation,
                              int32_t bin, bool is_wide, bool is_negative);
/* With the draws that timm's AugmentOp makes. */
bool resolve_like_timm(struct resolver *resolver, const struct policy *policy, int operation, double chance,
                       double magnitude);

#endif
