#include "dataset/job/mask_stack.h"

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "base/io/output_file.h"
#include "codecs/tensor/npy.h"
#include "dataset/job/whole.h"

enum { MAX_HEADER_BYTES = 512 };

struct stack_file {
    struct path path;
    int descriptor;
    struct buffer start;
};

static bool is_used(const struct job *job) {
    return job->whole && job->whole->stacks_masks;
}

struct path mask_stack_path(const struct job *job, struct segment segment) {
    const struct batch_request *request = job->request;
    return numbered_path(request->whole.masks_output, segment.number,
                         request->shard_size ? -1 : request->part.count);
}

bool mask_stack_pack(const struct tensor *mask, struct bytes values, struct buffer *packed,
                     samepix_error *error) {
    struct tensor stack = {mask->type, mask->rank + 1, {1}};
    memcpy(stack.dims + 1, mask->dims, (size_t)mask->rank * sizeof *stack.dims);
    return npy_write_header(&stack, packed, error) && buffer_append(packed, values.data, values.size, error);
}

/* Returns its length, or 0. */
static size_t read_header(struct bytes file, struct tensor *stack) {
    struct source source = {0};
    struct npy_header header;
    samepix_error unread;
    source_open_memory(&source, file.data, file.size);
    if (!npy_read_header(&source, &header, &unread))
        return 0;
    *stack = header.tensor;
    stack->dims[0] = 1;
    return file.size - source.available;
}

/* A run that was killed just after it named the stack has left the rows under that name. */
static bool open_stack(struct stack_file *file, bool has_rows, samepix_error *error) {
    const struct path partial = hidden_beside(file->path.text, "partial");
    if (has_rows && file_size(partial.text) < 0)
        rename(file->path.text, partial.text);
    return (file->descriptor = create_file(partial.text, O_RDWR | (has_rows ? 0 : O_TRUNC), error)) >= 0 &&
           (read_range(file->descriptor, 0, MAX_HEADER_BYTES, &file->start, error) ||
            fail_in(error, file->path.text));
}

static bool write_at(const struct stack_file *file, int64_t offset, struct bytes bytes,
                     samepix_error *error) {
    return (lseek(file->descriptor, offset, SEEK_SET) >= 0 &&
            write_all(file->descriptor, bytes.data, bytes.size, error)) ||
           fail_file(error, file->path.text, "cannot write");
}

static bool check_rows(const struct stack_file *file, size_t header_size, int64_t end, samepix_error *error) {
    return (header_size && lseek(file->descriptor, 0, SEEK_END) >= end) ||
           fail(error, SAMEPIX_IO_ERROR,
                "%.300s: the rows of an earlier run are gone; start again with --overwrite", file->path.text);
}

static bool close_stack(struct stack_file *file, bool done, samepix_error *error) {
    buffer_free(&file->start);
    const bool is_closed = file->descriptor < 0 || !close(file->descriptor);
    return done && (is_closed || fail_file(error, file->path.text, "cannot write"));
}

static bool put_later_row(const struct stack_file *file, int64_t row, struct bytes packed,
                          samepix_error *error) {
    struct tensor own = {0}, earlier = {0};
    const size_t own_size = read_header(packed, &own),
                 header_size = read_header(bytes_of_buffer(&file->start), &earlier);
    const struct bytes values = {packed.data + own_size, packed.size - own_size};
    const int64_t offset = (int64_t)header_size + row * (int64_t)values.size;
    if (header_size && (own.type != earlier.type || !same_shape(&own, &earlier)))
        return fail(
            error, SAMEPIX_BAD_INPUT,
            "its mask differs from those before it in type, size or channels, and a stack needs them alike");
    return check_rows(file, header_size, offset, error) && write_at(file, offset, values, error);
}

bool mask_stack_put(const struct job *job, struct segment segment, int64_t row, struct bytes packed,
                    samepix_error *error) {
    if (!is_used(job))
        return true;
    struct stack_file file = {mask_stack_path(job, segment)};
    return close_stack(&file,
                       open_stack(&file, row, error) && (row ? put_later_row(&file, row, packed, error)
                                                             : write_at(&file, 0, packed, error)),
                       error);
}

/* A header's length does not depend on the number of rows. */
static bool count_rows(struct stack_file *file, int64_t rows, int64_t *size, samepix_error *error) {
    struct tensor stack = {SAMEPIX_U8, 1};
    const size_t header_size = read_header(bytes_of_buffer(&file->start), &stack);
    stack.dims[0] = rows;
    file->start.size = 0;
    if (!npy_write_header(&stack, &file->start, error))
        return false;
    *size = (int64_t)(file->start.size + tensor_count(&stack) * type_size(stack.type));
    return (!rows || check_rows(file, header_size, *size, error)) &&
           write_at(file, 0, bytes_of_buffer(&file->start), error) &&
           (!ftruncate(file->descriptor, *size) || fail_file(error, file->path.text, "cannot write"));
}

bool mask_stack_close(const struct job *job, struct segment segment, int64_t rows, struct outcome *closing,
                      samepix_error *error) {
    if (!is_used(job))
        return true;
    struct stack_file file = {mask_stack_path(job, segment)};
    int64_t size = 0;
    if (!close_stack(&file, open_stack(&file, rows, error) && count_rows(&file, rows, &size, error), error))
        return false;
    /* The images of another run must not stand beside these masks. */
    if (!job->dataset.samples[segment.first].is_doubted)
        unlink(segment_path(job, segment.number).text);
    return publish_partial_file(file.path.text, error) &&
           outcome_note_file(closing, file.path.text, size, error);
}

void mask_stack_abandon(const struct job *job, struct segment segment) {
    if (is_used(job))
        unlink(hidden_beside(mask_stack_path(job, segment).text, "partial").text);
}
