/* What the host programs share. They see only the public header, as a user's program does. */
#ifndef HOSTS_HOST_H
#define HOSTS_HOST_H

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "samepix_pipeline.h"

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))
#define OPTIONS(...) (samepix_option[]){__VA_ARGS__}, COUNT_OF(((samepix_option[]){__VA_ARGS__}))
#define REQUIRE(condition) require_at(condition, #condition, __FILE__, __LINE__)

static inline void require_at(int holds, const char *text, const char *file, int line) {
    if (!holds) {
        fprintf(stderr, "%s:%d: %s does not hold\n", file, line, text);
        exit(1);
    }
}

static inline samepix_pipeline *pipeline_of(const samepix_option *options, size_t count) {
    samepix_recipe *recipe = NULL;
    samepix_pipeline *pipeline = NULL;
    samepix_error error;
    const int failed = samepix_recipe_create(options, count, &recipe, &error) ||
                       samepix_pipeline_create(recipe, NULL, &pipeline, &error);
    require_at(!failed, error.message, __FILE__, __LINE__);
    samepix_recipe_free(recipe);
    return pipeline;
}

static inline samepix_input input_of(const char *path) {
    samepix_input input;
    SAMEPIX_INPUT_INIT(&input);
    input.path = path;
    return input;
}

static inline samepix_call default_call(void) {
    samepix_call call;
    SAMEPIX_CALL_INIT(&call);
    return call;
}

static inline samepix_result *result_of(samepix_pipeline *pipeline, const samepix_input *input) {
    samepix_result *result;
    samepix_error error;
    require_at(!samepix_run(pipeline, input, NULL, &result, &error), error.message, __FILE__, __LINE__);
    return result;
}

static inline int same_tensors(const samepix_result *first, const samepix_result *second) {
    const samepix_output *a = samepix_result_tensor(first, 0), *b = samepix_result_tensor(second, 0);
    return a->type == b->type && a->rank == b->rank && !memcmp(a->dims, b->dims, sizeof a->dims) &&
           !memcmp(a->data, b->data, a->size);
}

struct scenario {
    const char *name;
    void (*run)(char **operands, size_t count);
};

/* The first operand names the scenario. */
static inline int run_scenario(const struct scenario *scenarios, size_t count, int argc, char **argv) {
    for (size_t index = 0; argc > 1 && index < count; index++) {
        if (!strcmp(argv[1], scenarios[index].name)) {
            scenarios[index].run(argv + 2, (size_t)argc - 2);
            return 0;
        }
    }
    return 2;
}

#endif
