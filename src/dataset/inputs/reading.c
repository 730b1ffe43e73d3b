/* The bytes of a dataset's samples. */
#include <errno.h>

#include "dataset/inputs/feeder.h"

bool file_reader_load(struct file_reader *reader, const struct shard *shard, const struct entry *entry,
                      struct buffer *output, samepix_error *error) {
    if (reader->shard != shard) {
        file_reader_close(reader);
        if (!shard_open(shard, &reader->stream, error))
            return false;
        reader->shard = shard;
    }
    reader->stream.loan = reader->loan;
    return shard_load(shard, &reader->stream, entry, output, error);
}

void file_reader_close(struct file_reader *reader) {
    if (reader->shard)
        shard_close(reader->shard, &reader->stream);
    reader->shard = NULL;
}

static bool load_entry(const struct shard *shard, const struct entry *entry, struct buffer *output,
                       samepix_error *error) {
    struct file_reader reader = {0};
    const bool done = file_reader_load(&reader, shard, entry, output, error);
    file_reader_close(&reader);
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
    return !dataset->items[index].entry && !(shard && shard_is_spooled(shard));
}

int64_t dataset_sample_bytes(const struct dataset *dataset, size_t index) {
    const struct input *input = dataset_input(dataset, index);
    const struct entry *entry = dataset->items[index].entry;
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
    if (dataset->feeder)
        feeder_reach(dataset->feeder, index);
    if (dataset->request.inputs.is_lone) {
        source_free(&reader->source);
        reader->source = *dataset->request.inputs.opened;
        *dataset->request.inputs.opened = (struct source){0};
        return true;
    }
    if (is_plain_file(dataset, index))
        return source_open(&reader->source, input->path, error);
    const struct entry whole = {ENTRY_FILE, .size = shard->spooled.size};
    const struct entry *entry = dataset->items[index].entry ? dataset->items[index].entry : &whole;
    reader->bytes.size = 0;
    if (!check_entry(shard, entry, error) ||
        !(shard->kind.compression && dataset->feeder
              ? feeder_take(dataset->feeder, index, &reader->bytes, &fields->piece, error)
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
    if (dataset->items[index].kind == ENTRY_DAMAGE && shard->kind.format && !shard_is_spooled(shard)) {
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

bool file_reader_read(struct file_reader *reader, const struct input *file, size_t wanted,
                      struct buffer *output, samepix_error *error) {
    if (file->member)
        return check_entry(file->shard, file->member, error) &&
               file_reader_load(reader, file->shard, file->member, output, error);
    if (file->shard && shard_is_spooled(file->shard))
        return file_reader_load(reader, file->shard, &(struct entry){.size = file->shard->spooled.size},
                                output, error);
    return read_file_start(file->path, wanted, output, error);
}

int compare_by_place(const void *left, const void *right) {
    const struct input *a = *(const struct input *const *)left, *b = *(const struct input *const *)right;
    const int order = strcmp(input_file(a), input_file(b));
    if (order || !a->member || !b->member)
        return order;
    return (a->member->offset > b->member->offset) - (a->member->offset < b->member->offset);
}

/* A link that leads nowhere, say. A name that has vanished since the listing may be the machine's fault. */
static bool is_bad_name(const char *path) {
    struct stat status;
    return is_lasting_fault(reading_fault(path)) && !lstat(path, &status);
}

bool dataset_read_side(const struct dataset *dataset, const struct side_file *side, struct buffer *output,
                       samepix_error *error) {
    const struct input *file = side->file;
    struct file_reader reader = {0};
    if (side->made)
        return buffer_append(output, side->made, strlen(side->made), error);
    const bool done = dataset->feeder && side_is_compressed(side) && !file->member->text
                          ? feeder_take_side(dataset->feeder, side, output, error)
                          : file_reader_read(&reader, file, SIZE_MAX, output, error);
    file_reader_close(&reader);
    if (!done && error->status == SAMEPIX_IO_ERROR && !file->member && is_bad_name(file->path))
        error->status = SAMEPIX_BAD_INPUT;
    return done || fail_in(error, file->path);
}

bool dataset_blames_system(const struct dataset *dataset, size_t index, const samepix_error *error) {
    const struct item *sample = &dataset->items[index];
    if (error->status != SAMEPIX_IO_ERROR || item_is_damage(sample))
        return error->status == SAMEPIX_NO_MEMORY;
    /* A shard has been read before. A file is asked again, and must fail as a bad name does. */
    const int cause = is_plain_file(dataset, index) ? reading_fault(dataset_input(dataset, index)->path) : 0;
    return !is_lasting_fault(cause) || (sample->existed && (cause == ENOENT || cause == ENOTDIR));
}
