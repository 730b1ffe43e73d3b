/* NEON on aarch64. The 8-bit rules have files of their own. */
#include "engine/kernels/arm/neon.h"

#include "engine/kernels/vector/kernels.inc"

bool neon_choose(struct kernel *kernel, const struct stage *stage) {
    return choose_vector_kernel(kernel, stage, true);
}
