/* A step is one thing that is done to an image. It holds its own rules for sizes and rounding. */
#ifndef RECIPE_STEP_H
#define RECIPE_STEP_H

#include "codecs/picture.h"
#include "recipe/size_rule.h"
#include "samepix_pipeline.h"

enum step_kind {
    STEP_COLOR,
    STEP_EIGHT_BITS, /* narrows 16-bit colour, but not grey, as Pillow does on opening it */
    STEP_REGION,
    STEP_RESIZE,
    STEP_FRAME, /* crops and pads */
    STEP_FLIP,  /* of the branch's result, so no step after it may move pixels; but see `flips_input` */
    STEP_TURN,  /* the input, a quarter clockwise, if its long side is not that of a size */
    STEP_CLAMP,
    STEP_RANGE,
    STEP_SCALE,
    STEP_NORMALIZE,
};

enum color { COLOR_DEFAULT, COLOR_KEEP, COLOR_RGB, COLOR_BGR, COLOR_RGBA, COLOR_GRAY };
enum range { RANGE_NONE, RANGE_UNIT, RANGE_SIGNED };
enum { MAX_LIST_VALUES = 64 };

/* No values, one for all channels, or one for each. */
struct values {
    int count;
    double at[MAX_LIST_VALUES];
};

/* Where an image lies in a frame. The centres differ on an odd gap. */
enum anchor {
    ANCHOR_ROUND,     /* a crop starts at half the gap, rounded to even; a pad puts the less before */
    ANCHOR_FLOOR,     /* both put the less before */
    ANCHOR_START,     /* the top left */
    ANCHOR_LETTERBOX, /* where the library of `sizing` puts what it has fitted */
    ANCHOR_LATE,      /* the image lies half a pixel after the middle */
    ANCHOR_EARLY,     /* or before it */
};

/* torchvision's RandomResizedCrop. All zeros for none. */
struct random_region {
    double least_share, most_share, least_ratio, most_ratio;
};

enum color_asker {
    ASKED_BY_NAME,
    ASKED_BY_PRESET,  /* its losses are said */
    ASKED_BY_DEFAULT, /* a model's; so is a loss of alpha */
    ASKED_BY_STACK,   /* the same, and it leaves alone what 8-bit RGB cannot hold */
    ASKED_BY_FORMAT,
};

struct color_step {
    enum color target;        /* COLOR_KEEP changes only CMYK, to RGB */
    struct values background; /* behind the alpha that is dropped */
    enum color_asker asker;
};

/* A call's own region takes the place of either. */
struct region_step {
    samepix_window window;
    struct random_region random;
};

enum to_multiple { MULTIPLE_NEAREST, MULTIPLE_ABOVE, MULTIPLE_BELOW };

struct resize_step {
    samepix_spec method; /* resolved, and without sizes */
    struct sizing sizing;
    int32_t multiple; /* unless 0, each side is then rounded to a multiple of it */
    enum to_multiple to_multiple;
    bool no_upscale;
    bool was_named;  /* the user chose its library or mode */
    bool keeps_type; /* the result is cast back to the type that came in */
};

struct frame_step {
    struct sizing sizing;
    enum anchor anchor;
    struct values fill; /* a colour in 8-bit levels; none for zeros */
    bool only_pads;     /* it is never smaller than the image */
    bool joins;         /* the frame before is one with it: what that cut off shows where this is larger */
};

/* A call's own flip takes its place. */
struct flip_step {
    samepix_flip flip;
    double chance; /* of a horizontal one, unless 0 */
};

struct step {
    enum step_kind kind;
    union {
        struct color_step color;
        struct region_step region;
        struct resize_step resize;
        struct frame_step frame;
        struct flip_step flip;
        struct sizing turn;
        struct {
            double low, high;
        } clamp;
        struct {
            enum range to;
            bool by_reciprocal;
        } range;
        struct {
            double factor;
            bool is_wide; /* the product is in binary64, and then rounded */
        } scale;
        struct {
            struct values mean, std;
        } normalize;
    };
};

/* A resize with no rule and no box only converts to the method's type. */
static inline bool step_resamples(const struct step *step) {
    return step->kind == STEP_RESIZE &&
           (step->resize.sizing.rule || step->resize.multiple || spec_has_box(&step->resize.method));
}

static inline bool step_joins(const struct step *step) {
    return step->kind == STEP_FRAME && step->frame.joins;
}

static inline bool step_has_region(const struct step *step) {
    return step->kind == STEP_REGION && (step->region.window.width || step->region.random.most_share > 0);
}

static inline bool step_is_on_values(const struct step *step) {
    return step->kind == STEP_CLAMP || step->kind == STEP_RANGE || step->kind == STEP_SCALE ||
           step->kind == STEP_NORMALIZE;
}

static inline enum color_model model_of_color(enum color color) {
    return color == COLOR_GRAY   ? MODEL_GRAY
           : color == COLOR_RGBA ? MODEL_RGBA
           : color == COLOR_BGR  ? MODEL_BGR
                                 : MODEL_RGB;
}

#endif
