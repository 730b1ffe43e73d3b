/* From a caller's input to a decoder. */
#ifndef API_INPUT_H
#define API_INPUT_H

#include "api/objects.h"

/* Sets `workspace->decoder`, and prepares `result`. Returns the pipeline that is to compute it, or NULL. An
 * array's samples are not touched if `is_dry`. */
struct pipeline *input_prepare(struct workspace *workspace, const samepix_input *given, enum format format,
                               bool is_stacked, bool is_dry, struct result *result, samepix_error *error);

/* After a failure: whether the cause is only that the input is smaller than the recipe wants. */
static inline bool input_is_left_out(const struct workspace *workspace) {
    return workspace->decoder &&
           recipe_leaves_out(workspace->plain.recipe, workspace->decoder->image.picture.shape);
}

#endif
