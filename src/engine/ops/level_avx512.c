#include "engine/ops/cpu.h"

#ifdef __x86_64__
#include <immintrin.h>

#define VECTOR_BYTES 64
#define FUSED_F32(a, b, c) _mm512_fmadd_ps(a, b, c)
#define FUSED_F64(a, b, c) _mm512_fmadd_pd(a, b, c)
#define TILE_VECTORS 4
#define LEVEL_KERNELS avx512_op_kernels
#include "engine/ops/level.inc"
#endif
