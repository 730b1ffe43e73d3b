/* A step is one thing that is done to an image. It holds its own rules for sizes and rounding. */
#ifndef STEPS_STEP_H
#define STEPS_STEP_H

#include "base/option.h"
#include "codecs/picture.h"
#include "engine/chain/border.h"
#include "steps/size_rule.h"
#include "steps/table.h"

#define AS_STEP_KIND(kind, type) kind,
enum step_kind { EACH_STEP(AS_STEP_KIND) };

/* torchvision's v2 on Pillow images, its v1, its v2 on 8-bit tensors, and timm. */
enum style { STYLE_V2, STYLE_V1, STYLE_TENSOR, STYLE_TIMM };

enum color { COLOR_DEFAULT, COLOR_KEEP, COLOR_RGB, COLOR_BGR, COLOR_RGBA, COLOR_GRAY };
enum range { RANGE_NONE, RANGE_UNIT, RANGE_SIGNED };
extern const struct name range_names[], flip_names[];
enum { MAX_LIST_VALUES = 64 };

/* No values, one for all channels, or one for each. */
struct values {
    int count;
    double at[MAX_LIST_VALUES];
};

/* A short list, such as a range or a colour. */
struct numbers {
    int count;
    double at[8];
};

/* Options and models make the steps whose arguments follow. Any other step has them in its own file. */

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
    bool was_named;         /* the user chose its library or mode */
    char like[64];          /* as --step names its library, until the recipe has put that in `method` */
    bool floats_wide_types; /* in a job that 1.1 began, whose outputs must all be alike */
    bool keeps_type;        /* the result is cast back to the type that came in */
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

enum { ARGUMENT_BYTES = 1600 };

struct step {
    enum step_kind kind;
    enum style style;
    bool is_given; /* by name, as against by an option or a model */
    bool has_other_name;
    bool is_gated; /* an image meets it only by chance */
    double chance;
    const struct step_type *own_type; /* unless NULL, a model's own, which no option names */
    union {
        _Alignas(double) unsigned char arguments[ARGUMENT_BYTES];
        struct {
            int32_t steps; /* that follow it and are its members, each with its own */
            struct values weights;
        } group;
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

/* What a recipe says to all its steps. */
struct step_context {
    bool is_mask;     /* the samples are labels, whose values must survive */
    double mask_fill; /* the label of their padding */
    bool is_for_model;
    bool flips_input; /* a flip comes after the region, and before all else that moves pixels */
    int64_t max_pixels;
    uint64_t seed;
    samepix_library library; /* whose grey counts */
};

enum step_trait {
    MOVES_PIXELS = 1 << 0, /* so masks and annotations follow it */
    CHANGES_VALUES = 1 << 1,
    DRAWS = 1 << 2,
    RESAMPLES = 1 << 3, /* its arguments start with a struct resize_step */
    GROUPS = 1 << 4,
    V1_GATES_WIDE = 1 << 5,   /* torchvision's v1 keeps its probability in binary64 */
    PIXEL_BY_PIXEL = 1 << 6,  /* it plans stages that treat all pixels alike */
    NEEDS_LEVELS = 1 << 7,    /* 8-bit RGB or grey */
    READS_HISTOGRAM = 1 << 8, /* for its table */
    IN_PLACE = 1 << 9,
    ANY_LAYOUT = 1 << 10, /* so it can be left for the finished result */
};

struct resolver;
struct resolved_step;
struct planner;
struct bench;
struct raster;
struct python;

/* A resolved step in words. */
struct wording {
    const struct step_context *context;
    bool (*measure_cubic)(const samepix_spec *spec, double *coefficient, samepix_error *error);
    const char *name; /* NULL leaves the step out */
    struct text *text;
};

/* All but the name and the summary may be left out. */
struct step_type {
    const char *name, *other_name, *summary;
    double usual_chance; /* unless 0, its gate, under the other name if it has one */
    unsigned does;

    /* These serve --step, recipe files, Python, help and resume state. Offsets are into `arguments`. */
    const struct option_spec *arguments;
    const void *defaults;
    size_t default_bytes;
    bool (*finish)(struct step *step, samepix_error *error); /* a second call changes nothing */
    bool (*is_idle)(const struct step *step);                /* unless a call gives it something to do */

    /* Draws, and adds resolved steps with their sizes and moves. Without it, the step resolves to itself. */
    bool (*resolve)(const struct step *step, struct resolver *resolver);
    /* A resolved step adds stages to a stream of rows; or it needs the whole image, which it may overwrite;
     * or it is a table of one channel's levels. */
    bool (*plan)(const struct resolved_step *step, struct planner *planner);
    bool (*apply)(const struct resolved_step *step, const struct bench *bench, struct raster in,
                  struct raster out);
    void (*table)(const struct resolved_step *step, const uint64_t *histogram, uint8_t *table);
    bool (*takes)(const struct resolved_step *step, const struct picture *picture, samepix_error *error);

    /* For explain. A step without words is shown as --step would take it. */
    void (*words)(const struct resolved_step *step, struct wording *wording);
    bool (*python)(const struct resolved_step *step, struct python *python, samepix_error *error);
};

#define DEFAULTS(type, ...) .defaults = &(const type){__VA_ARGS__}, .default_bytes = sizeof(type)
/* Of a step or a resolved one. */
#define ARGUMENTS_OF(type, step) ((type *)(void *)(step)->arguments)

#define DECLARE_STEP_TYPE(kind, type) extern const struct step_type type;
EACH_STEP(DECLARE_STEP_TYPE)
extern const struct step_type *const step_types[]; /* by kind */

static inline const struct step_type *step_type_of(const struct step *step) {
    return step->own_type ? step->own_type : step_types[step->kind];
}

static inline const char *step_name(const struct step *step) {
    return step->has_other_name ? step_type_of(step)->other_name : step_type_of(step)->name;
}

static inline bool step_is_idle(const struct step *step) {
    return step_type_of(step)->is_idle && step_type_of(step)->is_idle(step);
}

/* A resize with no rule and no box only converts to the method's type. */
static inline bool step_resamples(const struct step *step) {
    return step_type_of(step)->does & RESAMPLES &&
           (step->resize.sizing.rule || step->resize.multiple || spec_has_box(&step->resize.method));
}

static inline bool step_joins(const struct step *step) {
    return step->kind == STEP_FRAME && step->frame.joins;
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
