/* AVX-512 with VNNI but without the byte permutes that avx512_blocks.c needs, as on Cascade Lake. */
#define LEVEL "avx512-vnni"
#define VPDPBUSD "vpdpbusd"
#include "engine/kernels/x86/vnni.inc"

bool avx512_vnni_choose(struct kernel *kernel, const struct stage *stage) {
    return choose_dots(kernel, stage);
}
