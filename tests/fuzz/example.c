/* The bytes are framed here, because a fuzzer would never get past the checksums. */
#include "dataset/containers/fields.h"
#include "dataset/containers/tfrecord.h"
#include "target.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const struct batch_request request = {0};
    struct fields fields = {0};
    struct buffer record = {0}, output = {0};
    struct bytes unread;
    samepix_error error;
    tfrecord_unwrap((struct bytes){data, size}, &unread, &error);
    if (tfrecord_begin(&record, &error) && buffer_append(&record, data, size, &error) &&
        tfrecord_end(&record, 0, &error) &&
        fields_from_record(&request, bytes_of_buffer(&record), &fields, &error)) {
        fields_to_members(&fields, "key", "png", &output, &error);
        fields_to_record(&request, &fields, &output, &error);
    }
    buffer_free(&record);
    buffer_free(&output);
    fields_free(&fields);
    return 0;
}
