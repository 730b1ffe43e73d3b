/* The steps that only models have. No option names them. */
#ifndef RECIPE_MODELS_OWN_STEPS_H
#define RECIPE_MODELS_OWN_STEPS_H

#include "steps/step.h"

/* What a processor makes of an input that is not 8-bit RGB. It takes the place of a conversion that nobody
 * named, and its arguments start as that one's do. */
struct model_input {
    struct color_step color;
    bool keeps_gray;     /* an array of one channel gives one channel */
    bool refuses_gray;   /* in an array */
    bool drops_alpha;    /* of an array too, and not only of a file */
    bool narrows_files;  /* Pillow opens them, so 16-bit colour keeps its high byte */
    unsigned deep_types; /* a TYPE_BIT for each that goes through the steps as it is */
    bool is_scaled_as_bytes;
};

extern const struct step_type model_input_type;

/* These need the whole image. The arguments of the first three are a struct sizing. */
extern const struct step_type antialias_blur_type, /* scikit-image's, before a resize to that size */
    mirrored_pad_type,                             /* up to that size, after the image */
    reflected_pad_type,                            /* up to that size, around it */
    standardize_type;                              /* by the mean and deviation of all its samples */

#endif
