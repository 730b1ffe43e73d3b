/* The rows of a .npy array, each as a .npy file of its own. */
#include <stdio.h>

#include "codecs/tensor/npy.h"
#include "dataset/containers/container.h"

enum { MAX_HEADER_BYTES = 10240 };

static bool keep_row_header(const struct npy_header *header, struct contents *contents,
                            samepix_error *error) {
    char descr[sizeof header->code + 1];
    struct tensor row = {header->tensor.type, header->tensor.rank - 1};
    struct buffer text = {0};
    snprintf(descr, sizeof descr, "%c%s", header->big_endian ? '>' : '<', header->code);
    memcpy(row.dims, header->tensor.dims + 1, (MAX_RANK - 1) * sizeof *row.dims);
    const bool done = npy_write_header_as(descr, &row, &text, error) &&
                      contents_keep(contents, bytes_of_buffer(&text), &contents->row_header, error);
    contents->row_header_size = text.size;
    buffer_free(&text);
    return done;
}

static bool read_header(struct stream *stream, struct npy_header *header, int64_t *data_start,
                        samepix_error *error) {
    struct buffer start = {0};
    struct source source = {0};
    bool done = stream_read(stream, 0, MAX_HEADER_BYTES, &start, error);
    source_open_memory(&source, start.data, start.size);
    done = done && npy_read_header(&source, header, error);
    *data_start = (int64_t)(start.size - source.available);
    buffer_free(&start);
    return done;
}

static bool list(struct stream *stream, const struct shard_options *options, struct contents *contents,
                 samepix_error *error) {
    struct npy_header header;
    struct entry row = {ENTRY_ROW, FORMAT_NPY};
    if (!read_header(stream, &header, &row.offset, error))
        return false;
    const struct tensor *array = &header.tensor;
    if (array->rank != 4 && !options->embedding)
        return contents_add(contents, (struct entry){ENTRY_FILE, FORMAT_NPY, 0, stream->size}, NULL, NULL,
                            error);
    if (array->rank < 2 || !header.data_bytes)
        return fail(error, SAMEPIX_BAD_INPUT, "the array has no rows; it needs two axes or more, none empty");
    if (header.fortran_order)
        return fail(error, SAMEPIX_BAD_INPUT,
                    "the rows are in Fortran order; save numpy.ascontiguousarray() of the array");
    if (stream->size - row.offset != (int64_t)header.data_bytes)
        return fail(error, SAMEPIX_BAD_INPUT,
                    "the file is truncated or too long: its shape needs %zu bytes of data",
                    header.data_bytes);
    if (!keep_row_header(&header, contents, error))
        return false;
    row.size = (int64_t)header.data_bytes / array->dims[0];
    for (; row.number < array->dims[0]; row.number++, row.offset += row.size)
        if (!contents_add(contents, row, NULL, NULL, error))
            return false;
    return true;
}

static bool load(struct stream *stream, const struct contents *contents, const struct entry *entry,
                 struct buffer *output, samepix_error *error) {
    return buffer_append(output, contents_text(contents, contents->row_header), contents->row_header_size,
                         error) &&
           stream_read(stream, entry->offset, (size_t)entry->size, output, error);
}

const struct container array_container = {.name = "npy", .list_samples = list, .load = load};
