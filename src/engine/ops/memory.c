#include "engine/ops/memory.h"

#include <stdlib.h>

#include "base/os.h"
#include "engine/kernels/kernel.h"

void *op_allocate(size_t bytes) {
    if (bytes < HUGE_PAGE_BYTES / 2)
        return kernel_allocate(bytes);
    bytes = ROUND_UP(bytes, HUGE_PAGE_BYTES);
    void *memory = aligned_alloc(HUGE_PAGE_BYTES, bytes);
    if (memory)
        os_prefer_huge_pages(memory, bytes);
    return memory;
}

bool op_allocate_tensor(struct tensor *tensor, samepix_error *error) {
    size_t bytes;
    if (!tensor_bytes(tensor, &bytes))
        return fail(error, SAMEPIX_TOO_LARGE, "the tensor is too large");
    tensor->data = op_allocate(bytes);
    return tensor->data || fail_memory(error);
}
