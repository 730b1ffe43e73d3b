/* The shapes of a model's outputs for one input, and where each sample lies in them. */
#ifndef RECIPE_SHAPES_H
#define RECIPE_SHAPES_H

#include "base/tensor.h"
#include "recipe/resolve.h"

/* The letters of struct output's axes. */
enum axis_index {
    OF_VIEW,
    OF_CHANNEL,
    OF_BLOCK_ROW,
    OF_BLOCK_COLUMN,
    OF_PATCH_ROW,
    OF_PATCH_COLUMN,
    OF_ROW,
    OF_COLUMN,
    OF_COPY,
    OF_NUMBER,
    OF_NOTHING,
    INDEX_COUNT
};

/* For each index of one view: its length, and the elements from one of its values to the next. An index that
 * the output lacks has a stride of 0. */
struct arrangement {
    int64_t length[INDEX_COUNT], stride[INDEX_COUNT];
};

/* The output whose views are stored in, or described by, `output`. */
const struct output *pixels_of(const struct recipe *recipe, const struct output *output);
/* Whether the branch makes views of that output from this input. */
bool makes_views(const struct resolved *resolved, int branch, const struct output *pixels);
int64_t count_views(const struct resolved *resolved, const struct output *pixels);
/* The first element in its output of the branch's view of one cell. */
int64_t view_start(const struct resolved *resolved, const struct output *output, int branch, int32_t column,
                   int32_t row, int64_t view_stride);

static inline int32_t channels_of_view(const struct resolved *resolved, int branch) {
    return resolved->branches[branch].model == MODEL_GRAY ? 1 : 3;
}

/* Whether whole views have their channels last. */
static inline bool is_interleaved(const struct recipe *recipe, enum format format) {
    return recipe->branches[0].layout == LAYOUT_HWC || format_is_picture(format);
}

struct axes {
    char text[32];
};

struct axes axes_of(const struct output *output, bool interleaved);
/* Sets all but the data. */
bool output_shape(const struct resolved *resolved, const struct output *output, bool interleaved,
                  struct tensor *tensor, samepix_error *error);
/* `tensor` may be larger than output_shape() made it. */
struct arrangement arrange(const struct resolved *resolved, const struct output *output, bool interleaved,
                           int branch, const struct tensor *tensor);
/* Whether its last axes are the channels, rows and columns of whole views. */
static inline bool holds_whole_views(const struct output *output) {
    return output->kind == HOLDS_PIXELS && !output->patch;
}

#endif
