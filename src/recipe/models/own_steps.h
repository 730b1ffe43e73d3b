/* The steps that only models have. No option names them. */
#ifndef RECIPE_MODELS_OWN_STEPS_H
#define RECIPE_MODELS_OWN_STEPS_H

#include "codecs/codec.h"
#include "steps/step.h"

/* What a processor does with a transparent colour, or with a palette's one transparent entry. */
enum key_fate {
    KEY_AS_ALPHA,
    KEY_IGNORED,
    KEY_IGNORED_IN_RGB,
    KEY_WHITENED, /* though alpha is dropped: Pillow's convert("RGB") keeps a note of the colour */
    KEY_REFUSED,
};

/* What a processor makes of an input that is not 8-bit RGB. It takes the place of a conversion that nobody
 * named, and its arguments start as that one's do. */
struct model_input {
    struct color_step color;
    bool keeps_gray;       /* an array of one channel gives one channel */
    bool refuses_gray;     /* in an array */
    bool drops_alpha;      /* of an array too, and not only of a file */
    bool narrows_files;    /* Pillow opens them, so 16-bit colour keeps its high byte */
    bool refuses_odd_gifs; /* torchvision opens them: it paints a background of its own, and gives all frames
                            */
    unsigned unconverted;  /* a bit for each color_model whose samples it would take for plain channels */
    unsigned deep_types;   /* a TYPE_BIT for each that goes through the steps as it is */
    bool refuses_deep_gray;
    bool is_scaled_as_bytes;
    bool guesses_channels; /* between its steps, as transformers 4 does, so it misreads 1 or 3 rows */
    bool pads_first;       /* as open_clip does, whose fill is then an index or an ink */
    enum key_fate key;
};

struct resolved;

/* For what no one step sees: the file's format, and the sizes of all the steps. */
bool model_takes_input(const struct resolved *resolved, const struct decoder *decoder, samepix_error *error);

extern const struct step_type model_input_type;

/* These need the whole image. The arguments of the first three are a struct sizing. */
extern const struct step_type antialias_blur_type, /* scikit-image's, before a resize to that size */
    mirrored_pad_type,                             /* up to that size, after the image */
    reflected_pad_type,                            /* up to that size, around it */
    standardize_type,                              /* by the mean and deviation of all its samples */
    torch_gray_type,                               /* in all three channels, unless it is grey already */
    numpy_gray_type; /* the same, after a scale by the first number of its sizing */

/* SLANeXt's resize. Its arguments are a struct resize_step, whose method serves only for masks. */
extern const struct step_type fixed_point_resize_type;

#endif
