/* samepix conv-transpose. */
#include "engine/ops/conv_transpose.h"

#include <stdlib.h>

#include "base/clock.h"
#include "base/number.h"
#include "tools/common/operator.h"

enum { MAX_LISTED = 16 };

struct settings {
    struct operator_run run;
    samepix_conv_spec spec;
    const char *weights, *bias;
};

static bool compute(struct settings *settings, struct conv_operands operands) {
    struct operator_run *run = &settings->run;
    const double start = clock_ms();
    struct tensor result = {0};
    settings->spec.max_elements = run->max_elements;
    settings->spec.max_work = run->max_work;
    run->timings.images = operands.input->dims[0];
    const bool done = operator_blame(run, run->input) &&
                      conv_transpose_output(&settings->spec, operands, &result, &run->error) &&
                      operator_allocate(run, &result) &&
                      conv_transpose(&settings->spec, operands, &result, &run->runner, &run->error) &&
                      operator_write(run, &result, 0, start);
    free(result.data);
    return done;
}

static int run(const struct command *command, int argc, char **argv) {
    struct settings settings = {0};
    struct operands operands;
    operator_init(&settings.run);
    const int status = command_parse(command, argc, argv, &settings, &operands);
    if (status != KEEP_GOING)
        return status;
    if (!settings.weights)
        return report_usage("name the weights with --weight W.npy");
    struct operand input = {0}, weights = {0}, bias = {0};
    const bool done =
        operator_start(&settings.run, operands, (const char *[]){settings.weights, settings.bias}) &&
        operator_expect_tensor(&settings.run) && operand_load(&settings.run, &input, settings.run.input) &&
        operand_load(&settings.run, &weights, settings.weights) &&
        (!settings.bias || operand_load(&settings.run, &bias, settings.bias)) &&
        compute(&settings,
                (struct conv_operands){&input.tensor, &weights.tensor, settings.bias ? &bias.tensor : NULL});
    operand_free(&input);
    operand_free(&weights);
    operand_free(&bias);
    return operator_finish(&settings.run, done);
}

/* A list that is too long keeps its count, which the operator then names in its refusal. */
static bool parse_axis_values(void *field, const char *text, samepix_error *error) {
    samepix_axis_values *values = field;
    double listed[MAX_LISTED];
    if (!parse_real_list(text, listed, MAX_LISTED, &values->count, error))
        return fail(error, SAMEPIX_BAD_REQUEST,
                    "'%.80s' is not a number or a list in tensor order, such as 2 or 2,1", text);
    for (int axis = 0; axis < MIN(values->count, (int)COUNT_OF(values->at)); axis++) {
        if (listed[axis] != floor(listed[axis]) || fabs(listed[axis]) > INT32_MAX)
            return fail(error, SAMEPIX_BAD_REQUEST, "%g is not a whole number up to %d", listed[axis],
                        INT32_MAX);
        values->at[axis] = (int32_t)listed[axis];
    }
    return true;
}

#define AT(field) offsetof(struct settings, field)

// clang-format off
static const struct option_group options = {"Convolution (a LIST is one number, or one for each spatial axis)",
                                            (const struct option_spec[]){
    {"weight", 'w', "FILE", "a .npy of (Cin, Cout/groups, ...)", OPTION_TEXT, AT(weights)},
    {"bias", 'b', "FILE", "a .npy of (Cout)", OPTION_TEXT, AT(bias)},
    {"stride", 0, "LIST", "default 1", OPTION_CUSTOM, AT(spec.stride), .parse = parse_axis_values},
    {"pad", 0, "LIST", "taken off both ends of the output", OPTION_CUSTOM, AT(spec.pad), .parse = parse_axis_values},
    {"padding", 0, "LIST", "the same as --pad", OPTION_CUSTOM, AT(spec.pad), .parse = parse_axis_values},
    {"dilation", 0, "LIST", "default 1", OPTION_CUSTOM, AT(spec.dilation), .parse = parse_axis_values},
    {"groups", 0, "N", "default 1", OPTION_INT32, AT(spec.groups), .low = 1, .high = INT32_MAX},
    {"output-padding", 0, "LIST", "lengthen the output, as in torch", OPTION_CUSTOM, AT(spec.output_padding),
     .parse = parse_axis_values},
    {"cover-all", 0, NULL, "shorten the output by the stride less 1, as in Chainer", OPTION_SWITCH,
     AT(spec.cover_all)},
    {"outsize", 0, "LIST", "the output's lengths", OPTION_CUSTOM, AT(spec.output_size), .parse = parse_axis_values},
    {0},
}};
// clang-format on

const struct command conv_transpose_command = {
    .name = "conv-transpose",
    .summary = "Upsample with a transposed convolution in 1, 2 or 3 dimensions",
    .examples = "  samepix conv-transpose x.npy --weight w.npy --bias b.npy --stride 2 --pad 1 -o y.npy\n"
                "  samepix conv-transpose x.npy --weight w.npy --stride 2,3 --outsize 9,13 --format txt\n",
    .usage = "X.npy --weight W.npy [OPTION]...",
    .groups = (const struct group_use[]){{&options, 0},
                                         {&result_options, AT(run)},
                                         {&work_options, AT(run)},
                                         {&workers_options, AT(run.workers)},
                                         {&running_options, AT(run.running)},
                                         {0}},
    .run = run,
};
