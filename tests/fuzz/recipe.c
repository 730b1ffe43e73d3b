/* A recipe file, or steps on lines. What is accepted is written again, and both must make the same of an
 * image. */
#include "codecs/tensor/npy.h"
#include "run_recipe.h"

enum { WIDTH = 23, HEIGHT = 17 };

static bool take(char *text, struct options *options) {
    samepix_error error = {0};
    bool done = true;
    options_init(options);
    if (*text == '{')
        done = parse_recipe(options, text, &error);
    for (char *rest = *text == '{' ? NULL : text, *line; done && (line = strsep(&rest, "\n")) && *line;)
        done = parse_step(&options->steps, line, &error);
    require(done || (error.status && *error.message));
    return done;
}

static bool run(struct options *options, const struct buffer *file, samepix_isa isa, struct buffer *output) {
    static struct recipe recipe;
    samepix_error error;
    options->method.isa = isa;
    options->decode.max_pixels = 1 << 12;
    require(options_finish(options, &error) && recipe_from_options(&recipe, options, &error));
    return encode_with(&recipe, file->data, file->size, FORMAT_RAW, output);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static struct options given, again;
    const struct tensor tensor = {SAMEPIX_U8, 3, {HEIGHT, WIDTH, size % 4 ? 3 : 1}};
    struct buffer file = {0}, written = {0}, first = {0}, second = {0};
    char *text = strndup((const char *)data, size);
    samepix_error error;
    require(npy_write_header(&tensor, &file, &error));
    for (size_t index = 0; index < tensor_count(&tensor); index++)
        require(buffer_append(&file, &(uint8_t){(uint8_t)(index * index * 37 >> 3)}, 1, &error));
    if (take(text, &given) && recipe_file_write(&given, &written, &error) &&
        buffer_append(&written, "", 1, &error)) {
        /* The steps that options stand for count towards the limit once they are written out. */
        const bool is_read = take((char *)written.data, &again);
        require(is_read || given.steps.count > MAX_GIVEN_STEPS / 2);
        if (is_read && run(&given, &file, SAMEPIX_BEST_ISA, &first))
            require(run(&again, &file, SAMEPIX_SCALAR, &second) && first.size == second.size &&
                    !memcmp(first.data, second.data, first.size));
    }
    struct buffer *buffers[] = {&file, &written, &first, &second};
    for (size_t index = 0; index < COUNT_OF(buffers); index++)
        buffer_free(buffers[index]);
    free(text);
    return 0;
}
