#include "engine/kernels/planar_floats.h"

#include <immintrin.h>

ALWAYS_INLINE __m256 multiply(__m256 values, struct long_factor factor) {
    return _mm256_fmadd_ps(values, _mm256_set1_ps(factor.high),
                           _mm256_mul_ps(values, _mm256_set1_ps(factor.low)));
}

/* The processor cannot foresee the order of a patch's rows, and each store would wait for its line. */
ALWAYS_INLINE void store(uint8_t *target, __m256i values, ptrdiff_t ahead) {
    _mm256_storeu_si256((__m256i_u *)target, values);
    // NOLINTNEXTLINE(performance-no-int-to-ptr): it may lie past the end of the tensor.
    __builtin_prefetch((const void *)((uintptr_t)target + (uintptr_t)ahead));
}

ALWAYS_INLINE void write_block(const struct float_formula formula, const struct float_block block,
                               bool scales, bool has_twin) {
    /* The upper half is loaded so that it ends with its four pixels. */
    const __m256i reds = _mm256_setr_epi32(0, 3, 6, 9, 4, 7, 10, 13) | _mm256_set1_epi32(-256);
    for (ptrdiff_t y = 0; y < block.height; y++)
        for (ptrdiff_t start = 0; start < block.width; start += FEWEST_PLANAR_FLOATS) {
            const ptrdiff_t x = MIN(start, block.width - FEWEST_PLANAR_FLOATS);
            const uint8_t *rgb = block.rgb + y * block.rgb_stride + 3 * x;
            const __m256i bytes = _mm256_loadu2_m128i((const __m128i *)(rgb + 8), (const __m128i *)rgb);
            uint8_t *target = block.target + y * block.row_stride + x * (ptrdiff_t)sizeof(float);
            UNROLLED
            for (int channel = 0; channel < 3; channel++) {
                const __m256 levels = _mm256_cvtepi32_ps(
                    _mm256_shuffle_epi8(bytes, _mm256_add_epi32(reds, _mm256_set1_epi32(channel))));
                const __m256 centred = _mm256_sub_ps(scales ? multiply(levels, formula.scale) : levels,
                                                     _mm256_set1_ps(formula.means[channel]));
                const __m256i values = _mm256_castps_si256(multiply(centred, formula.gains[channel]));
                store(target + channel * block.plane_stride, values, block.ahead);
                if (has_twin)
                    store(target + channel * block.plane_stride + block.twin, values, block.ahead);
            }
        }
}

void avx2_write_planar_floats(const struct float_formula *formula, const struct float_block *block) {
    if (block->twin)
        write_block(*formula, *block, true, true);
    else if (formula->scale.high == 1 && formula->scale.low == 0)
        write_block(*formula, *block, false, false);
    else
        write_block(*formula, *block, true, false);
}
