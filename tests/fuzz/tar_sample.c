#include "dataset/containers/container.h"
#include "dataset/inputs/ledger.h"
#include "target.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const struct shard_options options = {0};
    struct fields fields = {0};
    struct buffer output = {0};
    json_t *notes = NULL;
    samepix_error error;
    fields_clear(&fields);
    if (size && webdataset_container.unpack(&options, (struct bytes){data, size}, &fields, &error)) {
        ledger_note_fields(&fields, "key.png", &options, (struct carriage){0}, &notes, &error);
        records_container.pack(&options, &fields, "", "", &output, &error);
    }
    json_decref(notes);
    buffer_free(&output);
    fields_free(&fields);
    return 0;
}
