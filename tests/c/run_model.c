/* run_model NAME=VALUE... -- FILE...: runs a batch through the C API on three threads, and prints its tensors
 * as a .safetensors file. The options are a recipe's, and skip_bad=1. */
#include <stdio.h>
#include <string.h>

#include "codecs/tensor/safetensors_many.h"
#include "samepix_pipeline.h"

enum { MOST = 16 };

static bool print_tensors(const samepix_result *result, samepix_error *error) {
    struct named_tensor tensors[MOST];
    struct buffer header = {0};
    int count = 0;
    for (const samepix_output *own; (own = samepix_result_tensor(result, (size_t)count)); count++) {
        tensors[count] = (struct named_tensor){own->name, {own->type, own->rank, .data = own->data}};
        memcpy(tensors[count].tensor.dims, own->dims, (size_t)own->rank * sizeof *own->dims);
    }
    bool done = safetensors_write_named_header(tensors, count, &header, error) &&
                fwrite(header.data, header.size, 1, stdout);
    for (int index = 0; index < count && done; index++) {
        size_t bytes;
        done = tensor_bytes(&tensors[index].tensor, &bytes) &&
               fwrite(tensors[index].tensor.data, 1, bytes, stdout) == bytes;
    }
    buffer_free(&header);
    return done;
}

int main(int argc, char **argv) {
    samepix_option options[MOST];
    samepix_input inputs[MOST];
    samepix_call call;
    size_t option_count = 0, input_count = 0;
    SAMEPIX_CALL_INIT(&call);
    for (argv++; *argv && strchr(*argv, '=') && option_count < MOST; argv++) {
        const char *name = strsep(argv, "=");
        if (strcmp(name, "skip_bad") != 0)
            options[option_count++] = (samepix_option){name, *argv};
        else
            call.skip_bad = SAMEPIX_ON;
    }
    for (argv += *argv != NULL; *argv && input_count < MOST; argv++) {
        SAMEPIX_INPUT_INIT(&inputs[input_count]);
        inputs[input_count++].path = *argv;
    }
    samepix_recipe *recipe = NULL;
    samepix_pipeline *pipeline = NULL;
    samepix_result *result = NULL;
    samepix_error error = {0};
    const bool done = !samepix_recipe_create(options, option_count, &recipe, &error) &&
                      !samepix_pipeline_create(recipe, NULL, &pipeline, &error) &&
                      !samepix_pool_create(3, &call.pool, &error) &&
                      !samepix_run_batch(pipeline, inputs, input_count, &call, &result, &error) &&
                      print_tensors(result, &error);
    if (!done)
        (void)fprintf(stderr, "samepix: %s\n", error.message);
    samepix_result_free(result);
    samepix_pool_free(call.pool);
    samepix_pipeline_free(pipeline);
    samepix_recipe_free(recipe);
    return !done;
}
