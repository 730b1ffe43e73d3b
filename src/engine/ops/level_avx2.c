#include "engine/ops/cpu.h"

#ifdef __x86_64__
#include <immintrin.h>

#define VECTOR_BYTES 32
#define FUSED_F32(a, b, c) _mm256_fmadd_ps(a, b, c)
#define FUSED_F64(a, b, c) _mm256_fmadd_pd(a, b, c)
#define TILE_VECTORS 3
#define LEVEL_KERNELS avx2_op_kernels
#include "engine/ops/level.inc"
#endif
