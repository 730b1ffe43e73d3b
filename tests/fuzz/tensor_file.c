/* A .pt, .npz or safetensors file; or a bare pickle, which a zip file's checksum would shield. */
#include "diagnose/compare/tensor_files/tensor_file.h"
#include "diagnose/compare/tensor_files/pickle.h"
#include "target.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const struct bytes file = {data, size};
    struct held_image held = {0};
    struct buffer tensors = {0};
    samepix_error error;
    if (!is_tensor_file(file))
        pickle_find_tensors(file, &tensors, &error);
    else if (held_read_tensor(&held, file, NULL, (struct decode_options){1 << 16}, &error))
        require(held.pixels.size == image_total_bytes(&held.image));
    held_free(&held);
    buffer_free(&tensors);
    return 0;
}
