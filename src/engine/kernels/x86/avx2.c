/* AVX2 with FMA. The 8-bit rules have files of their own. */
#include "engine/kernels/x86/avx2.h"

#include "engine/kernels/vector/kernels.inc"

bool avx2_choose(struct kernel *kernel, const struct stage *stage) {
    return choose_vector_kernel(kernel, stage, true);
}
