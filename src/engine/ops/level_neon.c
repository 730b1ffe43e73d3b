#include "engine/ops/cpu.h"

#ifdef __aarch64__
#include <arm_neon.h>

#define VECTOR_BYTES 16
#define FUSED_F32(a, b, c) vfmaq_f32(c, a, b)
#define FUSED_F64(a, b, c) vfmaq_f64(c, a, b)
#define TILE_VECTORS 4
#define LEVEL_KERNELS neon_op_kernels
#include "engine/ops/level.inc"
#endif
