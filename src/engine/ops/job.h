/* The language between the operators and their kernels. A job is plain data that the host prepares; rules.h
 * defines each element of its output. */
#ifndef ENGINE_OPS_JOB_H
#define ENGINE_OPS_JOB_H

#include "base/sample.h"

enum op_kernel {
    OP_ROI_POOL,     /* images to bins */
    OP_ROI_GRADIENT, /* bins to images */
    OP_ROI_TURN,     /* bins to bins: the blend of orientations, or its gradient */
    OP_CONV_TRANSPOSE,
};

/* One side of a box. The reals hold values of the job's type. */
struct roi_side {
    double centre, start, bin_length;
    int32_t samples;
};

/* An upright box has centres of 0 and no angle. */
struct roi_box {
    struct roi_side x, y;
    double cosine, sine;
    double blend;  /* the share of the next orientation */
    int32_t turns; /* whole orientations, from 0 */
    int32_t image;
    int64_t number; /* its place among the results */
};

struct roi_layout {
    int64_t images, channels, boxes;
    int32_t width, height, bins_x, bins_y;
    int32_t orientations;
    bool backward;    /* for OP_ROI_TURN */
    bool interleaved; /* for OP_ROI_POOL: the input is 8-bit pixels, not planes of the job's type */
};

/* The outputs of an axis at one remainder of the stride. At output quotient * stride + remainder, term n
 * multiplies tap first_tap + n * tap_step by input quotient + first_input - n * input_step, if that exists.
 */
struct conv_phase {
    int64_t first_tap, terms, first_input;
};

struct conv_axis {
    int64_t inputs, outputs, taps, stride;
    int64_t tap_step, input_step;
    int64_t first_phase, phases; /* its part of OP_PHASES */
};

enum { CONV_AXES = 3 };

struct conv_layout {
    int64_t images, groups;
    int64_t inputs, outputs;          /* the channels of one group */
    struct conv_axis axes[CONV_AXES]; /* those that the tensors lack come first, with lengths of 1 */
};

enum op_array {
    OP_INPUT,
    OP_BOXES,      /* struct roi_box, in order of image and then of number */
    OP_BOX_STARTS, /* int64_t: the first box of each image, and then the number of boxes */
    OP_WEIGHTS,
    OP_BIAS,
    OP_PHASES, /* struct conv_phase */
    OP_ARRAYS,
};

struct op_job {
    enum op_kernel kernel;
    samepix_type type; /* F32 or F64 */
    const void *arrays[OP_ARRAYS];
    size_t array_bytes[OP_ARRAYS];
    void *output;
    int64_t output_count;
    struct roi_layout roi;
    struct conv_layout conv;
};

#endif
