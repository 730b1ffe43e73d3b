#include "engine/ops/runner.h"

#include "entry.h"
#include "session.h"

static bool run_in_session(struct cuda_session *session, const struct op_job *job, samepix_error *error) {
    const size_t output_bytes = (size_t)job->output_count * type_size(job->type);
    struct op_job on_gpu = *job;
    for (int array = 0; array < OP_ARRAYS; array++) {
        const size_t bytes = job->array_bytes[array];
        on_gpu.arrays[array] = bytes ? cuda_upload(session, job->arrays[array], bytes, error) : NULL;
        if (bytes && !on_gpu.arrays[array])
            return false;
    }
    on_gpu.output = cuda_allocate(session, output_bytes, error);
    return on_gpu.output &&
           cuda_launch(session, job->type == SAMEPIX_F32 ? "operator_f32" : "operator_f64", &on_gpu,
                       job->output_count, error) &&
           cuda_download(session, job->output, on_gpu.output, output_bytes, error);
}

bool op_run_on_cuda(const struct op_runner *runner, const struct op_job *job, samepix_error *error) {
    if (!job->output_count)
        return true;
    struct cuda_session *session = cuda_session_open(runner->device, error);
    const bool done = session && run_in_session(session, job, error);
    cuda_session_close(session);
    return done;
}
