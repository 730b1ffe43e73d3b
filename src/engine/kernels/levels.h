/* What the processor can do, and the sets of kernels that this allows. */
#ifndef ENGINE_KERNELS_LEVELS_H
#define ENGINE_KERNELS_LEVELS_H

#include "base/error.h"

enum cpu_feature {
    CPU_VECTORS = 1 << 0, /* any level above scalar */
    CPU_AVX2 = 1 << 1,    /* with FMA */
    CPU_AVX_VNNI = 1 << 2,
    CPU_AVX512 = 1 << 3, /* F, BW, DQ and VL */
    CPU_AVX512_VNNI = 1 << 4,
    CPU_AVX512_VBMI = 1 << 5,
    CPU_NEON = 1 << 6,
    CPU_DOT_PRODUCT = 1 << 7,
};

/* A kind of processor. Several share each public name: `isa` limits the width of vectors, and within that a
 * plan uses every instruction that the machine has. */
struct cpu_level {
    const char *name;
    samepix_isa isa;
    unsigned features;
};

/* The best first. Scalar is last, and then comes a row with no name. */
extern const struct cpu_level cpu_levels[];

bool level_available(const struct cpu_level *level);
/* The best level of this machine under a public name, or NULL and an error. */
const struct cpu_level *level_for(samepix_isa isa, samepix_error *error);

/* SAMEPIX_BEST_ISA becomes the best level of this machine. Any other must be there. */
bool isa_resolve(samepix_isa *isa, samepix_error *error);
bool isa_available(samepix_isa isa);

#endif
