/* Turns the JPEG on standard input into an ImageNet model's tensor, on standard output.
 * cc example_pipeline.c $(pkg-config --cflags --libs samepix-pipeline) */
#include <stdio.h>

#include <samepix_pipeline.h>

int main(void) {
    static unsigned char jpeg[64 << 20];
    static float tensor[3][224][224];
    const samepix_option options[] = {{"preset", "imagenet"}, {"releases", "latest"}};
    samepix_recipe *recipe = NULL;
    samepix_pipeline *pipeline = NULL;
    samepix_result *result = NULL;
    samepix_error error;

    samepix_input input;
    SAMEPIX_INPUT_INIT(&input);
    input.bytes = jpeg;
    input.size = fread(jpeg, 1, sizeof jpeg, stdin);

    samepix_call call;
    SAMEPIX_CALL_INIT(&call);
    call.data = tensor;
    call.capacity = sizeof tensor;

    /* A server makes the pipeline once, and runs it from any number of threads. */
    int failed = samepix_recipe_create(options, 2, &recipe, &error) ||
                 samepix_pipeline_create(recipe, "cpu", &pipeline, &error) ||
                 samepix_run(pipeline, &input, &call, &result, &error);
    if (failed)
        fprintf(stderr, "%s\n", error.message);
    else
        failed = fwrite(tensor, sizeof tensor, 1, stdout) != 1;
    for (size_t index = 0; samepix_result_warning(result, index); index++)
        fprintf(stderr, "warning: %s\n", samepix_result_warning(result, index));

    samepix_result_free(result);
    samepix_pipeline_free(pipeline);
    samepix_recipe_free(recipe);
    return failed;
}
