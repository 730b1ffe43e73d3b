/* The chains are made up, with uneven weights of both signs, so that they depend on no library's rules. */
#include "self_test.h"

#include <stdlib.h>

#include "jobs.h"

struct made_up_pass {
    enum direction direction;
    int32_t outputs, taps;
    samepix_type type; /* of its output */
    struct {
        enum rule rule;
        int32_t shift, unfused_group;
        enum tap_order order;
    } arithmetic;
};

struct trial {
    samepix_shape input;
    struct made_up_pass passes[2];
    bool ends_as_tensor;
};

#define U8 SAMEPIX_U8
#define F32 SAMEPIX_F32
/* The first has several strips and chunks, and its ring wraps. */
static const struct trial trials[] = {
    {{100, 70, 3, U8}, {{ALONG_X, 34, 18, U8, {RULE_FIXED, 22}}, {ALONG_Y, 12, 19, U8, {RULE_FIXED, 22}}}},
    {{40, 9, 3, U8}, {{ALONG_X, 24, 7, U8, {RULE_FIXED, 14}}, {ALONG_Y, 5, 4, U8, {RULE_FIXED, 14}}}, true},
    {{40, 9, 1, U8}, {{ALONG_X, 19, 7, U8, {RULE_FIXED, 22}}, {ALONG_Y, 5, 4, U8, {RULE_FIXED, 14}}}},
    {{40, 9, 2, U8}, {{ALONG_X, 19, 7, U8, {RULE_FIXED, 14}}, {ALONG_Y, 5, 4, U8, {RULE_FIXED, 22}}}},
    {{40, 9, 4, U8}, {{ALONG_Y, 5, 6, U8, {RULE_FIXED, 22}}, {ALONG_X, 9, 7, U8, {RULE_FIXED, 22}}}},
    {{40, 9, 3, U8},
     {{ALONG_X, 9, 2, SAMEPIX_I32, {RULE_FIXED_WIDE, 11}}, {ALONG_Y, 5, 2, U8, {RULE_FIXED_TRUNCATED, 11}}}},
    {{40, 40, 3, F32}, {{ALONG_X, 9, 11, F32, {RULE_SUM, 0, 4}}, {ALONG_Y, 9, 11, F32, {RULE_SUM, 0, 4}}}},
    {{40, 9, 1, U8},
     {{ALONG_X, 9, 2, F32, {RULE_LERP, 0, NONE_FUSED}},
      {ALONG_Y, 5, 4, U8, {RULE_SUM, 0, ALL_FUSED, ORDER_DESCENDING}}}},
    {{40, 9, 1, F32}, {{ALONG_Y, 5, 6, F32, {RULE_SUM, 0, 4}}, {ALONG_X, 9, 4, F32, {RULE_PAIRS}}}},
};

static uint8_t noise(uint32_t *state) {
    *state = *state * 1664525 + 1013904223;
    return (uint8_t)(*state >> 24);
}

static bool add_pass(struct chain *chain, const struct made_up_pass *wanted, uint32_t *state,
                     samepix_error *error) {
    struct pass *pass = chain_add_pass(chain, wanted->direction, wanted->outputs, wanted->type);
    struct axis *axis = &pass->axis;
    pass->rule = wanted->arithmetic.rule;
    pass->shift = wanted->arithmetic.shift;
    pass->unfused_group = wanted->arithmetic.unfused_group;
    pass->order = wanted->arithmetic.order;
    if (!axis_allocate(axis, wanted->taps, pass->shift ? SAMEPIX_I32 : SAMEPIX_F32, error))
        return false;
    for (int32_t output = 0; output < axis->outputs; output++) {
        axis->first[output] = output * (axis->inputs - wanted->taps) / (axis->outputs - 1);
        axis->count[output] = wanted->taps;
        for (int32_t tap = 0; tap < wanted->taps; tap++)
            axis_set_weight(axis, output, tap, ldexp((noise(state) - 40) / 88.0 / wanted->taps, pass->shift));
    }
    return true;
}

static bool add_tensor_stages(struct chain *chain, samepix_error *error) {
    const samepix_shape shape = chain->output;
    if (!chain_add_pad(chain, shape.width + 2, shape.height + 2,
                       (samepix_window){1, 1, shape.width, shape.height}, "abc", error))
        return false;
    chain_add_cast(chain, SAMEPIX_F32);
    chain->planar = true;
    return true;
}

/* Leaves what it has made in `job`, even if it fails. After the job's output comes the CPU's. */
static bool prepare(const struct trial *trial, struct resize_job *job, samepix_error *error) {
    samepix_plan *plan = plan_start(trial->input, error);
    uint32_t state = (uint32_t)(trial - trials);
    job->plan = plan;
    if (!plan || !add_pass(&plan->chain, &trial->passes[0], &state, error) ||
        !add_pass(&plan->chain, &trial->passes[1], &state, error) ||
        (trial->ends_as_tensor && !add_tensor_stages(&plan->chain, error)) ||
        !plan_finish(plan, SAMEPIX_SCALAR, error))
        return false;
    const size_t in_bytes = image_bytes(trial->input), out_bytes = image_bytes(plan->chain.output);
    uint8_t *input = malloc(in_bytes);
    *job = (struct resize_job){plan, input, row_bytes(trial->input), calloc(2, out_bytes)};
    if (!input || !job->output)
        return fail_memory(error);
    for (size_t at = 0; at < in_bytes; at += type_size(trial->input.type))
        store_sample(trial->input.type, input + at, noise(&state) / 1.1, ROUND_HALF_EVEN);
    return !samepix_resize(plan, input, job->input_stride, job->output + out_bytes, plan_output_stride(plan),
                           error);
}

bool self_test(struct gpu_queue *queue, samepix_error *error) {
    struct resize_job jobs[COUNT_OF(trials)] = {0};
    bool passed = true;
    for (size_t index = 0; index < COUNT_OF(trials) && passed; index++)
        passed = prepare(&trials[index], &jobs[index], error);
    passed = passed && gpu_jobs_run(queue, jobs, COUNT_OF(jobs), error);
    for (size_t index = 0; index < COUNT_OF(trials); index++) {
        const struct resize_job *job = &jobs[index];
        const size_t bytes = passed ? image_bytes(job->plan->chain.output) : 0;
        if (passed && memcmp(job->output, job->output + bytes, bytes) != 0)
            passed = fail(error, SAMEPIX_UNAVAILABLE,
                          "the CUDA kernels give wrong pixels on %s (case %zu of their self-test); use "
                          "--device cpu, and report this",
                          queue->gpu->model, index + 1);
        samepix_plan_free((samepix_plan *)job->plan);
        free((void *)job->input);
        free(job->output);
    }
    return passed;
}
