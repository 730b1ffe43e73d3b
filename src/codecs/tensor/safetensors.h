/* Writing a .safetensors file of one tensor. */
#ifndef CODECS_TENSOR_SAFETENSORS_H
#define CODECS_TENSOR_SAFETENSORS_H

#include "base/buffer.h"
#include "base/tensor.h"

/* All that comes before the data of a tensor called "images". Its length does not depend on the tensor. */
bool safetensors_write_header(const struct tensor *tensor, struct buffer *output, samepix_error *error);

#endif
