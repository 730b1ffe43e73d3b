/* The image processors that samepix reproduces. */
#ifndef RECIPE_MODELS_CLASSES_H
#define RECIPE_MODELS_CLASSES_H

#include "base/common.h"

/* The back ends that a class has, and the older ways to write its settings. */
enum class_trait {
    HAS_TORCHVISION = 1 << 0,
    HAS_PIL = 1 << 1,
    PREFERS_PIL_TO_BICUBIC = 1 << 2, /* its default, where torchvision is too old to have Lanczos */
    NULL_IS_DEFAULT = 1 << 3,        /* for sizes and statistics */
    READS_MAX_SIZE = 1 << 4,         /* beside a size that is a number */
    READS_PIXEL_BOUNDS = 1 << 5,     /* min_pixels and max_pixels, beside `size` */
    LISTS_WIDTH_FIRST = 1 << 6,
    IGNORES_EXIF = 1 << 7,
    CONVERTS_LAST = 1 << 8,       /* to RGB, after the resize */
    CONVERTS_TO_RGB = 1 << 9,     /* the default of do_convert_rgb */
    BLENDS_ON_CHECKERS = 1 << 10, /* a Pillow image's alpha, which is not reproduced */
    OMITS_PIL = 1 << 11,          /* transformers has that back end, and samepix has not */
    KEEPS_DOUBLES = 1 << 12,      /* it normalises binary64 as that, which is not reproduced */
    TAKES_ONLY_BYTES = 1 << 13,   /* in samepix, as the class has no loader to say what a deep file is */
    NEVER_CONVERTS = 1 << 14,     /* its do_convert_rgb is about another input */
    KEEPS_ARRAYS = 1 << 15,       /* do_convert_rgb converts only pictures */
};

struct model_class {
    const char *name; /* without "ImageProcessor" */
    const struct row *family;
    unsigned traits;
    const char *model_types; /* those of config.json that mean this class, with spaces between */
    /* JSON members. With those of `common_defaults`, they are all the settings that the class reads. */
    const char *defaults;
};

extern const struct model_class model_classes[]; /* ends with a NULL name */
extern const struct model_class open_clip_class;
extern const char common_defaults[];

/* A processor of text and images, which calls its image processor with settings of its own. */
struct wrapper {
    const char *names, *settings;
};

extern const struct wrapper wrappers[]; /* ends with NULL names */

/* Each returns NULL if there is none. `name` is as a file has it, such as "CLIPFeatureExtractor". */
const struct model_class *class_named(const char *name);
const struct model_class *class_of_model_type(const char *model_type);

#endif
