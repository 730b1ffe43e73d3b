/* Reading back the records that were packed. */
#include "dataset/containers/parquet/writer.h"
#include "dataset/containers/tf_example.h"
#include "dataset/containers/tfrecord.h"

static bool fail_damaged(samepix_error *error) {
    return fail(error, SAMEPIX_IO_ERROR,
                "the rows of an earlier run are damaged; start again with --overwrite");
}

bool read_record(struct writer *writer, samepix_error *error) {
    struct buffer *record = &writer->record;
    struct bytes message;
    uint64_t length;
    record->size = writer->features.size = 0;
    if (writer->offset == writer->packed->size)
        return true;
    if (!stream_read(writer->packed, writer->offset, TFRECORD_HEADER_BYTES, record, error))
        return false;
    if (record->size < TFRECORD_HEADER_BYTES || !tfrecord_read_length(record->data, &length) ||
        length > (uint64_t)writer->packed->size)
        return fail_damaged(error);
    if (!stream_read(writer->packed, writer->offset + TFRECORD_HEADER_BYTES,
                     length + TFRECORD_FRAME_BYTES - TFRECORD_HEADER_BYTES, record, error))
        return false;
    if (!tfrecord_unwrap(bytes_of_buffer(record), &message, error) ||
        !example_parse(message, &writer->features, error))
        return false;
    const struct field *fields = (const struct field *)writer->features.data;
    const size_t count = writer->features.size / sizeof *fields;
    struct picture_place image;
    if (count < 2 || place_of_path(writer) >= count ||
        !read_picture_place(&fields[place_of_path(writer) + 1], &image))
        return fail_damaged(error);
    writer->pictures = writer->offset + (int64_t)record->size;
    writer->offset = writer->pictures + (int64_t)(image.start + image.size);
    return writer->offset <= writer->packed->size || fail_damaged(error);
}
