#include "engine/kernels/kernel.h"

#include <stdlib.h>

#include "base/names.h"

bool isa_available(samepix_isa isa) {
#if defined(__x86_64__)
    /* The builtin also checks that the operating system saves the wide registers. */
    bool avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
    if (isa == SAMEPIX_AVX2)
        return avx2;
    if (isa == SAMEPIX_AVX512)
        return avx2 && __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq") &&
               __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512vnni") &&
               __builtin_cpu_supports("avx512vbmi");
#elif defined(__aarch64__)
    if (isa == SAMEPIX_NEON)
        return true;
#endif
    return isa == SAMEPIX_SCALAR;
}

bool isa_resolve(samepix_isa *isa, samepix_error *error) {
    if (*isa == SAMEPIX_BEST_ISA)
        for (*isa = SAMEPIX_NEON; !isa_available(*isa);)
            (*isa)--;
    if (!name_of(isa_names, (int)*isa))
        return fail(error, SAMEPIX_BAD_REQUEST, "unknown CPU level %d", (int)*isa);
    return isa_available(*isa) || fail(error, SAMEPIX_UNAVAILABLE,
                                       "this CPU lacks the %s level; leave --isa out to use the best it has",
                                       name_of(isa_names, (int)*isa));
}

static bool choose_for_level(struct kernel *kernel, const struct stage *stage, samepix_isa isa) {
    switch (isa) {
#if defined(__x86_64__)
    case SAMEPIX_AVX2: return avx2_choose(kernel, stage);
    case SAMEPIX_AVX512: return avx512_choose(kernel, stage);
#elif defined(__aarch64__)
    case SAMEPIX_NEON: return neon_choose(kernel, stage);
#endif
    default: return true;
    }
}

bool kernel_choose(struct kernel *kernel, const struct stage *stage, samepix_isa isa, samepix_error *error) {
    *kernel = (struct kernel){.batch = 1};
    if (!choose_for_level(kernel, stage, isa))
        return fail_memory(error);
    if (!kernel->run && isa != SAMEPIX_SCALAR && !portable_choose(kernel, stage))
        return fail_memory(error);
    if (!kernel->run)
        scalar_choose(kernel, stage);
    return true;
}

void kernel_free(struct kernel *kernel) {
    free(kernel->packed);
    kernel->packed = NULL;
}

void *kernel_allocate(size_t bytes) {
    return aligned_alloc(KERNEL_ALIGNMENT, ROUND_UP(MAX(bytes, 1), KERNEL_ALIGNMENT));
}

const uint8_t *const *pixels_as_rows(const struct stage *stage, const struct kernel_call *call, int32_t x) {
    const struct axis *axis = &stage->x.axis;
    const uint8_t **pixels = call->scratch;
    for (int32_t tap = 0; tap < ROUND_UP(axis->count[x], WINDOW_PADDING); tap++)
        pixels[tap] = call->in[0] + (size_t)axis_tap(axis, x, tap) * pixel_bytes(stage->in);
    return pixels;
}

size_t pixels_as_rows_bytes(const struct stage *stage) {
    return (size_t)stage->x.axis.stride * sizeof(uint8_t *);
}
