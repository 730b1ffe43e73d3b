/* The bytes are framed here, because a fuzzer would never get past the checksums. */
#include "dataset/containers/container.h"
#include "dataset/containers/image_fields.h"
#include "dataset/containers/tfrecord.h"
#include "target.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const struct shard_options options = {0};
    const samepix_shape input = {24, 16, 3}, output_shape = {300, 200, 1};
    struct fields fields = {0};
    struct buffer record = {0}, output = {0};
    struct bytes unread;
    samepix_error error;
    fields_clear(&fields);
    tfrecord_unwrap((struct bytes){data, size}, &unread, &error);
    if (tfrecord_begin(&record, &error) && buffer_append(&record, data, size, &error) &&
        tfrecord_end(&record, 0, &error) &&
        records_container.unpack(&options, bytes_of_buffer(&record), &fields, &error)) {
        fields_follow_image(&fields, input, output_shape, FORMAT_PNG, &error);
        webdataset_container.pack(&options, &fields, "key", "png", &output, &error);
        records_container.pack(&options, &fields, "", "", &output, &error);
    }
    buffer_free(&record);
    buffer_free(&output);
    fields_free(&fields);
    return 0;
}
