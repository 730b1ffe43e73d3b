#include "engine/kernels/kernel.h"

#include <stdlib.h>

/* The best first. A stage goes to the first that this level allows and that takes it. */
static const struct {
    unsigned needs;
    kernel_chooser *choose;
} choosers[] = {
#if defined(__x86_64__)
    {CPU_AVX512 | CPU_AVX512_VNNI | CPU_AVX512_VBMI, avx512_choose},
    {CPU_AVX2, avx2_choose_tiles},
    {CPU_AVX2, avx2_choose_rows},
    {CPU_AVX2, avx2_choose},
#elif defined(__aarch64__)
    {CPU_NEON, neon_choose},
#endif
    {CPU_VECTORS, portable_choose},
    {0, scalar_choose},
};

bool kernel_choose(struct kernel *kernel, const struct stage *stage, const struct stage *next,
                   unsigned features) {
    *kernel = (struct kernel){0};
    for (size_t index = 0; !kernel->run; index++)
        if (!(choosers[index].needs & ~features) && !choosers[index].choose(kernel, stage))
            return false;
    kernel->first = stage;
    kernel->last = kernel->last ? kernel->last : stage;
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
