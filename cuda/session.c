#include "session.h"

#include <stdlib.h>

#include "gpu.h"
#include "kernel.h"

struct cuda_session {
    const struct gpu *gpu;
    struct gpu_stream stream;
    struct buffer blocks; /* of GPU pointers */
    size_t bytes_left;
};

struct cuda_session *cuda_session_open(const struct device *device, samepix_error *error) {
    const struct gpu *gpu = gpu_of(device);
    struct cuda_session *session = calloc(1, sizeof *session);
    if (!session) {
        (void)fail_memory(error);
        return NULL;
    }
    session->gpu = gpu;
    session->bytes_left = gpu->memory_budget;
    if (gpu_enter(gpu, error)) {
        if (gpu_create_stream(gpu, &session->stream, error))
            return session;
        gpu_leave(gpu);
    }
    free(session);
    return NULL;
}

void cuda_session_close(struct cuda_session *session) {
    if (!session)
        return;
    /* Work is still queued only if the caller gave up on it. */
    (void)session->gpu->driver.cuStreamSynchronize(session->stream.work);
    gpu_destroy_stream(session->gpu, session->stream);
    for (size_t index = 0; index < session->blocks.size / sizeof(void *); index++)
        gpu_free(session->gpu, ((void **)session->blocks.data)[index]);
    gpu_leave(session->gpu);
    buffer_free(&session->blocks);
    free(session);
}

void *cuda_allocate(struct cuda_session *session, size_t bytes, samepix_error *error) {
    const size_t budget = session->gpu->memory_budget;
    if (bytes > session->bytes_left) {
        error_set(error, SAMEPIX_NO_MEMORY,
                  "this needs at least %zu MiB of GPU memory and the budget is %zu; raise --device-memory",
                  DIVIDE_UP(budget - session->bytes_left + bytes, (size_t)1 << 20), budget >> 20);
        return NULL;
    }
    void *block = gpu_allocate(session->gpu, bytes, error);
    if (!block || !buffer_append(&session->blocks, &block, sizeof block, error)) {
        gpu_free(session->gpu, block);
        return NULL;
    }
    session->bytes_left -= bytes;
    return block;
}

void *cuda_upload(struct cuda_session *session, const void *source, size_t bytes, samepix_error *error) {
    void *block = cuda_allocate(session, bytes, error);
    return block && gpu_upload(session->gpu, session->stream, block, source, bytes, error) &&
                   gpu_wait(session->gpu, session->stream, error)
               ? block
               : NULL;
}

bool cuda_launch(struct cuda_session *session, const char *kernel, const void *arguments, int64_t count,
                 samepix_error *error) {
    cu_function function = gpu_find_kernel(session->gpu, kernel, error);
    void *parameters[] = {(void *)arguments, &count};
    return function && gpu_launch(session->gpu, session->stream, function, DIVIDE_UP(count, BLOCK_THREADS),
                                  parameters, error);
}

bool cuda_download(struct cuda_session *session, void *target, const void *source, size_t bytes,
                   samepix_error *error) {
    return gpu_download(session->gpu, session->stream, target, source, bytes, error) &&
           gpu_wait(session->gpu, session->stream, error);
}
