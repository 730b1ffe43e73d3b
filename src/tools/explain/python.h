/* The parts of the Python program that explain writes. In it the image is either `image`, a Pillow image, or
 * `pixels`, a NumPy array of height, width and channels. `size` is the width and height to resize to. */
#ifndef TOOLS_EXPLAIN_PYTHON_H
#define TOOLS_EXPLAIN_PYTHON_H

#include "tools/explain/explanation.h"

enum python_import {
    IMPORT_IO,
    IMPORT_MATH,
    IMPORT_OPENCV,
    IMPORT_NUMPY,
    IMPORT_TIFFFILE,
    IMPORT_PILLOW,
    IMPORT_IMAGE_CMS,
    IMPORT_IMAGE_FILE,
    IMPORT_IMAGE_OPS,
    IMPORT_TENSORFLOW,
};

struct python {
    const struct explanation *explanation;
    const struct recipe *recipe;
    const struct resolved_step *resize; /* the one being written, or the last; at the start, the first */
    bool has_drafted;                   /* and so `size` is set already for the first */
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

/* The releases of its packages, as pip takes them. */
void python_add_needs(const samepix_spec *method, struct text *program);

void python_load(struct python *python);
void python_convert(struct python *python, enum color color, const struct values *background);
/* Sets `size` from `width` and `height`, and for a letterbox also `left` and `top`. */
void python_size(struct python *python);
void python_resize(struct python *python);
bool python_region(struct python *python, const struct resolved_step *step, samepix_error *error);
/* `is_joined`: the next step is a frame that joins this one. */
bool python_frame(struct python *python, const struct resolved_step *step, bool is_joined,
                  samepix_error *error);

#endif
