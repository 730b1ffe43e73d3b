#include "dataset/containers/fields.h"
#include "target.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const struct batch_request request = {0};
    struct fields fields = {0};
    struct buffer output = {0};
    samepix_error error;
    if (size && fields_from_members(&request, (struct bytes){data, size}, &fields, &error))
        fields_to_record(&request, &fields, &output, &error);
    buffer_free(&output);
    fields_free(&fields);
    return 0;
}
