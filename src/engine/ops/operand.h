/* What the operators do with tensors before and after a job. */
#ifndef ENGINE_OPS_OPERAND_H
#define ENGINE_OPS_OPERAND_H

#include "engine/ops/memory.h"
#include "engine/ops/runner.h"
#include "samepix_ops.h"

#define DEFAULT_MAX_ELEMENTS (INT64_C(1) << 30)

static inline samepix_type compute_type(samepix_type type) {
    return type == SAMEPIX_F64 ? SAMEPIX_F64 : SAMEPIX_F32;
}

static inline samepix_type result_type(samepix_type type) {
    return type_is_integer(type) ? SAMEPIX_F32 : type;
}

/* `what` names the tensor in the message. A `limit` of 0 is the default. */
bool check_elements(const struct tensor *tensor, int64_t limit, const char *what, samepix_error *error);
bool check_work(double work, int64_t limit, const char *unit, samepix_error *error);

/* Makes `tensor` one of the job's arrays. If it has another type than the job, `*copy` gets memory to free.
 */
bool job_set_array(struct op_job *job, enum op_array array, const struct tensor *tensor, void **copy,
                   int threads, samepix_error *error);
/* Runs the job with `result`, of any type, as its output. */
bool job_run_into(struct op_job *job, const struct tensor *result, const struct op_runner *runner,
                  samepix_error *error);

#endif
