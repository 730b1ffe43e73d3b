/* Memory for whole tensors. */
#ifndef ENGINE_OPS_MEMORY_H
#define ENGINE_OPS_MEMORY_H

#include "base/tensor.h"

/* Aligned for vectors, and not cleared. NULL for lack of memory; release it with free(). */
void *op_allocate(size_t bytes);
/* The same, for a described tensor. */
bool op_allocate_tensor(struct tensor *tensor, samepix_error *error);

#endif
