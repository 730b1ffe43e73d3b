#include "dataset/sinks/array_stream.h"

#include <stdio.h>

#include "codecs/tensor/npy.h"
#include "dataset/sinks/stack.h"

/* A piece is held as it is read, as a file of its own, in the pipeline's order, and as a result. */
enum { MAX_HEADER_BYTES = 10240, MAX_PIECE_BYTES = 32 << 20, COPIES = 4 };

static size_t piece_bytes(size_t memory) {
    return MIN(memory / 4 / COPIES, MAX_PIECE_BYTES);
}

size_t array_stream_bytes(size_t memory) {
    return piece_bytes(memory) * COPIES;
}

bool array_stream_applies(const struct array_stream *stream) {
    struct source *source = stream->source, start = {0};
    struct npy_header header;
    samepix_error unread;
    if ((stream->format && !format_stacks(stream->format)) ||
        !source_fill(source, MAX_HEADER_BYTES, &unread) ||
        format_of_content(source->next, source->available) != FORMAT_NPY)
        return false;
    source_open_memory(&start, source->next, source->available);
    return npy_read_header(&start, &header, &unread) && header.tensor.rank == 4 &&
           header.tensor.dims[0] > 1 && !header.fortran_order &&
           header.data_bytes > piece_bytes(stream->memory);
}

static bool write_out(struct array_stream *stream, struct output_file *output, struct bytes bytes,
                      samepix_error *error) {
    stream->output_failed = !output_file_write(output, bytes, error);
    return !stream->output_failed;
}

/* Leaves the next `count` images in `piece`, as a .npy file. */
static bool read_piece(struct source *source, const struct npy_header *header, int64_t count,
                       struct buffer *piece, samepix_error *error) {
    char descr[sizeof header->code + 1];
    struct tensor shape = header->tensor;
    const size_t size = header->data_bytes / (size_t)shape.dims[0] * (size_t)count;
    snprintf(descr, sizeof descr, "%c%s", header->big_endian ? '>' : '<', header->code);
    shape.dims[0] = count;
    piece->size = 0;
    if (!source_fill(source, size, error))
        return false;
    if (source->available < size)
        return fail(error, SAMEPIX_BAD_INPUT, "the file is truncated: its shape needs %zu bytes of data",
                    header->data_bytes);
    const bool done =
        npy_write_header_as(descr, &shape, piece, error) && buffer_append(piece, source->next, size, error);
    source_skip(source, size);
    return done;
}

static bool convert_piece(struct array_stream *stream, const struct buffer *piece, samepix_error *error) {
    struct source source = {0};
    struct notices notices = stream->result.notices;
    source_open_memory(&source, piece->data, piece->size);
    struct decoder *decoder = pipeline_open(stream->pipeline, &source, FORMAT_UNKNOWN, error);
    const bool done =
        decoder && pipeline_drive(stream->pipeline, decoder, &(struct course){stream->format, stream->draws},
                                  &stream->result, error);
    decoder_close(decoder);
    notices_add_all(&notices, &stream->result.notices);
    stream->result.notices = notices;
    return done;
}

static bool write_header(struct array_stream *stream, int64_t count, struct output_file *output,
                         samepix_error *error) {
    struct image row = stream->result.image;
    struct buffer header = {0};
    row.rank = 3;
    const bool done = stack_header(image_tensor(&row), count, stream->result.format, &header, error) &&
                      write_out(stream, output, bytes_of_buffer(&header), error);
    buffer_free(&header);
    return done;
}

bool array_stream_run(struct array_stream *stream, struct output_file *output, samepix_error *error) {
    const struct image *made = &stream->result.image;
    struct npy_header header;
    if (!npy_read_header(stream->source, &header, error))
        return false;
    const int64_t total = header.tensor.dims[0];
    struct buffer piece = {0};
    bool done = true;
    /* The first image goes alone, and shows how large a result is. */
    for (int64_t first = 0, count = 1; done && first < total;) {
        done = (!stream->should_stop(stream->context) || fail(error, SAMEPIX_STOPPED, "interrupted")) &&
               read_piece(stream->source, &header, count, &piece, error) &&
               convert_piece(stream, &piece, error) &&
               (first || write_header(stream, total, output, error)) &&
               write_out(stream, output, (struct bytes){made->pixels, image_total_bytes(made)}, error);
        first += count;
        const size_t each =
            MAX(header.data_bytes / (size_t)total, done ? image_bytes(made->picture.shape) : 0);
        count = CLAMP((int64_t)(piece_bytes(stream->memory) / MAX(each, 1)), 1, total - first);
    }
    buffer_free(&piece);
    return done && source_fill(stream->source, 1, error) &&
           (!stream->source->available ||
            fail(error, SAMEPIX_BAD_INPUT,
                 "the file has more data than the %zu bytes of its shape; save one array per file",
                 header.data_bytes));
}
