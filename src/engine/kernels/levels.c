#include "engine/kernels/levels.h"

#include <stdatomic.h>

#include "base/names.h"

#if defined(__x86_64__)
#include <cpuid.h>
#elif defined(__aarch64__) && defined(__linux__)
#include <sys/auxv.h>
#endif

enum { WITH_AVX2 = CPU_VECTORS | CPU_AVX2, WITH_AVX512 = WITH_AVX2 | CPU_AVX512 };

const struct cpu_level cpu_levels[] = {
    {"avx512-vbmi", SAMEPIX_AVX512, WITH_AVX512 | CPU_AVX512_VNNI | CPU_AVX512_VBMI},
    {"avx512-vnni", SAMEPIX_AVX512, WITH_AVX512 | CPU_AVX512_VNNI},
    {"avx512", SAMEPIX_AVX512, WITH_AVX512},
    {"avx-vnni", SAMEPIX_AVX2, WITH_AVX2 | CPU_AVX_VNNI},
    {"avx2", SAMEPIX_AVX2, WITH_AVX2},
    {"neon-dotprod", SAMEPIX_NEON, CPU_VECTORS | CPU_NEON | CPU_DOT_PRODUCT},
    {"neon", SAMEPIX_NEON, CPU_VECTORS | CPU_NEON},
    {"scalar", SAMEPIX_SCALAR, 0},
    {0},
};

static unsigned detect_features(void) {
    unsigned features = CPU_VECTORS;
#if defined(__x86_64__)
    /* The builtin also checks that the operating system saves the wide registers. */
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
        features |= CPU_AVX2;
    if (__builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq") &&
        __builtin_cpu_supports("avx512vl"))
        features |= CPU_AVX512;
    if (__builtin_cpu_supports("avx512vnni"))
        features |= CPU_AVX512_VNNI;
    if (__builtin_cpu_supports("avx512vbmi"))
        features |= CPU_AVX512_VBMI;
    /* Clang's builtin does not know this one. It needs no registers beyond AVX2's. */
    unsigned eax, ebx, ecx, edx;
    if (__get_cpuid_count(7, 1, &eax, &ebx, &ecx, &edx) && eax & 1 << 4)
        features |= CPU_AVX_VNNI;
#elif defined(__aarch64__)
    features |= CPU_NEON;
#if defined(__ARM_FEATURE_DOTPROD)
    features |= CPU_DOT_PRODUCT;
#elif defined(__linux__)
    if (getauxval(AT_HWCAP) & HWCAP_ASIMDDP)
        features |= CPU_DOT_PRODUCT;
#endif
#endif
    return features;
}

bool level_available(const struct cpu_level *level) {
    /* Remembered, because in a virtual machine CPUID takes as long as a small resize. */
    static atomic_uint known;
    unsigned features = atomic_load_explicit(&known, memory_order_relaxed);
    if (!features)
        atomic_store_explicit(&known, features = detect_features(), memory_order_relaxed);
    return !(level->features & ~features);
}

const struct cpu_level *level_for(samepix_isa isa, samepix_error *error) {
    for (const struct cpu_level *level = cpu_levels; level->name; level++)
        if ((isa == SAMEPIX_BEST_ISA || isa == level->isa) && level_available(level))
            return level;
    if (name_of(isa_names, (int)isa))
        error_set(error, SAMEPIX_UNAVAILABLE,
                  "this CPU lacks the %s level; leave --isa out to use the best it has",
                  name_of(isa_names, (int)isa));
    else
        error_set(error, SAMEPIX_BAD_REQUEST, "unknown CPU level %d", (int)isa);
    return NULL;
}

bool isa_resolve(samepix_isa *isa, samepix_error *error) {
    const struct cpu_level *level = level_for(*isa, error);
    if (level)
        *isa = level->isa;
    return level;
}

bool isa_available(samepix_isa isa) {
    samepix_error unread;
    return isa != SAMEPIX_BEST_ISA && level_for(isa, &unread);
}
