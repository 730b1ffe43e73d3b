#include "engine/kernels/planar_floats.h"

#include <immintrin.h>

ALWAYS_INLINE __m256 multiply(__m256 values, struct long_factor factor) {
    return _mm256_fmadd_ps(values, _mm256_set1_ps(factor.high),
                           _mm256_mul_ps(values, _mm256_set1_ps(factor.low)));
}

void avx2_write_planar_floats(const struct float_formula *given, const uint8_t *rgb, size_t count,
                              uint8_t *target, size_t plane_stride) {
    const struct float_formula formula = *given;
    /* The upper half is loaded so that it ends with its four pixels. */
    const __m256i reds = _mm256_setr_epi32(0, 3, 6, 9, 4, 7, 10, 13) | _mm256_set1_epi32(-256);
    for (size_t start = 0; start < count; start += FEWEST_PLANAR_FLOATS) {
        const size_t x = MIN(start, count - FEWEST_PLANAR_FLOATS);
        const __m256i bytes =
            _mm256_loadu2_m128i((const __m128i *)(rgb + 3 * x + 8), (const __m128i *)(rgb + 3 * x));
        UNROLLED
        for (size_t channel = 0; channel < 3; channel++) {
            const __m256 values = _mm256_cvtepi32_ps(
                _mm256_shuffle_epi8(bytes, _mm256_add_epi32(reds, _mm256_set1_epi32((int)channel))));
            const __m256 centred =
                _mm256_sub_ps(multiply(values, formula.scale), _mm256_set1_ps(formula.means[channel]));
            _mm256_storeu_si256((__m256i_u *)(target + channel * plane_stride + x * sizeof(float)),
                                _mm256_castps_si256(multiply(centred, formula.gains[channel])));
        }
    }
}
