#include "engine/kernels/kernel.h"

#include <stdlib.h>

#include "engine/kernels/choosers.h"

enum { AVX512_VNNI = CPU_AVX512 | CPU_AVX512_VNNI, AVX512_VBMI = AVX512_VNNI | CPU_AVX512_VBMI };

/* The best first. A stage goes to the first that this level allows and that takes it. */
static const struct {
    unsigned needs;
    kernel_chooser *choose;
    bool fuses;
} choosers[] = {
#if defined(__x86_64__)
    {CPU_AVX2, avx2_choose_short_fused, true},
    {CPU_AVX2, avx2_choose_bytes_fused, true},
    {AVX512_VBMI, avx512_choose_blocks},
    {AVX512_VNNI, avx512_choose_rows},
    {AVX512_VBMI, avx512_choose_with_vbmi},
    {AVX512_VNNI, avx512_vnni_choose},
    {CPU_AVX_VNNI, avx_vnni_choose},
    {CPU_AVX2, avx2_choose_tiles},
    {CPU_AVX2, avx2_choose_rows},
    {CPU_AVX2, avx2_choose_short},
    {CPU_AVX512, avx512_choose},
    {CPU_AVX2, avx2_choose},
#elif defined(__aarch64__)
    {CPU_NEON, neon_choose_short_fused, true},
    {CPU_DOT_PRODUCT, neon_dotprod_choose},
    {CPU_NEON, neon_choose_tiles},
    {CPU_NEON, neon_choose_rows},
    {CPU_NEON, neon_choose_short},
    {CPU_NEON, neon_choose},
#endif
    {CPU_VECTORS, portable_choose},
    {0, scalar_choose},
};

/* How many inputs there are for each one that is read. */
static double sparseness(const struct axis *axis) {
    const int32_t usual_taps = axis->count[axis->outputs / 2];
    return axis->inputs / ((double)axis->outputs * usual_taps);
}

static bool may_fuse(const struct stage *stage, const struct stage *next, unsigned features) {
    const struct stage *across = stage->kind == STAGE_HORIZONTAL ? stage : next,
                       *down = across == stage ? next : stage;
    if (!next || across->kind != STAGE_HORIZONTAL || down->kind != STAGE_VERTICAL)
        return false;
    /* Two passes on vectors twice as wide are kept, unless most of what they load would go unused, or they
     * shrink floats, whose rows in between cost more than the width gains. */
    return !(features & CPU_AVX512_VBMI) ||
           (stage->in.type == SAMEPIX_F32 && down->y.axis.inputs > down->y.axis.outputs) ||
           (sparseness(&across->x.axis) >= 2 && sparseness(&down->y.axis) >= 1);
}

bool kernel_choose(struct kernel *kernel, const struct stage *stage, const struct stage *next,
                   unsigned features) {
    const bool fusing = may_fuse(stage, next, features);
    *kernel = (struct kernel){0};
    for (size_t index = 0; !kernel->run; index++)
        if (!(choosers[index].needs & ~features) && (fusing || !choosers[index].fuses) &&
            !choosers[index].choose(kernel, stage))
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
