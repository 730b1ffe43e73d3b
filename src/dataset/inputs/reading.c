/* The bytes of a dataset's samples. */
#include <errno.h>

#include "dataset/inputs/feeder.h"

static bool load_entry(const struct shard *shard, const struct entry *entry, struct buffer *output,
                       samepix_error *error) {
    struct stream stream;
    const bool done = shard_open(shard, &stream, error) && shard_load(shard, &stream, entry, output, error);
    shard_close(shard, &stream);
    return done;
}

/* The listing may have found already that it cannot be read. */
static bool check_entry(const struct shard *shard, const struct entry *entry, samepix_error *error) {
    if (!entry->text || entry->kind == ENTRY_LEFTOVER)
        return true;
    return fail(error, entry->kind == ENTRY_DAMAGE ? (samepix_status)entry->number : SAMEPIX_UNAVAILABLE,
                "%s", contents_text(&shard->contents, entry->text));
}

static bool is_plain_file(const struct dataset *dataset, size_t index) {
    const struct shard *shard = dataset_input(dataset, index)->shard;
    return !dataset->samples[index].entry && !(shard && shard_is_spooled(shard));
}

int64_t dataset_sample_bytes(const struct dataset *dataset, size_t index) {
    const struct input *input = dataset_input(dataset, index);
    const struct entry *entry = dataset->samples[index].entry;
    return is_plain_file(dataset, index) ? file_size(input->path)
           : entry                       ? entry->size
                                         : input->shard->spooled.size;
}

bool dataset_load(const struct dataset *dataset, size_t index, struct dataset_reader *reader,
                  samepix_error *error) {
    const struct input *input = dataset_input(dataset, index);
    const struct shard *shard = input->shard;
    struct fields *fields = &reader->fields;
    fields_clear(fields);
    if (is_plain_file(dataset, index))
        return source_open(&reader->source, input->path, error);
    const struct entry whole = {ENTRY_FILE, .size = shard->spooled.size};
    const struct entry *entry = dataset->samples[index].entry ? dataset->samples[index].entry : &whole;
    reader->bytes.size = 0;
    if (!check_entry(shard, entry, error) ||
        !(shard->kind.compression ? feeder_take(dataset->feeder, index, &reader->bytes, error)
                                  : load_entry(shard, entry, &reader->bytes, error)))
        return false;
    fields->image = bytes_of_buffer(&reader->bytes);
    if (entry->kind != ENTRY_FILE && shard->kind.container->unpack &&
        !shard->kind.container->unpack(&dataset->request.inputs.shards, fields->image, fields, error))
        return false;
    source_open_memory(&reader->source, fields->image.data, fields->image.size);
    return true;
}

bool dataset_read(const struct dataset *dataset, size_t index, struct dataset_reader *reader,
                  samepix_error *error) {
    const struct shard *shard = dataset_input(dataset, index)->shard;
    /* An array that has no rows to list may still be read as a whole. */
    if (dataset->samples[index].kind == ENTRY_DAMAGE && shard->kind.format && !shard_is_spooled(shard)) {
        fields_clear(&reader->fields);
        return source_open(&reader->source, shard->path, error);
    }
    return dataset_load(dataset, index, reader, error) &&
           (!reader->fields.embedding ||
            fail(error, SAMEPIX_BAD_INPUT, "the record holds an embedding, not an image"));
}

void dataset_reader_free(struct dataset_reader *reader) {
    source_free(&reader->source);
    buffer_free(&reader->bytes);
    fields_free(&reader->fields);
}

bool dataset_read_file(const struct dataset *dataset, const struct input *file, struct buffer *output,
                       samepix_error *error) {
    if (!file->member)
        return read_whole_file(file->path, output, error);
    return check_entry(file->shard, file->member, error) &&
           (file->shard->kind.compression && dataset->feeder
                ? feeder_take_other(dataset->feeder, file, output, error)
                : load_entry(file->shard, file->member, output, error));
}

bool dataset_blames_system(const struct dataset *dataset, size_t index, const samepix_error *error) {
    const struct sample *sample = &dataset->samples[index];
    if (error->status != SAMEPIX_IO_ERROR || sample->kind == ENTRY_DAMAGE)
        return error->status == SAMEPIX_NO_MEMORY;
    /* A shard has been read before. A file is asked again, and must fail as a bad name does. */
    const int cause = is_plain_file(dataset, index) ? reading_fault(dataset_input(dataset, index)->path) : 0;
    return !is_lasting_fault(cause) || (sample->existed && (cause == ENOENT || cause == ENOTDIR));
}
