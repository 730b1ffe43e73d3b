/* The kernels of one CPU level, for both types.
 *   VECTOR_BYTES            16, 32 or 64
 *   FUSED_F32, FUSED_F64    a * b + c on vectors
 *   TILE_VECTORS            the vectors of positions that a convolution holds for each channel of a block
 *   LEVEL_KERNELS           the table to define */
#include "engine/kernels/specialising.h"
#include "engine/ops/cpu.h"
#include "engine/ops/rules.h"

#define REAL_BYTES 4
#define REAL float
#define FOR_REAL(name) name##_f32
#define FUSED FUSED_F32
#include "engine/ops/vectors.inc"
#define REAL_BYTES 8
#define REAL double
#define FOR_REAL(name) name##_f64
#define FUSED FUSED_F64
#include "engine/ops/vectors.inc"

#define KERNELS_FOR(suffix, lanes)                                                                           \
    {                                                                                                        \
        lanes, (lanes)*TILE_VECTORS, pool_planes_##suffix, pool_packed_##suffix, spread_planes_##suffix,     \
            spread_packed_##suffix, turn_box_##suffix, pad_plane_##suffix, pack_weights_##suffix,            \
            multiply_tile_##suffix, multiply_run_##suffix                                                    \
    }

const struct op_kernels LEVEL_KERNELS[2] = {KERNELS_FOR(f32, VECTOR_BYTES / 4),
                                            KERNELS_FOR(f64, VECTOR_BYTES / 8)};
