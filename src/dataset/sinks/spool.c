#include "dataset/sinks/spool.h"

#include <errno.h>
#include <unistd.h>

#include "base/io/output_file.h"

enum { SPOOL_VERSION = 1, STORED_OUTPUTS = 6, STORED_RANK = 6 };
_Static_assert((int)MAX_OUTPUTS <= STORED_OUTPUTS && (int)MAX_RANK == STORED_RANK,
               "these need a new version");

struct record_header {
    int64_t version, count;
    struct {
        int64_t type, rank, dims[STORED_RANK];
    } at[STORED_OUTPUTS];
};

struct reader {
    const struct recipe *recipe;
    int spool;
    int64_t size;
    samepix_error *error;
    struct buffer part, padded;
};

bool spool_pack(const struct outputs *outputs, struct buffer *record, samepix_error *error) {
    struct record_header header = {SPOOL_VERSION, outputs->count};
    for (int index = 0; index < outputs->count; index++) {
        header.at[index].type = outputs->at[index].type;
        header.at[index].rank = outputs->at[index].rank;
        memcpy(header.at[index].dims, outputs->at[index].dims, sizeof header.at[index].dims);
    }
    bool done = buffer_append(record, &header, sizeof header, error);
    for (int index = 0; index < outputs->count && done; index++)
        done = buffer_append(record, outputs->at[index].data, bytes_of_tensor(&outputs->at[index]), error);
    return done;
}

static bool fail_damaged(samepix_error *error) {
    return fail(error, SAMEPIX_IO_ERROR,
                "its unfinished file is damaged; run the job again with --overwrite");
}

static int rank_of(const struct output *output) {
    int rank = *output->axes != '\0';
    for (const char *at = output->axes; *at; at++)
        rank += *at == ' ';
    return rank;
}

static bool read_shapes(const struct recipe *recipe, const struct record_header *header,
                        struct outputs *part) {
    if (header->version != SPOOL_VERSION || header->count < 1 || header->count > recipe->output_count)
        return false;
    *part = (struct outputs){(int)header->count};
    for (int index = 0; index < part->count; index++) {
        struct tensor *tensor = &part->at[index];
        size_t bytes;
        *tensor = (struct tensor){recipe->outputs[index].type, rank_of(&recipe->outputs[index])};
        memcpy(tensor->dims, header->at[index].dims, sizeof tensor->dims);
        for (int axis = 0; axis < tensor->rank; axis++)
            if (tensor->dims[axis] < 0)
                return false;
        if (header->at[index].type != tensor->type || header->at[index].rank != tensor->rank ||
            !tensor_bytes(tensor, &bytes))
            return false;
    }
    return true;
}

bool spool_shapes(const struct recipe *recipe, const uint8_t *record, struct outputs *shapes,
                  samepix_error *error) {
    struct record_header header;
    memcpy(&header, record, sizeof header);
    return read_shapes(recipe, &header, shapes) || fail_damaged(error);
}

bool spool_join_in_memory(const struct recipe *recipe, struct bytes records, const struct outputs *batch,
                          samepix_error *error) {
    size_t ends[MAX_OUTPUTS] = {0};
    for (int index = 0; index < batch->count; index++)
        if (!batch->at[index].rank)
            memset(batch->at[index].data, 0, bytes_of_tensor(&batch->at[index]));
    for (size_t at = 0; at < records.size;) {
        struct outputs part;
        if (!spool_shapes(recipe, records.data + at, &part, error))
            return false;
        at += sizeof(struct record_header);
        for (int index = 0; index < part.count; index++) {
            const struct tensor *whole = &batch->at[index];
            part.at[index].data = (void *)(records.data + at);
            copy_padded(&recipe->outputs[index], whole, &part.at[index],
                        (uint8_t *)whole->data + ends[index]);
            ends[index] += whole->rank ? padded_bytes(whole, &part.at[index]) : 0;
            at += bytes_of_tensor(&part.at[index]);
        }
    }
    return true;
}

static bool read_at(const struct reader *reader, int64_t offset, void *bytes, size_t size) {
    size_t count = size;
    if (!read_all_at(reader->spool, offset, bytes, &count))
        return fail_errno(reader->error, "cannot read its unfinished file");
    return count == size || fail_damaged(reader->error);
}

/* Sets where each output's data start, and moves `*offset` to the next record. */
static bool read_record(const struct reader *reader, int64_t *offset, struct outputs *part,
                        int64_t starts[MAX_OUTPUTS]) {
    struct record_header header;
    if (!read_at(reader, *offset, &header, sizeof header))
        return false;
    if (!read_shapes(reader->recipe, &header, part))
        return fail_damaged(reader->error);
    *offset += (int64_t)sizeof header;
    for (int index = 0; index < part->count; index++) {
        starts[index] = *offset;
        *offset += (int64_t)bytes_of_tensor(&part->at[index]);
        if (*offset > reader->size)
            return fail_damaged(reader->error);
    }
    return true;
}

bool spool_measure(const struct recipe *recipe, int spool, int64_t size, struct outputs *batch,
                   samepix_error *error) {
    const struct reader reader = {recipe, spool, size, error};
    *batch = (struct outputs){0};
    for (int64_t offset = 0, starts[MAX_OUTPUTS]; offset < size;) {
        struct outputs part;
        if (!read_record(&reader, &offset, &part, starts))
            return false;
        if ((batch->count && part.count != batch->count) || !outputs_join(recipe, batch, &part, error))
            return fail_damaged(error);
    }
    return true;
}

static bool write_part(struct reader *reader, const struct output *output, const struct tensor *batch,
                       const struct tensor *part, int file) {
    const size_t bytes = padded_bytes(batch, part);
    if (bytes == bytes_of_tensor(part))
        return write_all(file, part->data, bytes, reader->error);
    if (!buffer_reserve(&reader->padded, bytes, reader->error))
        return false;
    copy_padded(output, batch, part, reader->padded.data);
    return write_all(file, reader->padded.data, bytes, reader->error);
}

static bool write_output(struct reader *reader, const struct outputs *batch, int index, int file) {
    const struct tensor *whole = &batch->at[index];
    int64_t largest = 0;
    for (int64_t offset = 0, starts[MAX_OUTPUTS] = {0}; offset < reader->size;) {
        struct outputs parts;
        struct tensor *part = &parts.at[index];
        if (!read_record(reader, &offset, &parts, starts) ||
            !buffer_reserve(&reader->part, bytes_of_tensor(part), reader->error) ||
            !read_at(reader, starts[index], reader->part.data, bytes_of_tensor(part)))
            return false;
        part->data = reader->part.data;
        if (!whole->rank)
            copy_padded(&reader->recipe->outputs[index], whole, part, &largest);
        else if (!write_part(reader, &reader->recipe->outputs[index], whole, part, file))
            return false;
    }
    return whole->rank || write_all(file, &largest, sizeof largest, reader->error);
}

bool spool_join(const struct recipe *recipe, int spool, int64_t size, enum format format, int file,
                samepix_error *error) {
    struct reader reader = {recipe, spool, size, error};
    struct outputs batch;
    int order[MAX_OUTPUTS];
    if (!spool_measure(recipe, spool, size, &batch, error))
        return false;
    if (!batch.count)
        batch = outputs_of_no_input(recipe);
    const int count = outputs_write_header(recipe, &batch, format, order, &reader.part, error);
    bool done = count >= 0 && write_all(file, reader.part.data, reader.part.size, error);
    reader.part.size = 0;
    for (int place = 0; place < count && done; place++)
        done = write_output(&reader, &batch, order[place], file);
    buffer_free(&reader.part);
    buffer_free(&reader.padded);
    return done;
}
