/* The parts of the Python program that explain writes. In it the image is either `image`, a Pillow image, or
 * `pixels`, a NumPy array of height, width and channels. `size` is the width and height to resize to. */
#ifndef STEPS_PYTHON_H
#define STEPS_PYTHON_H

#include "steps/resolved.h"

enum python_import {
    IMPORT_IO,
    IMPORT_MATH,
    IMPORT_OPENCV,
    IMPORT_NUMPY,
    IMPORT_TIFFFILE,
    IMPORT_PILLOW,
    IMPORT_IMAGE_CMS,
    IMPORT_IMAGE_ENHANCE,
    IMPORT_IMAGE_FILE,
    IMPORT_IMAGE_FILTER,
    IMPORT_IMAGE_OPS,
    IMPORT_TORCHVISION,
    IMPORT_TENSORFLOW,
};

struct python {
    const struct step_context *context;
    const struct resolved *resolved;
    bool is_sized, has_file;
    const struct resolved_step *resize; /* the one being written, or the last; at the start, the first */
    bool has_drafted;                   /* and so `size` is set already for the first */
    bool follows_resize;                /* nothing has moved pixels since */
    struct text body;
    unsigned imports;
    const char *library_imports;
    const char *obstacle; /* why there can be no program */

    /* The image at this point of the program. */
    struct picture picture;
    bool in_pillow;
    bool is_16_bit; /* the values run to 65535, whatever their type is by now */
};

void python_line(struct python *python, const char *format, ...) PRINTF_LIKE(2);
/* A line with a list of numbers between two texts. */
void python_list_line(struct python *python, const char *before, const double *values, int count,
                      const char *after);
/* Each line of a text. */
void python_lines(struct python *python, const struct text *lines);
void python_import(struct python *python, enum python_import import);
const char *python_type(samepix_type type);

void python_use_array(struct python *python);
/* For 8-bit pixels of up to four channels. */
void python_use_pillow(struct python *python);
/* Rounds half to even and clamps, for an integer type. */
void python_cast(struct python *python, samepix_type type);

/* Sets `image` from a Pillow expression, or `pixels` from a call of torchvision's on the tensor and those
 * arguments. */
void python_pillow(struct python *python, const char *format, ...) PRINTF_LIKE(2);
void python_torchvision(struct python *python, const char *function, const char *format, ...) PRINTF_LIKE(3);

void python_convert(struct python *python, enum color color, const struct values *background);
/* These two set `size` from `width` and `height`, and for a letterbox also `left` and `top`. */
void python_sizing(struct python *python, const struct sizing *sizing);
void python_size(struct python *python);
bool python_resize(const struct resolved_step *step, struct python *python, samepix_error *error);
/* Puts the image at `left` and `top` on a canvas of `size`. */
bool python_canvas(struct python *python, const struct values *color, samepix_error *error);

static inline void python_set_model(struct python *python, enum color_model model) {
    python->picture.model = model;
    python->picture.shape.channels = model == MODEL_GRAY ? 1 : model == MODEL_RGBA ? 4 : 3;
}

#define DRAW_OBSTACLE "a draw needs an input, or --input-size"

#endif
