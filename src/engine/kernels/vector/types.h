/* The kernels in this folder are written once and compiled for each CPU level. Lanes always hold different
 * outputs, so every sum keeps its order. A level defines VECTOR_BYTES, GATHER_BYTES, GATHER_WINDOW and LEVEL,
 * includes this file, defines the functions declared here, and includes kernels.inc. */
#ifndef ENGINE_KERNELS_VECTOR_TYPES_H
#define ENGINE_KERNELS_VECTOR_TYPES_H

#include "engine/chain/stage.h"
#include "engine/kernels/specialising.h"

/* A level defines this too if its byte permute needs instructions that the rest of it does not. */
#ifndef GATHER_TARGET
#define GATHER_TARGET
#endif

enum { INT_LANES = VECTOR_BYTES / 4 };

typedef int32_t ints __attribute__((vector_size(VECTOR_BYTES)));
typedef uint32_t unsigneds __attribute__((vector_size(VECTOR_BYTES)));
typedef int64_t longs __attribute__((vector_size(VECTOR_BYTES)));
typedef float floats __attribute__((vector_size(VECTOR_BYTES)));
typedef float float_quad __attribute__((vector_size(16)));
typedef double doubles __attribute__((vector_size(VECTOR_BYTES)));

ALWAYS_INLINE ints load_u8(const uint8_t *address);
ALWAYS_INLINE ints load_u16(const uint8_t *address);
/* These two clamp. */
ALWAYS_INLINE void store_u8(uint8_t *address, ints values);
ALWAYS_INLINE void store_u16(uint8_t *address, ints values);

ALWAYS_INLINE ints round_half_even(floats values);
ALWAYS_INLINE floats fused_f32(floats a, floats b, floats c);
ALWAYS_INLINE doubles fused_f64(doubles a, doubles b, doubles c);

/* Doubles correspond to the low half of the lanes. */
ALWAYS_INLINE doubles ints_to_doubles(ints values);
ALWAYS_INLINE doubles floats_to_doubles(floats values);
ALWAYS_INLINE ints doubles_to_ints(doubles values); /* toward zero */
ALWAYS_INLINE floats doubles_to_floats(doubles values);

/* Indices count the lanes of `low` and then those of `high`. */
ALWAYS_INLINE floats permute_floats(floats low, floats high, ints indices);
/* VECTOR_BYTES / 16 quads. */
ALWAYS_INLINE floats join_quads(const float_quad *quads);
ALWAYS_INLINE void split_quads(floats values, float_quad *quads);

/* As many vectors as each has lanes. */
ALWAYS_INLINE void transpose_f32(floats *square);
ALWAYS_INLINE void transpose_f64(doubles *square);

/* Writes GATHER_BYTES bytes, picked from the GATHER_WINDOW at `source`. */
ALWAYS_INLINE GATHER_TARGET void permute_bytes(uint8_t *target, const uint8_t *source,
                                               const uint8_t *indices);

ALWAYS_INLINE ints load_ints(const void *address) {
    ints values;
    memcpy(&values, address, sizeof values);
    return values;
}

#define SELECT(mask, if_set, otherwise)                                                                      \
    ((__typeof__(otherwise))(((ints)(mask) & (ints)(if_set)) | (~(ints)(mask) & (ints)(otherwise))))

/* Subtracting +0 changes no number, not even -0. */
#define SPLAT(type, value) ((value) - (type){0})

#endif
