/* RoI Align and transposed convolution: one thread for each element of the result. */
#include "kernel.h"

#include "engine/ops/rules.h"

THREAD_KERNEL(operator_f32, struct op_job, op_element_f32)
THREAD_KERNEL(operator_f64, struct op_job, op_element_f64)
