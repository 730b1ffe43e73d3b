/* Memory for a result's tensors. The system clears each page that it hands out, which can take longer than a
 * model's whole work on it. So the last large block of each output is kept for the next call. */
#ifndef API_TENSOR_MEMORY_H
#define API_TENSOR_MEMORY_H

#include "base/common.h"

/* For the output of that index. NULL for lack of memory. */
struct tensor_memory *tensor_memory_take(int output, size_t bytes, void **data);
void tensor_memory_free(struct tensor_memory *memory);

#endif
