/* Transposed convolution. The tensors are as in samepix_ops.h. */
#ifndef ENGINE_OPS_CONV_TRANSPOSE_H
#define ENGINE_OPS_CONV_TRANSPOSE_H

#include "engine/ops/operand.h"

struct conv_operands {
    const struct tensor *input, *weights, *bias; /* `bias` may be NULL */
};

/* Checks the request and describes the result. */
bool conv_transpose_output(const samepix_conv_spec *spec, struct conv_operands operands,
                           struct tensor *output, samepix_error *error);
bool conv_transpose(const samepix_conv_spec *spec, struct conv_operands operands, const struct tensor *output,
                    const struct op_runner *runner, samepix_error *error);

#endif
