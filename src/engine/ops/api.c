/* The public functions of samepix_ops.h: argument checks around the operators. */
#include "base/names.h"
#include "base/sized_struct.h"
#include "engine/ops/conv_transpose.h"
#include "engine/ops/gradient.h"
#include "engine/ops/roi_align.h"

/* The ends of the structs in the first release. */
#define OLDEST_ROI_SPEC_SIZE (offsetof(samepix_roi_spec, clockwise) + sizeof(samepix_switch))
#define OLDEST_CONV_SPEC_SIZE (offsetof(samepix_conv_spec, cover_all) + sizeof(samepix_switch))

static samepix_status finish(bool done, const samepix_error *cause, samepix_error *error) {
    if (!done && error)
        *error = *cause;
    return done ? SAMEPIX_OK : cause->status;
}

static bool check_pointer(const void *pointer, samepix_error *error) {
    return pointer || fail(error, SAMEPIX_BAD_REQUEST, "a pointer is NULL");
}

samepix_status samepix_plan_gradient(const samepix_plan *resize, samepix_plan **gradient,
                                     samepix_error *error) {
    samepix_error cause;
    samepix_plan *plan = NULL;
    const bool done = check_pointer(resize, &cause) && check_pointer(gradient, &cause) &&
                      (plan = plan_start(resize->chain.output, &cause)) &&
                      plan_finish_gradient(plan, resize, compute_type(resize->chain.output.type),
                                           resize->chain.source.type, &cause);
    if (!done)
        samepix_plan_free(plan);
    if (gradient)
        *gradient = done ? plan : NULL;
    return finish(done, &cause, error);
}

void samepix_ops_spec_init(void *spec, size_t struct_size) {
    sized_struct_init(spec, struct_size);
}

static bool import_tensor(struct tensor *tensor, const samepix_tensor *given, bool with_data,
                          samepix_error *error) {
    if (!check_pointer(given, error))
        return false;
    *tensor = (struct tensor){given->type, given->rank, .data = given->data};
    memcpy(tensor->dims, given->dims, sizeof tensor->dims);
    size_t bytes;
    if (!name_of(type_names, (int)given->type) || given->rank < 0 || given->rank > MAX_RANK ||
        !tensor_bytes(tensor, &bytes))
        return fail(error, SAMEPIX_BAD_REQUEST, "a tensor has no valid type or shape");
    return !with_data || !bytes || (given->data && (uintptr_t)given->data % type_size(given->type) == 0) ||
           fail(error, SAMEPIX_BAD_REQUEST, "a tensor's data is NULL, or not aligned to its elements");
}

static bool export_shape(samepix_tensor *result, const struct tensor *tensor, samepix_error *error) {
    if (!check_pointer(result, error))
        return false;
    *result = (samepix_tensor){tensor->type, tensor->rank};
    memcpy(result->dims, tensor->dims, sizeof result->dims);
    return true;
}

struct roi_call {
    samepix_roi_spec spec;
    struct tensor first, boxes, result;
    struct op_runner runner;
    samepix_error cause;
};

/* With no `result`, the data of `first` is not needed. */
static bool import_roi(struct roi_call *call, const samepix_roi_spec *spec, const samepix_tensor *first,
                       const samepix_tensor *boxes, const samepix_tensor *result) {
    if (!sized_struct_copy(&call->spec, sizeof call->spec, OLDEST_ROI_SPEC_SIZE, spec, &call->cause))
        return false;
    call->runner = (struct op_runner){op_run_on_cpu, call->spec.isa, call->spec.threads};
    return import_tensor(&call->first, first, result, &call->cause) &&
           import_tensor(&call->boxes, boxes, true, &call->cause) &&
           (!result || import_tensor(&call->result, result, true, &call->cause));
}

samepix_status samepix_roi_align_output(const samepix_roi_spec *spec, const samepix_tensor *input,
                                        const samepix_tensor *boxes, samepix_tensor *output,
                                        samepix_error *error) {
    struct roi_call call;
    const bool done = import_roi(&call, spec, input, boxes, NULL) &&
                      roi_align_output(&call.spec, &call.first, &call.boxes, &call.result, &call.cause) &&
                      export_shape(output, &call.result, &call.cause);
    return finish(done, &call.cause, error);
}

samepix_status samepix_roi_align(const samepix_roi_spec *spec, const samepix_tensor *input,
                                 const samepix_tensor *boxes, const samepix_tensor *output,
                                 samepix_error *error) {
    struct roi_call call;
    const bool done =
        check_pointer(output, &call.cause) && import_roi(&call, spec, input, boxes, output) &&
        roi_align(&call.spec, &call.first, false, &call.boxes, &call.result, &call.runner, &call.cause);
    return finish(done, &call.cause, error);
}

samepix_status samepix_roi_align_gradient(const samepix_roi_spec *spec, const samepix_tensor *output_gradient,
                                          const samepix_tensor *boxes, const samepix_tensor *input_gradient,
                                          samepix_error *error) {
    struct roi_call call;
    const bool done =
        check_pointer(input_gradient, &call.cause) &&
        import_roi(&call, spec, output_gradient, boxes, input_gradient) &&
        roi_align_gradient(&call.spec, &call.first, &call.boxes, &call.result, &call.runner, &call.cause);
    return finish(done, &call.cause, error);
}

struct conv_call {
    samepix_conv_spec spec;
    struct tensor input, weights, bias, result;
    struct conv_operands operands;
    samepix_error cause;
};

static bool import_conv(struct conv_call *call, const samepix_conv_spec *spec, const samepix_tensor *input,
                        const samepix_tensor *weights, const samepix_tensor *bias, bool with_data) {
    call->operands = (struct conv_operands){&call->input, &call->weights, bias ? &call->bias : NULL};
    return sized_struct_copy(&call->spec, sizeof call->spec, OLDEST_CONV_SPEC_SIZE, spec, &call->cause) &&
           import_tensor(&call->input, input, with_data, &call->cause) &&
           import_tensor(&call->weights, weights, with_data, &call->cause) &&
           (!bias || import_tensor(&call->bias, bias, with_data, &call->cause));
}

samepix_status samepix_conv_transpose_output(const samepix_conv_spec *spec, const samepix_tensor *input,
                                             const samepix_tensor *weights, const samepix_tensor *bias,
                                             samepix_tensor *output, samepix_error *error) {
    struct conv_call call;
    const bool done = import_conv(&call, spec, input, weights, bias, false) &&
                      conv_transpose_output(&call.spec, call.operands, &call.result, &call.cause) &&
                      export_shape(output, &call.result, &call.cause);
    return finish(done, &call.cause, error);
}

samepix_status samepix_conv_transpose(const samepix_conv_spec *spec, const samepix_tensor *input,
                                      const samepix_tensor *weights, const samepix_tensor *bias,
                                      const samepix_tensor *output, samepix_error *error) {
    struct conv_call call;
    const bool done =
        import_conv(&call, spec, input, weights, bias, true) &&
        import_tensor(&call.result, output, true, &call.cause) &&
        conv_transpose(&call.spec, call.operands, &call.result,
                       &(struct op_runner){op_run_on_cpu, call.spec.isa, call.spec.threads}, &call.cause);
    return finish(done, &call.cause, error);
}
