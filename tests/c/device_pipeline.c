/* The C pipeline on cuda:0 must give the CPU's tensors: from a file, bytes and an array, with regions and
 * flips, singly and as a batch on a pool. Usage: device_pipeline [JPEG], by default photo.jpg. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/common.h"
#include "samepix_pipeline.h"

enum { INPUTS = 12, WIDTH = 57, HEIGHT = 43, MAX_OPTIONS = 6 };

static const samepix_option recipes[][MAX_OPTIONS] = {
    {{"preset", "imagenet"}, {"short", "40"}, {"crop", "32"}},
    {{"size", "24"}, {"fit", "pad"}, {"like", "opencv@latest"}, {"color", "bgr"}, {"layout", "chw"}},
    {{"size", "30x9"},
     {"like", "tf"},
     {"antialias", "true"},
     {"random_region", "true"},
     {"random_flip", "0.5"},
     {"seed", "7"}},
};

static samepix_error error;

static void require(bool condition, const char *what) {
    if (condition)
        return;
    fprintf(stderr, "%s failed: %s\n", what, error.message);
    exit(1);
}

static void make_inputs(samepix_input *inputs, const char *path, bool has_regions) {
    static uint8_t bytes[1 << 20], array[HEIGHT][WIDTH][3];
    FILE *file = fopen(path, "rb");
    require(file, path);
    const size_t size = fread(bytes, 1, sizeof bytes, file);
    fclose(file);
    for (size_t at = 0; at < sizeof array; at++)
        ((uint8_t *)array)[at] = bytes[at % MAX(size, 1)];
    for (int index = 0; index < INPUTS; index++) {
        const samepix_input kinds[] = {
            {.path = path},
            {.bytes = bytes, .size = size},
            {.array = array[HEIGHT - 1], SAMEPIX_U8, 3, {HEIGHT, WIDTH, 3}, {-3 * WIDTH, 3, 1}, SAMEPIX_ON},
        };
        inputs[index] = kinds[index % 3];
        inputs[index].struct_size = sizeof *inputs;
        inputs[index].sample = (uint64_t)index;
        inputs[index].flip = (samepix_flip)(index % 4);
        if (has_regions && index >= 3)
            inputs[index].region = (samepix_window){2 * index, index, 30, 29 - index};
    }
}

static void compare_and_free(samepix_result *results[2]) {
    const samepix_output *cpu = samepix_result_tensor(results[0], 0),
                         *gpu = samepix_result_tensor(results[1], 0);
    require(cpu->size && cpu->size == gpu->size && !memcmp(cpu->data, gpu->data, cpu->size),
            "the comparison");
    samepix_result_free(results[0]);
    samepix_result_free(results[1]);
}

static void check_recipe(const samepix_option *options, const samepix_input *inputs, samepix_pool *pool) {
    const samepix_call call = {sizeof call, .pool = pool};
    samepix_recipe *recipe = NULL;
    samepix_pipeline *pipelines[2];
    samepix_result *results[2];
    size_t count = 0;
    while (count < MAX_OPTIONS && options[count].name)
        count++;
    require(!samepix_recipe_create(options, count, &recipe, &error), "the recipe");
    for (int side = 0; side < 2; side++)
        require(!samepix_pipeline_create(recipe, side ? "cuda" : "cpu", &pipelines[side], &error) &&
                    !samepix_run_batch(pipelines[side], inputs, INPUTS, &call, &results[side], &error),
                "a batch");
    compare_and_free(results);
    for (int index = 0; index < INPUTS; index++) {
        for (int side = 0; side < 2; side++)
            require(!samepix_run(pipelines[side], &inputs[index], NULL, &results[side], &error), "a run");
        compare_and_free(results);
    }
    samepix_pipeline_free(pipelines[0]);
    samepix_pipeline_free(pipelines[1]);
    samepix_recipe_free(recipe);
}

int main(int argc, char **argv) {
    samepix_input inputs[INPUTS];
    samepix_pool *pool = NULL;
    require(!samepix_pool_create(4, &pool, &error), "the pool");
    for (size_t index = 0; index < COUNT_OF(recipes); index++) {
        make_inputs(inputs, argc > 1 ? argv[1] : "photo.jpg", index + 1 < COUNT_OF(recipes));
        check_recipe(recipes[index], inputs, pool);
    }
    samepix_pool_free(pool);
    return 0;
}
