/* A list of files, and an array of labels. */
#include "dataset/inputs/inputs.h"
#include "dataset/inputs/labels.h"
#include "target.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    struct buffer labels = {0}, names = {0};
    samepix_error error;
    for (int nul_separated = 0; nul_separated < 2; nul_separated++) {
        names.size = 0;
        if (file_list_parse(data, size, nul_separated, &names, &error) && names.size)
            require(names.data[0] && !names.data[names.size - 1] && !memmem(names.data, names.size, "\0", 2));
    }
    labels_parse((struct bytes){data, size}, &labels, &error);
    buffer_free(&labels);
    buffer_free(&names);
    return 0;
}
