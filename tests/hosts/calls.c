/* The calls of samepix_pipeline.h, each against another way to the same result. */
#include "host.h"

static void print_tensor(const samepix_result *result) {
    const samepix_output *tensor = samepix_result_tensor(result, 0);
    REQUIRE(fwrite(tensor->data, 1, tensor->size, stdout) == tensor->size);
}

/* FORMAT|- [NAME=VALUE]... [PATH]...: prints the result of one path, or the stack of several. */
static void convert(char **operands, size_t count) {
    samepix_option options[32];
    samepix_input inputs[32];
    size_t option_count = 0, input_count = 0;
    for (size_t index = 1; index < count; index++) {
        char *value = operands[index], *name = strsep(&value, "=");
        if (value)
            options[option_count++] = (samepix_option){name, value};
        else
            inputs[input_count++] = input_of(name);
    }
    samepix_pipeline *pipeline = pipeline_of(options, option_count);
    samepix_call call = default_call();
    samepix_result *result;
    call.format = strcmp(operands[0], "-") != 0 ? operands[0] : NULL;
    REQUIRE(!(input_count > 1 ? samepix_run_batch(pipeline, inputs, input_count, &call, &result, NULL)
                              : samepix_run(pipeline, inputs, &call, &result, NULL)));
    samepix_pipeline_free(pipeline);
    print_tensor(result);
    for (size_t index = 0; samepix_result_warning(result, index); index++)
        fprintf(stderr, "%s\n", samepix_result_warning(result, index));
    samepix_result_free(result);
}

static samepix_input array_of(const samepix_output *tensor) {
    samepix_input input = input_of(NULL);
    input.array = tensor->data;
    input.type = tensor->type;
    input.rank = tensor->rank;
    memcpy(input.dims, tensor->dims, sizeof input.dims);
    return input;
}

static void require_same(samepix_pipeline *a, samepix_input first, samepix_pipeline *b,
                         samepix_input second) {
    samepix_result *results[] = {result_of(a, &first), result_of(b, &second)};
    REQUIRE(same_tensors(results[0], results[1]));
    samepix_result_free(results[0]);
    samepix_result_free(results[1]);
}

/* An RGB picture, as arrays with every kind of stride. */
static void arrays(char **paths, size_t count) {
    samepix_pipeline *resize = pipeline_of(OPTIONS({"size", "17x9"})), *decode = pipeline_of(NULL, 0),
                     *to_planes = pipeline_of(OPTIONS({"layout", "chw"})),
                     *from_planes =
                         pipeline_of(OPTIONS({"size", "17x9"}, {"input_layout", "chw"}, {"layout", "hwc"})),
                     *part = pipeline_of(OPTIONS({"size", "17x9"}, {"region", "0,0,20,30"})),
                     *flipped = pipeline_of(OPTIONS({"flip", "v"}));
    const samepix_input file = input_of(paths[0]);
    samepix_result *pixels = result_of(decode, &file), *planes = result_of(to_planes, &file);
    samepix_input array = array_of(samepix_result_tensor(pixels, 0));
    const int64_t height = array.dims[0], width = array.dims[1];
    require_same(resize, file, resize, array);
    require_same(resize, file, from_planes, array_of(samepix_result_tensor(planes, 0)));

    samepix_input view = array;
    view.has_strides = SAMEPIX_ON;
    view.array = samepix_result_tensor(planes, 0)->data;
    memcpy(view.strides, (int64_t[]){width, 1, width * height}, 3 * sizeof(int64_t));
    require_same(resize, file, resize, view);
    view.array = (const char *)array.array + (height - 1) * width * 3;
    memcpy(view.strides, (int64_t[]){-width * 3, 3, 1}, 3 * sizeof(int64_t));
    require_same(flipped, file, decode, view);
    view.array = array.array;
    view.strides[0] = width * 3;
    memcpy(view.dims, (int64_t[]){30, 20}, 2 * sizeof(int64_t));
    require_same(part, file, resize, view);

    samepix_result_free(pixels);
    samepix_result_free(planes);
    samepix_pipeline *all[] = {resize, decode, to_planes, from_planes, part, flipped};
    for (size_t index = 0; index < COUNT_OF(all); index++)
        samepix_pipeline_free(all[index]);
}

/* One pipeline takes another region and flip in each call. */
static void draws(char **paths, size_t count) {
    samepix_pipeline *plain = pipeline_of(OPTIONS({"size", "12"})),
                     *random =
                         pipeline_of(OPTIONS({"size", "12"}, {"random_region"}, {"random_flip", "0.5"}));
    int flips = 0;
    for (uint64_t sample = 0; sample < 40; sample++) {
        samepix_input drawn = input_of(paths[0]), given = drawn;
        drawn.sample = sample;
        samepix_result *result = result_of(random, &drawn);
        const samepix_item *item = samepix_result_item(result, 0);
        given.region = item->region;
        given.flip = item->flip;
        flips += item->flip == SAMEPIX_FLIP_HORIZONTAL;
        const double left = item->region.x * item->scale_x + item->offset_x;
        const double expected = item->flip == SAMEPIX_FLIP_HORIZONTAL ? 12 : 0;
        REQUIRE(left > expected - 1e-9 && left < expected + 1e-9);
        require_same(random, drawn, plain, given);
        samepix_result_free(result);
    }
    REQUIRE(flips > 10 && flips < 30);
    samepix_pipeline_free(plain);
    samepix_pipeline_free(random);
}

static int stop_at_third(void *calls) {
    return ++*(int *)calls == 3;
}

/* GOOD BAD */
static void batches(char **paths, size_t count) {
    enum { ROW = 5 * 5 * 3, GUARD = 0xa5 };
    samepix_pipeline *pipeline = pipeline_of(OPTIONS({"size", "5"}));
    const samepix_input good = input_of(paths[0]), bad = input_of(paths[1]),
                        inputs[] = {bad, good, bad, good};
    unsigned char memory[1 + 4 * ROW + 1] = {[0] = GUARD, [1 + 4 * ROW] = GUARD};
    samepix_result *one = result_of(pipeline, &good), *result;
    samepix_call call = default_call();
    size_t failed = 0;
    int calls = 0;
    call.failed_input = &failed;
    REQUIRE(samepix_run_batch(pipeline, inputs + 1, 3, &call, &result, NULL) == SAMEPIX_BAD_INPUT);
    REQUIRE(!result && failed == 1);

    call.skip_bad = SAMEPIX_ON;
    call.data = memory + 1;
    call.capacity = 4 * ROW - 1;
    REQUIRE(samepix_run_batch(pipeline, inputs, 4, &call, &result, NULL) == SAMEPIX_BAD_REQUEST);
    call.capacity++;
    REQUIRE(!samepix_run_batch(pipeline, inputs, 4, &call, &result, NULL));
    REQUIRE(samepix_result_tensor(result, 0)->dims[0] == 2 && memory[0] == GUARD &&
            memory[1 + 4 * ROW] == GUARD);
    for (size_t row = 0; row < 2; row++) {
        REQUIRE(samepix_result_item(result, 2 * row)->row == -1 &&
                samepix_result_item(result, 2 * row)->error);
        REQUIRE(samepix_result_item(result, 2 * row + 1)->row == (int64_t)row);
        REQUIRE(!memcmp(memory + 1 + row * ROW, samepix_result_tensor(one, 0)->data, ROW));
    }
    samepix_result_free(result);

    call.should_stop = stop_at_third;
    call.context = &calls;
    REQUIRE(samepix_run_batch(pipeline, inputs, 4, &call, &result, NULL) == SAMEPIX_STOPPED && calls == 3);
    samepix_result_free(one);
    samepix_pipeline_free(pipeline);
}

/* Prints the message of each mistake. */
static void mistakes(char **paths, size_t count) {
    const samepix_option wrong[][2] = {
        {{"like", "pillow"}, {"mode", "area"}},      {{"size", "9"}, {"short", "9"}},
        {{"max_size", "9"}, {"no_upscale", "true"}}, {{"size", "--short"}, {"strip", "false"}},
        {{"antialias", "perhaps"}, {"strip"}},       {{"sise", "9"}, {"strip"}}};
    samepix_recipe *recipe;
    samepix_result *result;
    samepix_plan *plan;
    samepix_error error;
    for (size_t index = 0; index < COUNT_OF(wrong); index++) {
        REQUIRE(samepix_recipe_create(wrong[index], 2, &recipe, &error) == SAMEPIX_BAD_REQUEST && !recipe);
        puts(error.message);
    }
    samepix_pipeline *pipeline = pipeline_of(OPTIONS({"max_pixels", "100"}));
    samepix_input input = input_of(paths[0]);
    REQUIRE(samepix_run(pipeline, &input, NULL, &result, &error) == SAMEPIX_TOO_LARGE);
    puts(error.message);
    REQUIRE(samepix_run(pipeline, NULL, NULL, &result, NULL) == SAMEPIX_BAD_REQUEST);
    input.path = NULL;
    REQUIRE(samepix_run(pipeline, &input, NULL, &result, NULL) == SAMEPIX_BAD_REQUEST);
    samepix_pipeline_free(pipeline);

    const samepix_spec spec = {sizeof spec, {4, 4, 1, SAMEPIX_U8},     2,
                               2,           .library = SAMEPIX_PILLOW, .mode = SAMEPIX_AREA};
    REQUIRE(samepix_plan_create(&spec, &plan, &error) == SAMEPIX_BAD_REQUEST);
    puts(error.message);
}

static void probe(char **paths, size_t count) {
    samepix_header header = {sizeof header};
    const samepix_input input = input_of(paths[0]);
    REQUIRE(!samepix_probe(&input, &header, NULL));
    printf("%s %dx%d %d %d\n", header.format, header.shape.width, header.shape.height, (int)header.color,
           header.orientation);
}

int main(int argc, char **argv) {
    static const struct scenario scenarios[] = {{"convert", convert},   {"arrays", arrays},
                                                {"draws", draws},       {"batches", batches},
                                                {"mistakes", mistakes}, {"probe", probe}};
    return run_scenario(scenarios, COUNT_OF(scenarios), argc, argv);
}
