/* A file list, an array of labels, and a line of resume state. */
#include "batch/labels.h"
#include "batch/outcome.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    struct buffer labels = {0}, text = {0};
    struct outcome outcome;
    samepix_error error;
    file_list_parse(data, size, size % 2, &text, &error);
    labels_parse((struct bytes){data, size}, &labels, &error);
    if (outcome_parse((struct bytes){data, size}, &outcome))
        outcome_append(&text, &outcome, &error);
    buffer_free(&labels);
    buffer_free(&text);
    return 0;
}
