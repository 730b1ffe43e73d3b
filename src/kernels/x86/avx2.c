#include "kernels/kernel.h"
bool avx2_choose(struct kernel *kernel, const struct stage *stage) {
    return true;
}
bool avx512_choose(struct kernel *kernel, const struct stage *stage) {
    return true;
}
