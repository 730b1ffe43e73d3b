/* AVX-VNNI, as on Intel's processors since Alder Lake. */
#define LEVEL "avx-vnni"
#define VPDPBUSD "%{vex%} vpdpbusd"
#include "engine/kernels/x86/vnni.inc"

bool avx_vnni_choose(struct kernel *kernel, const struct stage *stage) {
    return choose_dots(kernel, stage);
}
