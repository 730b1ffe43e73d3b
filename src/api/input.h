/* From a caller's input to a decoder. */
#ifndef API_INPUT_H
#define API_INPUT_H

#include "api/objects.h"

/* Leaves the result in the workspace's sample. The course gets the input's draws. An array's samples are not
 * touched if it is dry. */
bool input_make(struct workspace *workspace, const samepix_input *given, bool is_stacked,
                struct course course, samepix_error *error);

#endif
