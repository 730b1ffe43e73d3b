#include "engine/ops/conv_transpose.h"

#include <inttypes.h>
#include <stdlib.h>

#define DEFAULT_MAX_WORK (INT64_C(1) << 39)
/* With settings of 31 bits, this keeps every position along an axis in 63. */
enum { MAX_LENGTH = 1 << 30 };

struct axis_settings {
    int64_t inputs, taps, stride, pad, dilation, output_padding;
};

static int64_t value_at(const samepix_axis_values *values, int axis, int64_t fallback) {
    return values->count ? values->at[values->count > 1 ? axis : 0] : fallback;
}

static struct axis_settings settings_at(const samepix_conv_spec *spec, struct conv_operands operands,
                                        int axis) {
    return (struct axis_settings){
        operands.input->dims[2 + axis],     operands.weights->dims[2 + axis],
        value_at(&spec->stride, axis, 1),   value_at(&spec->pad, axis, 0),
        value_at(&spec->dilation, axis, 1), value_at(&spec->output_padding, axis, 0)};
}

static int64_t groups_of(const samepix_conv_spec *spec) {
    return spec->groups ? spec->groups : 1;
}

static bool check_spec(const samepix_conv_spec *spec, int axes, samepix_error *error) {
    const struct {
        const char *option;
        const samepix_axis_values *values;
        int32_t least;
    } lists[] = {{"--stride", &spec->stride, 1},
                 {"--pad", &spec->pad, 0},
                 {"--dilation", &spec->dilation, 1},
                 {"--output-padding", &spec->output_padding, 0},
                 {"--outsize", &spec->output_size, INT32_MIN}};
    for (size_t list = 0; list < COUNT_OF(lists); list++) {
        const samepix_axis_values *values = lists[list].values;
        if (values->count && values->count != 1 && values->count != axes)
            return fail(
                error, SAMEPIX_BAD_REQUEST,
                "%s has %d values, but the input has %d spatial %s; give one value, or one for each axis",
                lists[list].option, values->count, axes, axes == 1 ? "axis" : "axes");
        for (int axis = 0; axis < values->count; axis++)
            if (values->at[axis] < lists[list].least)
                return fail(error, SAMEPIX_BAD_REQUEST, "%s cannot be %d; it must be at least %d",
                            lists[list].option, values->at[axis], lists[list].least);
    }
    if (spec->groups < 0 || (unsigned)spec->cover_all > SAMEPIX_ON)
        return fail(error, SAMEPIX_BAD_REQUEST, "the spec holds a value that this release does not know");
    for (int axis = 0; axis < axes; axis++)
        if (value_at(&spec->output_padding, axis, 0) &&
            (spec->output_size.count || spec->cover_all == SAMEPIX_ON))
            return fail(error, SAMEPIX_BAD_REQUEST, "--output-padding and %s exclude each other; give one",
                        spec->output_size.count ? "--outsize" : "--cover-all");
    return true;
}

static bool check_ranks(const struct tensor *input, const struct tensor *weights, samepix_error *error) {
    if (input->rank < 3)
        return fail(error, SAMEPIX_BAD_INPUT,
                    "the input has shape %s; it must be (N, Cin) and then 1 to 3 spatial axes",
                    shape_text(input).text);
    if (weights->rank != input->rank)
        return fail(error, SAMEPIX_BAD_INPUT,
                    "the ranks differ: the input %s has %d dimensions and the weights %s have %d",
                    shape_text(input).text, input->rank, shape_text(weights).text, weights->rank);
    for (int axis = 1; axis < input->rank; axis++)
        if (MIN(input->dims[axis], weights->dims[axis]) < 1 ||
            MAX(input->dims[axis], weights->dims[axis]) > MAX_LENGTH)
            return fail(error, SAMEPIX_BAD_INPUT,
                        "the input is %s and the weights are %s; only the batch may be empty, and no axis "
                        "longer than %d",
                        shape_text(input).text, shape_text(weights).text, MAX_LENGTH);
    return true;
}

static bool check_channels(int64_t groups, struct conv_operands operands, samepix_error *error) {
    const struct tensor *input = operands.input, *weights = operands.weights, *bias = operands.bias;
    if (input->dims[1] != weights->dims[0])
        return fail(error, SAMEPIX_BAD_INPUT,
                    "the input channels differ: the input %s has %" PRId64
                    " and the weights %s are for %" PRId64 "; weights are (Cin, Cout/groups, ...)",
                    shape_text(input).text, input->dims[1], shape_text(weights).text, weights->dims[0]);
    if (input->dims[1] % groups)
        return fail(error, SAMEPIX_BAD_INPUT,
                    "the input's %" PRId64 " channels are not a multiple of --groups %" PRId64,
                    input->dims[1], groups);
    return !bias || (bias->rank == 1 && bias->dims[0] == weights->dims[1] * groups) ||
           fail(error, SAMEPIX_BAD_INPUT,
                "the bias has shape %s, but its length must be the number of output channels, %" PRId64,
                shape_text(bias).text, weights->dims[1] * groups);
}

static bool output_length(const samepix_conv_spec *spec, struct axis_settings at, int axis, int64_t *length,
                          samepix_error *error) {
    const int64_t usual = at.stride * (at.inputs - 1) + at.dilation * (at.taps - 1) + 1 - 2 * at.pad;
    /* A forward convolution takes `stride` lengths, from this one on, to the input's length. */
    const int64_t least = spec->cover_all == SAMEPIX_ON ? usual - (at.stride - 1) : usual;
    if (at.output_padding >= MAX(at.stride, at.dilation))
        return fail(error, SAMEPIX_BAD_REQUEST,
                    "--output-padding %" PRId64 " must be smaller than the stride or the dilation",
                    at.output_padding);
    *length = value_at(&spec->output_size, axis, least + at.output_padding);
    if (*length < 1)
        return fail(error, SAMEPIX_BAD_INPUT, "the output size along spatial axis %d is %s, %" PRId64 "; %s",
                    axis, *length ? "negative" : "empty", *length,
                    spec->output_size.count ? "check --outsize" : "use a smaller --pad");
    return !spec->output_size.count || (*length >= least && *length < least + at.stride) ||
           fail(error, SAMEPIX_BAD_INPUT,
                "the output size %" PRId64
                " along spatial axis %d is inconsistent with the input length %" PRId64
                "; with these settings --outsize can be from %" PRId64 " to %" PRId64,
                *length, axis, at.inputs, least, least + at.stride - 1);
}

bool conv_transpose_output(const samepix_conv_spec *spec, struct conv_operands operands,
                           struct tensor *output, samepix_error *error) {
    const struct tensor *input = operands.input;
    if (!check_ranks(input, operands.weights, error) || !check_spec(spec, input->rank - 2, error) ||
        !check_channels(groups_of(spec), operands, error))
        return false;
    *output = (struct tensor){
        result_type(input->type), input->rank, {input->dims[0], operands.weights->dims[1] * groups_of(spec)}};
    double work = (double)input->dims[0] * (double)tensor_count(operands.weights);
    for (int axis = 0; axis < input->rank - 2; axis++) {
        const struct axis_settings at = settings_at(spec, operands, axis);
        if (!output_length(spec, at, axis, &output->dims[2 + axis], error))
            return false;
        work *= (double)MIN(at.inputs, DIVIDE_UP(output->dims[2 + axis], at.stride));
    }
    return check_elements(output, spec->max_elements, "the result", error) &&
           check_work(work, spec->max_work ? spec->max_work : DEFAULT_MAX_WORK, "multiplications", error);
}

static int64_t common_divisor(int64_t a, int64_t b) {
    return b ? common_divisor(b, a % b) : a;
}

/* Tap t of input a lands on output a * stride - pad + t * dilation. */
static void fill_phases(const struct conv_axis *axis, struct axis_settings at, struct conv_phase *phases) {
    for (int64_t tap = 0; tap < at.taps; tap++) {
        const int64_t landing = tap * at.dilation - at.pad,
                      remainder = (landing % at.stride + at.stride) % at.stride;
        if (remainder < axis->phases && !phases[remainder].terms++) {
            phases[remainder].first_tap = tap;
            phases[remainder].first_input = (remainder - landing) / at.stride;
        }
    }
}

/* Returns the phases, or NULL for lack of memory. */
static struct conv_phase *lay_out(struct op_job *job, const samepix_conv_spec *spec,
                                  struct conv_operands operands, const struct tensor *output) {
    const int64_t groups = groups_of(spec);
    const int missing = CONV_AXES + 2 - output->rank;
    struct axis_settings settings[CONV_AXES];
    int64_t count = 0;
    job->conv = (struct conv_layout){output->dims[0], groups, operands.input->dims[1] / groups,
                                     output->dims[1] / groups};
    for (int axis = 0; axis < CONV_AXES; axis++) {
        const struct axis_settings at = settings[axis] = axis < missing
                                                             ? (struct axis_settings){1, 1, 1, 0, 1, 0}
                                                             : settings_at(spec, operands, axis - missing);
        const int64_t outputs = axis < missing ? 1 : output->dims[2 + axis - missing];
        const int64_t common = common_divisor(at.stride, at.dilation);
        job->conv.axes[axis] = (struct conv_axis){at.inputs,
                                                  outputs,
                                                  at.taps,
                                                  at.stride,
                                                  at.stride / common,
                                                  at.dilation / common,
                                                  count,
                                                  MIN(at.stride, outputs)};
        count += job->conv.axes[axis].phases;
    }
    struct conv_phase *phases = calloc((size_t)count, sizeof *phases);
    for (int axis = 0; axis < CONV_AXES && phases; axis++)
        fill_phases(&job->conv.axes[axis], settings[axis], phases + job->conv.axes[axis].first_phase);
    job->arrays[OP_PHASES] = phases;
    job->array_bytes[OP_PHASES] = (size_t)count * sizeof *phases;
    return phases;
}

bool conv_transpose(const samepix_conv_spec *spec, struct conv_operands operands, const struct tensor *output,
                    const struct op_runner *runner, samepix_error *error) {
    struct tensor expected;
    if (!conv_transpose_output(spec, operands, &expected, error))
        return false;
    if (!same_shape(output, &expected))
        return fail(error, SAMEPIX_BAD_REQUEST, "the output has shape %s, and the result %s",
                    shape_text(output).text, shape_text(&expected).text);
    if (!output->dims[0])
        return true;
    struct op_job job = {.kernel = OP_CONV_TRANSPOSE, .type = compute_type(operands.input->type)};
    void *owned[4] = {lay_out(&job, spec, operands, output)};
    const bool done =
        (owned[0] || fail_memory(error)) &&
        job_set_array(&job, OP_INPUT, operands.input, &owned[1], runner->threads, error) &&
        job_set_array(&job, OP_WEIGHTS, operands.weights, &owned[2], runner->threads, error) &&
        (!operands.bias || job_set_array(&job, OP_BIAS, operands.bias, &owned[3], runner->threads, error)) &&
        job_run_into(&job, output, runner, error);
    for (size_t index = 0; index < COUNT_OF(owned); index++)
        free(owned[index]);
    return done;
}
