#include "engine/ops/operand.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/parallel.h"

enum { ELEMENTS_PER_TASK = 1 << 16 };

bool check_elements(const struct tensor *tensor, int64_t limit, const char *what, samepix_error *error) {
    size_t bytes;
    limit = limit ? limit : DEFAULT_MAX_ELEMENTS;
    if (tensor_bytes(tensor, &bytes) && (int64_t)tensor_count(tensor) <= limit)
        return true;
    return fail(error, SAMEPIX_TOO_LARGE,
                "%s would have shape %s, past the limit of %" PRId64
                " elements; raise --max-elements to allow it",
                what, shape_text(tensor).text, limit);
}

bool check_work(double work, int64_t limit, const char *unit, samepix_error *error) {
    return work <= (double)limit ||
           fail(error, SAMEPIX_TOO_LARGE,
                "this needs %.3g %s, past the limit of %" PRId64 "; raise --max-work to allow it", work, unit,
                limit);
}

struct conversion {
    const struct tensor *from, *to;
    size_t count;
};

ALWAYS_INLINE void convert_run(samepix_type from_type, const uint8_t *restrict from, samepix_type to_type,
                               uint8_t *restrict to, size_t start, size_t end) {
    for (size_t index = start; index < end; index++)
        store_sample(to_type, to + index * type_size(to_type),
                     load_sample(from_type, from + index * type_size(from_type)), ROUND_HALF_EVEN);
}

static void convert_part(void *context, int64_t index, int thread) {
    const struct conversion *conversion = context;
    const struct tensor *from = conversion->from, *to = conversion->to;
    const size_t start = (size_t)index * ELEMENTS_PER_TASK,
                 end = MIN(start + ELEMENTS_PER_TASK, conversion->count);
    if (from->type == SAMEPIX_F16 && to->type == SAMEPIX_F32)
        convert_run(SAMEPIX_F16, from->data, SAMEPIX_F32, to->data, start, end);
    else if (from->type == SAMEPIX_F32 && to->type == SAMEPIX_F16)
        convert_run(SAMEPIX_F32, from->data, SAMEPIX_F16, to->data, start, end);
    else
        convert_run(from->type, from->data, to->type, to->data, start, end);
}

static void convert(const struct tensor *from, const struct tensor *to, int threads) {
    struct conversion conversion = {from, to, tensor_count(from)};
    parallel_for(threads, (int64_t)DIVIDE_UP(conversion.count, ELEMENTS_PER_TASK), convert_part, &conversion);
}

bool job_set_array(struct op_job *job, enum op_array array, const struct tensor *tensor, void **copy,
                   int threads, samepix_error *error) {
    struct tensor real = *tensor;
    real.type = job->type;
    if (tensor->type != real.type) {
        if (!op_allocate_tensor(&real, error))
            return false;
        *copy = real.data;
        convert(tensor, &real, threads);
    }
    job->arrays[array] = real.data;
    job->array_bytes[array] = tensor_count(&real) * type_size(real.type);
    return true;
}

bool job_run_into(struct op_job *job, const struct tensor *result, const struct op_runner *runner,
                  samepix_error *error) {
    struct tensor real = *result;
    real.type = job->type;
    const bool converts = real.type != result->type;
    if (converts && !op_allocate_tensor(&real, error))
        return false;
    job->output = real.data;
    job->output_count = (int64_t)tensor_count(&real);
    const bool done = runner->run(runner, job, error);
    if (converts) {
        if (done)
            convert(&real, result, runner->threads);
        free(real.data);
    }
    return done;
}
