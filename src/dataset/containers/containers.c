/* Finding the samples in tar files, TFRecord files, arrays and pipes, without holding their data. */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/io/output_file.h"
#include "codecs/tensor/npy.h"
#include "dataset/containers/fields.h"
#include "dataset/containers/tar.h"
#include "dataset/containers/tfrecord.h"
#include "dataset/inputs/file_kinds.h"
#include "dataset/inputs/hash_map.h"
#include "dataset/job/job.h"

enum { SPOOL_BYTES = 1 << 20, MAX_NPY_HEADER_BYTES = 10240 };

struct lister {
    struct job *job;
    size_t input;
    struct container *container;
    int descriptor;
    struct buffer *samples, bytes;
    /* The members with one key that have been seen so far. */
    struct path key, image;
    int64_t start, end, members;
    int best_rank;
};

static bool add_sample(struct lister *lister, struct sample sample, const char *text, samepix_error *error) {
    sample.input = lister->input;
    sample.label = NO_LABEL;
    if ((!text || (sample.text = strdup(text))) &&
        buffer_append(lister->samples, &sample, sizeof sample, error))
        return true;
    free(sample.text);
    return fail_memory(error);
}

static bool read_at(struct lister *lister, int64_t offset, int64_t size, samepix_error *error) {
    lister->bytes.size = 0;
    return read_range(lister->descriptor, lister->container->start + offset,
                      (size_t)MIN(size, lister->container->size - offset), &lister->bytes, error);
}

static bool end_group(struct lister *lister, samepix_error *error) {
    const struct sample sample = {SAMPLE_MEMBERS, format_of_path(lister->image.text), .offset = lister->start,
                                  .size = lister->end - lister->start};
    const bool has_image = lister->best_rank;
    lister->job->totals->passed_over += has_image ? 0 : lister->members;
    lister->members = lister->best_rank = 0;
    return !has_image || add_sample(lister, sample, lister->image.text, error);
}

static bool visit_member(void *context, const struct tar_member *member, samepix_error *error) {
    struct lister *lister = context;
    const char *field = member_field(member);
    if (!field) {
        lister->job->totals->passed_over += !member->is_folder;
        return true;
    }
    const struct path key = path_of("%.*s", (int)(field - 1 - member->name), member->name);
    if (lister->members && strcmp(key.text, lister->key.text) != 0 && !end_group(lister, error))
        return false;
    if (!lister->members++) {
        lister->key = key;
        lister->start = member->start;
    }
    lister->end = member->end;
    const int rank = image_field_rank(field, lister->job->request->image_key);
    if (rank > lister->best_rank) {
        lister->best_rank = rank;
        lister->image = path_of("%s", member->name);
    }
    return true;
}

static bool list_members(struct lister *lister, samepix_error *error) {
    const struct tar_input tar = {NULL, lister->descriptor, lister->container->start,
                                  lister->container->size};
    const bool listed = tar_list(&tar, visit_member, lister, error);
    return end_group(lister, error) && listed;
}

/* A file in a tree needs its extension before anything is written. A bad record is reported in its turn. */
static enum format peek_format(struct lister *lister, const struct sample *sample) {
    struct fields fields = {0};
    samepix_error unread;
    const bool is_read =
        sample->size <= MAX_SAMPLE_BYTES && read_at(lister, sample->offset, sample->size, &unread) &&
        fields_from_record(lister->job->request, bytes_of_buffer(&lister->bytes), &fields, &unread);
    const enum format format =
        is_read ? format_of_content(fields.image.data, fields.image.size) : FORMAT_UNKNOWN;
    fields_free(&fields);
    return format ? format : FORMAT_NPY;
}

static bool list_records(struct lister *lister, samepix_error *error) {
    const struct batch_request *request = lister->job->request;
    struct sample sample = {SAMPLE_RECORD};
    for (int64_t left; (left = lister->container->size - sample.offset) > 0; sample.number++) {
        uint64_t length = 0;
        if (!read_at(lister, sample.offset, TFRECORD_HEADER_BYTES, error))
            return false;
        if (lister->bytes.size == TFRECORD_HEADER_BYTES && !tfrecord_read_length(lister->bytes.data, &length))
            return sample.number
                       ? fail(error, SAMEPIX_BAD_INPUT,
                              "the length of record %" PRId64 " fails its checksum; the rest is lost",
                              sample.number)
                       : fail(error, SAMEPIX_BAD_INPUT,
                              "not a TFRecord file; if it is compressed, pipe it through zcat");
        if (left < TFRECORD_FRAME_BYTES || length > (uint64_t)left - TFRECORD_FRAME_BYTES)
            return fail(error, SAMEPIX_BAD_INPUT, "the file is truncated inside record %" PRId64,
                        sample.number);
        sample.size = (int64_t)length + TFRECORD_FRAME_BYTES;
        if (request->kind == OUTPUT_TREE && !request->image_format)
            sample.format = peek_format(lister, &sample);
        if (!add_sample(lister, sample, NULL, error))
            return false;
        sample.offset += sample.size;
    }
    return true;
}

static bool add_whole_file(struct lister *lister, samepix_error *error) {
    const struct sample sample = {SAMPLE_FILE, lister->job->inputs.at[lister->input].format,
                                  .size = lister->container ? lister->container->size : 0};
    return add_sample(lister, sample, NULL, error);
}

static bool list_rows(struct lister *lister, samepix_error *error) {
    struct source source = {0};
    struct npy_header header;
    if (!read_at(lister, 0, MAX_NPY_HEADER_BYTES, error))
        return false;
    source_open_memory(&source, lister->bytes.data, lister->bytes.size);
    if (!npy_read_header(&source, &header, error))
        return false;
    const struct tensor *array = &header.tensor;
    if (array->rank != 4 && !lister->job->request->embedding)
        return add_whole_file(lister, error);
    if (array->rank < 2 || !header.data_bytes)
        return fail(error, SAMEPIX_BAD_INPUT, "the array has no rows; it needs two axes or more, none empty");
    if (header.fortran_order)
        return fail(error, SAMEPIX_BAD_INPUT,
                    "the rows are in Fortran order; save numpy.ascontiguousarray() of the array");
    struct sample sample = {SAMPLE_ROW, FORMAT_NPY, .offset = source.next - lister->bytes.data,
                            .size = (int64_t)header.data_bytes / array->dims[0]};
    if (lister->container->size - sample.offset != (int64_t)header.data_bytes)
        return fail(error, SAMEPIX_BAD_INPUT,
                    "the file is truncated or too long: its shape needs %zu bytes of data",
                    header.data_bytes);
    snprintf(lister->container->descr, sizeof lister->container->descr, "%c%s", header.big_endian ? '>' : '<',
             header.code);
    lister->container->row = (struct tensor){array->type, array->rank - 1};
    memcpy(lister->container->row.dims, array->dims + 1, (MAX_RANK - 1) * sizeof *array->dims);
    for (; sample.number < array->dims[0]; sample.number++, sample.offset += sample.size)
        if (!add_sample(lister, sample, NULL, error))
            return false;
    return true;
}

/* A pipe can be read only once and in order, and a job must know its samples before it writes any. */
static bool spool(struct lister *lister, struct source *source, samepix_error *error) {
    struct job *job = lister->job;
    struct input *input = &job->inputs.at[lister->input];
    struct container *container = lister->container;
    if (job->spool < 0 && (job->spool = create_scratch_file(error)) < 0)
        return false;
    *container = (struct container){.is_spooled = true, .start = lseek(job->spool, 0, SEEK_END)};
    lister->descriptor = job->spool;
    for (size_t count = 1; count; container->size += (int64_t)count) {
        if (!source_fill(source, SPOOL_BYTES, error))
            return fail_in(error, input->path);
        count = MIN(source->available, SPOOL_BYTES);
        if (!container->size && sniff_bytes(source->next, count))
            input->format = sniff_bytes(source->next, count);
        if (!write_all(job->spool, source->next, count, error))
            return fail_in(error, "the copy of a pipe in $TMPDIR");
        container->content = hash_bytes(source->next, count, container->content);
        source_skip(source, count);
    }
    return true;
}

static bool spool_pipe(struct lister *lister, samepix_error *error) {
    const char *path = lister->job->inputs.at[lister->input].path;
    if (!lister->input && lister->job->request->opened)
        return spool(lister, lister->job->request->opened, error);
    struct source source = {0};
    const bool done =
        source_open(&source, path, error) ? spool(lister, &source, error) : fail_in(error, path);
    source_free(&source);
    return done;
}

/* In a tree an array stays one file, unless its rows are to become pictures. */
static bool has_samples_inside(const struct batch_request *request, enum format format) {
    const bool splits_arrays = request->kind >= OUTPUT_STACK ||
                               (request->kind == OUTPUT_TREE && format_is_picture(request->image_format));
    return !request->takes_whole_files &&
           (format_is_shard(format) || (format == FORMAT_NPY && splits_arrays));
}

static bool list_contents(struct lister *lister, enum format format, samepix_error *error) {
    if (!has_samples_inside(lister->job->request, format))
        return add_whole_file(lister, error);
    const bool listed = lister->descriptor < 0 ? fail_errno(error, "cannot open")
                        : format == FORMAT_TAR ? list_members(lister, error)
                        : format == FORMAT_NPY ? list_rows(lister, error)
                                               : list_records(lister, error);
    return listed || (error->status != SAMEPIX_NO_MEMORY &&
                      add_sample(lister, (struct sample){SAMPLE_DAMAGE}, error->message, error));
}

static bool is_pipe(const struct input *input) {
    struct stat status;
    return is_standard_stream(input->path) ||
           (!format_is_picture(input->format) && !stat(input->path, &status) && !S_ISREG(status.st_mode) &&
            !S_ISDIR(status.st_mode));
}

bool list_input(struct job *job, size_t index, struct buffer *samples, samepix_error *error) {
    const struct input *input = &job->inputs.at[index];
    struct lister lister = {.job = job, .input = index, .samples = samples};
    const bool spools = is_pipe(input) || (!index && job->request->opened);
    if (!spools && !has_samples_inside(job->request, input->format))
        return add_whole_file(&lister, error);
    lister.container = job->containers[index] = calloc(1, sizeof *lister.container);
    if (!lister.container)
        return fail_memory(error);
    job->container_count++;
    if (!spools) {
        lister.container->size = file_size(input->path);
        lister.descriptor = open(input->path, O_RDONLY | O_CLOEXEC);
    }
    const bool done = (!spools || spool_pipe(&lister, error)) && list_contents(&lister, input->format, error);
    if (!spools && lister.descriptor >= 0)
        close(lister.descriptor);
    buffer_free(&lister.bytes);
    return done;
}
