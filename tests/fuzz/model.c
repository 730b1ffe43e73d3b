/* A model's configuration file, which is then tried on a small image. Its length picks the back end and the
 * image's shape. */
#include "codecs/tensor/npy.h"
#include "run_recipe.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const struct tensor tensor = {SAMEPIX_U8, 3, {5 + (int64_t)size % 61, 5 + (int64_t)size % 47, 3}};
    struct options options;
    struct buffer file = {0};
    samepix_error error = {0};
    options_init(&options);
    options.model.backend = (enum backend)(size % 3);
    char *text = strndup((const char *)data, size);
    /* Any other text would name a file. */
    if (*text != '{') {
        free(text);
        return -1;
    }
    const bool is_loaded =
        options_apply(&options, &(samepix_option){"model", text}, 1, &error) && model_load(&options, &error);
    free(text);
    if (!is_loaded) {
        require(error.status && *error.message);
        return 0;
    }
    require(npy_write_header(&tensor, &file, &error));
    for (size_t index = 0; index < tensor_count(&tensor); index++)
        require(buffer_append(&file, &(uint8_t){(uint8_t)(index * index * 37 >> 3)}, 1, &error));
    run_options(&options, file.data, file.size, FORMAT_SAFETENSORS);
    buffer_free(&file);
    return 0;
}
