/* Random cases of the tensor operators, and the comparison of a runner with the scalar level. */
#ifndef TESTS_OPERATOR_CASES_H
#define TESTS_OPERATOR_CASES_H

#include "base/names.h"
#include "engine/ops/conv_transpose.h"
#include "engine/ops/roi_align.h"
#include "engine/plan/device.h"
#include "random_plan.h"

enum { MAX_TENSORS = 4 };

struct trial {
    struct random random;
    struct tensor tensors[MAX_TENSORS]; /* the result is the last */
    int count;
    samepix_error error;
};

static struct tensor *add_tensor(struct trial *trial, struct tensor described) {
    struct tensor *tensor = &trial->tensors[trial->count++];
    *tensor = described;
    tensor->data = calloc(MAX(tensor_count(tensor), 1), type_size(tensor->type));
    if (!tensor->data)
        abort();
    random_samples(&trial->random, tensor->type, tensor->data, tensor_count(tensor));
    return tensor;
}

static samepix_type random_type(struct random *random) {
    return one_in(random, 4) ? SAMEPIX_F64 : one_in(random, 8) ? SAMEPIX_F16 : SAMEPIX_F32;
}

/* Often a whole number, where samples fall on pixels and on the image's edges. */
static double random_real(struct random *random, int64_t low, int64_t high) {
    const double value = random_from(random, (int32_t)low * 1000, (int32_t)high * 1000) / 1000.0;
    return one_in(random, 3) ? rint(value) : value;
}

static const struct tensor *add_boxes(struct trial *trial, const struct tensor *images, bool rotated) {
    struct random *random = &trial->random;
    const struct tensor *boxes =
        add_tensor(trial, (struct tensor){SAMEPIX_F64, 2, {random_from(random, 0, 8), 5 + rotated}});
    for (size_t index = 0; index < tensor_count(boxes); index++) {
        const size_t column = index % (size_t)boxes->dims[1];
        ((double *)boxes->data)[index] = column == 0 ? random_from(random, 0, (int32_t)images->dims[0] - 1)
                                         : column == 5
                                             ? random_real(random, -7, 7)
                                             : random_real(random, -3, images->dims[2 + column % 2] + 3);
    }
    return boxes;
}

static bool run_roi(struct trial *trial, const struct op_runner *runner, bool backward) {
    struct random *random = &trial->random;
    const bool rotated = one_in(random, 2), interleaved = !backward && one_in(random, 6);
    samepix_roi_spec spec = {.clockwise = one_in(random, 2) ? SAMEPIX_ON : SAMEPIX_OFF};
    spec.width = random_from(random, 1, 9);
    spec.height = random_from(random, 1, 9);
    spec.samples = random_from(random, 0, 3);
    spec.orientations = rotated && one_in(random, 3) ? random_from(random, 1, 4) : 0;
    spec.aligned = !spec.orientations && one_in(random, 2) ? SAMEPIX_ON : SAMEPIX_OFF;
    struct tensor images = {interleaved ? SAMEPIX_U8 : random_type(random), 4}, bins;
    for (int axis = 0; axis < 4; axis++)
        images.dims[axis] = random_from(random, 1, axis ? 20 : 2);
    images.dims[1] = ROUND_UP(images.dims[1], MAX(spec.orientations, 1));
    const struct tensor *boxes = add_boxes(trial, &images, rotated);
    if (!roi_align_output(&spec, &images, boxes, &bins, &trial->error))
        return false;
    const struct tensor *given = add_tensor(trial, backward ? bins : images),
                        *result = add_tensor(trial, backward ? images : bins);
    return backward ? roi_align_gradient(&spec, given, boxes, result, runner, &trial->error)
                    : roi_align(&spec, given, interleaved, boxes, result, runner, &trial->error);
}

static bool run_conv(struct trial *trial, const struct op_runner *runner) {
    struct random *random = &trial->random;
    const int32_t axes = random_from(random, 1, 3), groups = random_from(random, 1, 2),
                  channels = groups * random_from(random, 1, 4);
    samepix_conv_spec spec = {
        .groups = groups, .stride = {axes}, .dilation = {axes}, .pad = {axes}, .output_padding = {axes}};
    struct tensor input = {random_type(random), 2 + axes, {1, channels}},
                  weights = {input.type, 2 + axes, {channels}}, output;
    input.dims[0] = random_from(random, 1, 2);
    weights.dims[1] = random_from(random, 1, axes < 3 && one_in(random, 4) ? 80 : 6);
    for (int axis = 0; axis < axes; axis++) {
        const int32_t length = random_from(random, 1,
                                           axes == 1   ? 150
                                           : axes == 2 ? 12
                                                       : 4),
                      taps = random_from(random, 1, 4);
        const int32_t stride = spec.stride.at[axis] = random_from(random, 1, 3);
        const int32_t dilation = spec.dilation.at[axis] = random_from(random, 1, axes == 1 ? 40 : 2);
        spec.pad.at[axis] = random_from(random, 0, (stride * (length - 1) + dilation * (taps - 1)) / 2);
        spec.output_padding.at[axis] = random_from(random, 0, MAX(stride, dilation) - 1);
        input.dims[2 + axis] = length;
        weights.dims[2 + axis] = taps;
    }
    struct conv_operands operands = {add_tensor(trial, input)};
    operands.weights = add_tensor(trial, weights);
    if (one_in(random, 2))
        operands.bias = add_tensor(trial, (struct tensor){input.type, 1, {weights.dims[1] * groups}});
    return conv_transpose_output(&spec, operands, &output, &trial->error) &&
           conv_transpose(&spec, operands, add_tensor(trial, output), runner, &trial->error);
}

static bool run_gradient(struct trial *trial, const struct op_runner *runner) {
    samepix_spec spec = random_spec(&trial->random);
    spec.input.type = random_type(&trial->random);
    spec.isa = runner->isa;
    if (spec.scale_x != 0)
        spec.width = spec.height = 0;
    samepix_plan *resize, *gradient = NULL;
    bool done = !samepix_plan_create(&spec, &resize, &trial->error) &&
                !samepix_plan_gradient(resize, &gradient, &trial->error);
    if (done) {
        const samepix_shape from = gradient->chain.source, to = gradient->chain.output;
        struct resize_job job = {gradient, .input_stride = row_bytes(from)};
        job.input =
            add_tensor(trial, (struct tensor){from.type, 3, {from.height, from.width, from.channels}})->data;
        job.output = add_tensor(trial, (struct tensor){to.type, 3, {to.height, to.width, to.channels}})->data;
        done = runner->device->functions->run(runner->device, &job, 1, &trial->error);
    }
    samepix_plan_free(resize);
    samepix_plan_free(gradient);
    return done;
}

/* The same seed gives the same operands. Exits on failure. */
static struct tensor result_of(int seed, const struct op_runner *runner) {
    struct trial trial = {{(uint64_t)seed}};
    if (!(seed % 4 == 0   ? run_gradient(&trial, runner)
          : seed % 4 == 1 ? run_conv(&trial, runner)
                          : run_roi(&trial, runner, seed % 4 == 2))) {
        fprintf(stderr, "seed %d: %s\n", seed, trial.error.message);
        exit(1);
    }
    for (int index = 0; index < trial.count - 1; index++)
        free(trial.tensors[index].data);
    return trial.tensors[trial.count - 1];
}

/* `cpu` is a CPU device, for the scalar level. Says which case differs. */
static bool equals_scalar(int seed, const struct op_runner *runner, struct device *cpu) {
    const struct tensor expected =
        result_of(seed, &(struct op_runner){op_run_on_cpu, SAMEPIX_SCALAR, 1, cpu});
    const struct tensor actual = result_of(seed, runner);
    const bool same = !memcmp(actual.data, expected.data, tensor_count(&expected) * type_size(expected.type));
    if (!same)
        fprintf(stderr, "seed %d differs from scalar on %s, at level %s with %d threads\n", seed,
                runner->device->name, name_of(isa_names, (int)runner->isa), runner->threads);
    free(actual.data);
    free(expected.data);
    return same;
}

#endif
