/* The sets of kernels. kernel.c ranks them. */
#ifndef ENGINE_KERNELS_CHOOSERS_H
#define ENGINE_KERNELS_CHOOSERS_H

#include "engine/kernels/kernel.h"
#include "engine/kernels/specialising.h"

/* Leaves `kernel` alone if it has nothing for the stage, and fails only for lack of memory. One whose name
 * ends in "fused" takes the following stage too. */
typedef bool kernel_chooser(struct kernel *kernel, const struct stage *stage);

kernel_chooser scalar_choose, portable_choose;
kernel_chooser avx2_choose, avx2_choose_tiles, avx2_choose_rows, avx2_choose_short, avx2_choose_short_fused,
    avx2_choose_bytes_fused;
kernel_chooser avx_vnni_choose, avx512_vnni_choose;
kernel_chooser avx512_choose, avx512_choose_blocks, avx512_choose_rows, avx512_choose_with_vbmi;
kernel_chooser neon_choose, neon_choose_tiles, neon_choose_rows, neon_choose_short, neon_choose_short_fused,
    neon_dotprod_choose;

#endif
