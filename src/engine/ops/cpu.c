#include "engine/ops/cpu.h"

#include "engine/kernels/kernel.h"
#include "engine/ops/rules.h"

enum { ELEMENTS_PER_TASK = 1024 };

static void run_elements(void *context, int64_t index, int thread) {
    const struct op_job *job = context;
    const int64_t end = MIN((index + 1) * ELEMENTS_PER_TASK, job->output_count);
    for (int64_t element = index * ELEMENTS_PER_TASK; element < end; element++)
        op_compute_element(job, element);
}

static void run_scalar(const struct op_job *job, int threads) {
    parallel_for(threads, DIVIDE_UP(job->output_count, ELEMENTS_PER_TASK), run_elements, (void *)job);
}

static const struct op_kernels *kernels_of(samepix_isa isa) {
    switch (isa) {
#if defined(__x86_64__)
    case SAMEPIX_AVX2: return avx2_op_kernels;
    case SAMEPIX_AVX512: return avx512_op_kernels;
#elif defined(__aarch64__)
    case SAMEPIX_NEON: return neon_op_kernels;
#endif
    default: return NULL;
    }
}

bool op_run_on_cpu(const struct op_runner *runner, const struct op_job *job, samepix_error *error) {
    samepix_isa isa = runner->isa;
    if (!isa_resolve(&isa, error))
        return false;
    const int threads = CLAMP(runner->threads, 1, MAX_THREADS);
    const struct op_kernels *kernels = kernels_of(isa);
    if (!kernels || !job->output_count) {
        run_scalar(job, threads);
        return true;
    }
    kernels += job->type == SAMEPIX_F64;
    return job->kernel == OP_CONV_TRANSPOSE ? conv_run_vectors(job, kernels, threads, error)
                                            : roi_run_vectors(job, kernels, threads, error);
}
