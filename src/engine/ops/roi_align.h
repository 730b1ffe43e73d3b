/* RoI Align. The tensors are as in samepix_ops.h. */
#ifndef ENGINE_OPS_ROI_ALIGN_H
#define ENGINE_OPS_ROI_ALIGN_H

#include "engine/ops/operand.h"

enum { UPRIGHT_COLUMNS = 5, ROTATED_COLUMNS = 6 };

/* Each of these three checks one part of a request, and those before it have passed. */
bool roi_check_spec(const samepix_roi_spec *spec, samepix_error *error);
bool roi_check_input(const samepix_roi_spec *spec, const struct tensor *input, samepix_error *error);
bool roi_check_boxes(const samepix_roi_spec *spec, const struct tensor *input, const struct tensor *boxes,
                     samepix_error *error);
/* All three. Describes the result. */
bool roi_align_output(const samepix_roi_spec *spec, const struct tensor *input, const struct tensor *boxes,
                      struct tensor *output, samepix_error *error);

/* With `interleaved`, the input has the same dims, but its data is 8-bit pixels. */
bool roi_align(const samepix_roi_spec *spec, const struct tensor *input, bool interleaved,
               const struct tensor *boxes, const struct tensor *output, const struct op_runner *runner,
               samepix_error *error);
bool roi_align_gradient(const samepix_roi_spec *spec, const struct tensor *output_gradient,
                        const struct tensor *boxes, const struct tensor *input_gradient,
                        const struct op_runner *runner, samepix_error *error);

#endif
