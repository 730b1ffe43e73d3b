/* samepix grad. */
#include <stdlib.h>

#include "base/clock.h"
#include "base/limits.h"
#include "diagnose/option_set.h"
#include "engine/ops/gradient.h"
#include "tools/common/operator.h"
#include "tools/common/shared_options.h"

struct settings {
    struct operator_run run;
    struct options recipe;
    struct extent input_size;
};

/* Where the images lie in a tensor of rank 2 to 4. With channels first, each plane is an image. */
struct image_axes {
    int height;       /* the axis; the width follows it */
    int32_t channels; /* of the resize */
    bool interleaved;
};

static bool find_axes(struct settings *settings, const struct tensor *given, struct image_axes *axes,
                      samepix_shape *shape) {
    struct operator_run *run = &settings->run;
    enum layout layout = settings->recipe.decode.layout;
    if (given->rank < 2 || given->rank > 4 || !tensor_count(given))
        return fail(&run->error, SAMEPIX_BAD_INPUT,
                    "the gradient has shape %s; it must have 2 to 4 axes, none of them empty",
                    shape_text(given).text);
    if (given->rank > 2 && !layout_settle(&layout, given->dims + given->rank - 3, &run->error))
        return false;
    axes->interleaved = given->rank > 2 && layout != LAYOUT_CHW;
    axes->height = given->rank - (axes->interleaved ? 3 : 2);
    const int64_t *sides = given->dims + axes->height;
    axes->channels = (int32_t)MIN(given->rank == 2 ? 1 : axes->interleaved ? sides[2] : sides[-1], INT32_MAX);
    *shape = (samepix_shape){side_from_real((double)sides[1]), side_from_real((double)sides[0]),
                             axes->interleaved ? axes->channels : 1, given->type};
    return check_shape(*shape, "the gradient", &run->error);
}

static bool build_resize(struct settings *settings, samepix_shape resized, int32_t channels,
                         struct branch_plan *steps) {
    struct options *recipe = &settings->recipe;
    samepix_error *error = &settings->run.error;
    const struct extent size = settings->input_size;
    if (recipe->geometry.sizing == SIZING_NONE && !recipe->geometry.crop.width &&
        !recipe->geometry.buckets.count && !recipe->geometry.multiple) {
        recipe->geometry.sizing = SIZING_FRAME;
        recipe->geometry.frame = (struct extent){resized.width, resized.height};
    }
    const struct plan_input input = {
        {{size.width, size.height, channels, compute_type(resized.type)}, model_for_channels(channels)},
        FORMAT_NPY};
    struct recipe lowered;
    struct resolved resolved;
    if (!check_pixel_count(size.width, size.height, recipe->decode.max_pixels, "--input-size", error) ||
        !check_shape(input.picture.shape, "the result", error) ||
        !recipe_from_options(&lowered, recipe, error) ||
        !recipe_resolve(&lowered, &input.picture, false, NULL, &resolved, error) ||
        !plan_branch(&resolved, 0, &input, steps, error))
        return false;
    const samepix_shape expected = steps->plan->chain.output;
    return (expected.width == resized.width && expected.height == resized.height) ||
           fail(error, SAMEPIX_BAD_INPUT,
                "the gradient is %dx%d, but these options resize %dx%d to %dx%d; check them and "
                "--input-layout",
                resized.width, resized.height, size.width, size.height, expected.width, expected.height);
}

static bool run_plan(struct operator_run *run, const samepix_plan *plan, const struct tensor *given,
                     const struct tensor *result) {
    const struct chain *chain = &plan->chain;
    const size_t count = tensor_count(given) * type_size(given->type) / image_bytes(chain->source);
    struct resize_job *jobs = calloc(count, sizeof *jobs);
    if (!jobs)
        return fail_memory(&run->error);
    for (size_t index = 0; index < count; index++)
        jobs[index] = (struct resize_job){
            plan, (const uint8_t *)given->data + index * image_bytes(chain->source), row_bytes(chain->source),
            (uint8_t *)result->data + index * image_bytes(chain->output)};
    const bool done = run->runner.device->functions->run(run->runner.device, jobs, count, &run->error);
    free(jobs);
    return done;
}

static bool compute(struct settings *settings, const struct tensor *given) {
    struct operator_run *run = &settings->run;
    const samepix_spec *method = &settings->recipe.method;
    const double start = clock_ms();
    struct image_axes axes;
    samepix_shape shape;
    if (!find_axes(settings, given, &axes, &shape))
        return false;
    struct tensor result = *given;
    result.type = method->compute ? method->compute : result_type(given->type);
    result.data = NULL;
    result.dims[axes.height] = settings->input_size.height;
    result.dims[axes.height + 1] = settings->input_size.width;
    run->timings.images = given->rank == 4 ? given->dims[0] : 1;
    if (run->running.verbose)
        report(run->culprit, "the gradient of %s", method_text(method).text);

    struct branch_plan steps = {0};
    samepix_plan *plan = NULL;
    const bool done =
        build_resize(settings, shape, axes.channels, &steps) && operator_allocate(run, &result) &&
        (plan = plan_start(shape, &run->error)) &&
        plan_finish_gradient(plan, steps.plan, method->compute ? method->compute : compute_type(given->type),
                             result.type, &run->error) &&
        run_plan(run, plan, given, &result) &&
        operator_write(run, &result, axes.interleaved ? axes.channels : 0, start);
    samepix_plan_free(steps.plan);
    samepix_plan_free(plan);
    free(result.data);
    return done;
}

static int run(const struct command *command, int argc, char **argv) {
    struct settings settings = {0};
    struct operands operands;
    operator_init(&settings.run);
    options_init(&settings.recipe);
    const int status = command_parse(command, argc, argv, &settings, &operands);
    if (status != KEEP_GOING)
        return status;
    if (!settings.input_size.width)
        return report_usage("give the size of the image before the resize, as --input-size WxH");
    if (settings.recipe.draft)
        return report_usage("--draft is done by the JPEG decoder, and has no gradient");
    struct operand given = {0};
    settings.run.isa = settings.recipe.method.isa;
    const bool done = options_finish(&settings.recipe, &settings.run.error) &&
                      operator_start(&settings.run, operands, (const char *[2]){0}) &&
                      operator_expect_tensor(&settings.run) &&
                      operand_load(&settings.run, &given, settings.run.input) &&
                      compute(&settings, &given.tensor);
    operand_free(&given);
    return operator_finish(&settings.run, done);
}

#define AT(field) offsetof(struct settings, field)

// clang-format off
static const struct option_group options = {"Gradient", (const struct option_spec[]){
    {"input-size", 0, "SIZE", "of the image before the resize: WxH, N or h=H,w=W", OPTION_CUSTOM, AT(input_size),
     .parse = parse_both_sides},
    {"input-layout", 0, "LAYOUT", "the axes of the gradient and of the result", OPTION_CHOICE,
     AT(recipe.decode.layout), layout_names},
    {"max-pixels", 0, "N", "the largest image", OPTION_INT64, AT(recipe.decode.max_pixels), .low = 1,
     .high = HIGHEST_MAX_PIXELS},
    {0},
}};
// clang-format on

const struct command grad_command = {
    .name = "grad",
    .summary = "Take the gradient at a resized image back to the original",
    .examples =
        "  samepix grad g.npy --input-size 640x480 --like tf -o dx.npy\n"
        "  samepix grad g.npy --input-size 64 --input-layout chw --like torch --mode bicubic -o dx.npy\n",
    .usage = "G.npy --input-size SIZE [OPTION]...",
    .groups = (const struct group_use[]){{&options, 0},
                                         {&result_options, AT(run)},
                                         {&resampling_options, AT(recipe)},
                                         {&geometry_options, AT(recipe)},
                                         {&workers_options, AT(run.workers)},
                                         {&running_options, AT(run.running)},
                                         {0}},
    .run = run,
};
