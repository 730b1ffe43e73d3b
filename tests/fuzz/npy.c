/* A .npy file, and the header that is written back for it. */
#include <string.h>

#include "codecs/tensor/npy.h"
#include "target.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    struct source source = {0};
    struct buffer storage = {0}, written = {0};
    struct npy_header header, again;
    struct tensor tensor;
    samepix_error error;
    source_open_memory(&source, data, size);
    if (npy_read_header(&source, &header, &error) &&
        npy_read_data(&source, &header, &storage, &tensor, &error) &&
        npy_write_header(&tensor, &written, &error)) {
        source_open_memory(&source, written.data, written.size);
        require(npy_read_header(&source, &again, &error) && again.data_bytes == header.data_bytes);
    }
    buffer_free(&storage);
    buffer_free(&written);
    source_free(&source);
    return 0;
}
