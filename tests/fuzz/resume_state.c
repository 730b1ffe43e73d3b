#include <sys/mman.h>

#include "base/io/output_file.h"
#include "dataset/resume/journal.h"
#include "target.h"

/* An outcome that is read must survive being written and read again, as it is in every resumed run. */
static void copy_outcome(struct journal *journal, int64_t entry) {
    struct outcome outcome, copy;
    struct buffer line = {0};
    samepix_error error;
    if (!journal_read(journal, entry, WITH_MAPPING, &outcome, &error))
        return;
    require(outcome_append(&line, &outcome, "name", &error));
    line.data[line.size - 1] = '\0';
    require(outcome_parse((const char *)line.data, WITH_MAPPING, &copy) && copy.stamp == outcome.stamp &&
            copy.end == outcome.end && copy.label == outcome.label);
    json_decref(copy.more);
    buffer_free(&line);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    struct journal journal = {"state", memfd_create("state", 0), (int64_t)size, -1};
    struct hash_map entries = {0};
    json_t *header = NULL;
    samepix_error error;
    require(write_all(journal.descriptor, data, size, &error));
    if (journal_header(&journal, &header, &error) && journal_index(&journal, &entries, &error))
        for (size_t slot = 0; slot < entries.capacity; slot++)
            if (entries.slots[slot].hash)
                copy_outcome(&journal, entries.slots[slot].value);
    json_decref(header);
    hash_map_free(&entries);
    journal_close(&journal);
    return 0;
}
