/* Takes a file's bytes through a recipe to encoded output, at the best CPU level and in scalar. */
#ifndef FUZZ_RUN_RECIPE_H
#define FUZZ_RUN_RECIPE_H

#include <string.h>

#include "diagnose/option_set.h"
#include "pipeline/pipeline.h"
#include "target.h"

static bool encode_with(const struct recipe *recipe, const uint8_t *data, size_t size, enum format format,
                        struct buffer *output) {
    struct source source = {0};
    struct pipeline pipeline;
    struct result result;
    samepix_error error = {0};
    source_open_memory(&source, data, size);
    pipeline_init(&pipeline, recipe, NULL);
    const bool done = pipeline_run(&pipeline, &source, format, &result, &error) &&
                      pipeline_encode(&pipeline, &result, output, &error);
    require(done || (error.status && *error.message));
    pipeline_free(&pipeline);
    source_free(&source);
    return done;
}

static void run_options(struct options *options, const uint8_t *data, size_t size, enum format format) {
    struct recipe recipe;
    struct buffer fast = {0}, scalar = {0};
    samepix_error error;
    if (!options_finish(options, &error) || !recipe_from_options(&recipe, options, &error))
        return;
    recipe.decode.max_pixels = 1 << 14;
    if (encode_with(&recipe, data, size, format, &fast)) {
        recipe.isa = SAMEPIX_SCALAR;
        require(encode_with(&recipe, data, size, format, &scalar) && fast.size == scalar.size &&
                !memcmp(fast.data, scalar.data, fast.size));
    }
    buffer_free(&fast);
    buffer_free(&scalar);
}

static inline void run_recipe(const char *text, const uint8_t *data, size_t size, enum format format) {
    struct options options;
    samepix_error error;
    options_init(&options);
    if (option_set_apply(text, &options, &error))
        run_options(&options, data, size, format);
}

#endif
