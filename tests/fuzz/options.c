/* Options, separated by spaces, which are then tried on a small tensor. */
#include "codecs/tensor/npy.h"
#include "run_recipe.h"

enum { WIDTH = 19, HEIGHT = 11 };

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const samepix_type types[] = {SAMEPIX_U8, SAMEPIX_F32, SAMEPIX_U8, SAMEPIX_U16, SAMEPIX_F64};
    const struct tensor tensor = {types[size % COUNT_OF(types)], 3, {HEIGHT, WIDTH, 1 + (int64_t)size % 4}};
    /* Those options name files, which are not for a fuzzer to choose. */
    if (memmem(data, size, "releases", 8) || memmem(data, size, "model", 5))
        return -1;
    char *text = strndup((const char *)data, size);
    struct buffer file = {0};
    samepix_error error;
    size_t bytes;
    require(tensor_bytes(&tensor, &bytes) && npy_write_header(&tensor, &file, &error));
    for (size_t index = 0; index < bytes; index++)
        require(buffer_append(&file, &(uint8_t){(uint8_t)(index * index * 37 >> 3)}, 1, &error));
    run_recipe(text, file.data, file.size, size % 3 ? FORMAT_NPY : FORMAT_PNG);
    buffer_free(&file);
    free(text);
    return 0;
}
