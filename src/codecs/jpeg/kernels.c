#include "codecs/jpeg/kernels.h"

#include "engine/kernels/levels.h"

static const struct jpeg_kernels *vector_kernels(void) {
#if defined(__x86_64__)
    static const struct jpeg_kernels avx2 = {&decoding_avx2, &encoding_avx2};
    return isa_available(SAMEPIX_AVX2) && __builtin_cpu_supports("bmi") && __builtin_cpu_supports("bmi2")
               ? &avx2
               : NULL;
#elif defined(__aarch64__)
    static const struct jpeg_kernels neon = {&decoding_neon, &encoding_neon};
    return &neon;
#else
    return NULL;
#endif
}

const struct jpeg_kernels *jpeg_kernels_for(samepix_isa isa) {
    static const struct jpeg_kernels scalar = {&decoding_scalar, &encoding_scalar};
    const struct jpeg_kernels *vectors = vector_kernels();
    return vectors && isa == SAMEPIX_SCALAR ? &scalar : vectors;
}
