#include "dataset/containers/stream.h"

#include "dataset/common/file_reading.h"

enum { BLOCK_BYTES = 1 << 17 };
/* Passing over more than BOMB_BYTES is given up if its start has inflated at more than that ratio. */
enum { BOMB_RATIO = 100, BOMB_START_BYTES = 256 << 20 };
#define BOMB_BYTES (INT64_C(4) << 30)

static bool read_stored(const struct stream *stream, int64_t offset, size_t size, struct buffer *output,
                        samepix_error *error) {
    size = MIN(size, (size_t)MAX(stream->size - offset, 0));
    return !size ||
           (stream->memory ? buffer_append(output, stream->memory + offset, size, error)
                           : read_range(stream->descriptor, stream->start + offset, size, output, error));
}

/* A frame starts with a whole block in hand, as ISA-L cannot take a header in pieces. */
static bool refill(struct stream *stream, samepix_error *error) {
    if (stream->pending.size > (stream->is_between_frames ? BLOCK_BYTES / 2 : 0))
        return true;
    stream->consumed -= (int64_t)stream->pending.size;
    stream->stored.size = 0;
    if (!buffer_reserve(&stream->stored, (size_t)MIN(stream->size + 1, BLOCK_BYTES), error) ||
        !read_stored(stream, stream->consumed, BLOCK_BYTES, &stream->stored, error))
        return false;
    stream->pending = bytes_of_buffer(&stream->stored);
    stream->consumed += (int64_t)stream->stored.size;
    return true;
}

static void end(struct stream *stream, const char *damage, bool is_corrupt) {
    stream->has_ended = true;
    stream->damage = damage;
    stream->is_corrupt = is_corrupt;
}

/* Fills `window` to its capacity, unless the stream ends. */
static bool inflate(struct stream *stream, struct buffer *window, samepix_error *error) {
    while (window->size < window->capacity && !stream->has_ended) {
        if (!refill(stream, error))
            return false;
        /* Tapes and some tars pad a compressed file with zeros. */
        const size_t pending = stream->pending.size, before = window->size;
        while (stream->is_between_frames && stream->pending.size && !*stream->pending.data)
            stream->pending = (struct bytes){stream->pending.data + 1, stream->pending.size - 1};
        if (stream->pending.size < pending)
            continue;
        if (stream->is_between_frames && !stream->compression->probe(stream->pending)) {
            end(stream, pending ? "other bytes follow the compressed data" : NULL, false);
            break;
        }
        const enum inflation status = stream->compression->inflate(stream->state, &stream->pending, window);
        stream->position += (int64_t)(window->size - before);
        stream->is_between_frames = status == INFLATION_ENDED;
        stream->has_ended = stream->is_between_frames && !stream->compression->probe;
        if (status == INFLATION_NO_MEMORY)
            return fail_memory(error);
        if (status == INFLATION_TOO_LARGE)
            end(stream, "it needs a window past the limit of 128 MiB; compress it with a smaller one", false);
        else if (status == INFLATION_DAMAGED)
            end(stream, "the compressed data are damaged, or fail their checksum", true);
        else if (status == INFLATION_GOES_ON && !pending && window->size == before)
            end(stream, "the compressed file is truncated", false);
    }
    return true;
}

static bool restart(struct stream *stream, samepix_error *error) {
    stream_free(stream);
    return (stream->state = stream->compression->create(error));
}

bool stream_reach(struct stream *stream, int64_t *offset, samepix_error *error) {
    if (!stream->compression) {
        *offset = MIN(*offset, stream->size);
        return true;
    }
    if ((!stream->state || *offset < stream->position) && !restart(stream, error))
        return false;
    const int64_t from = stream->position, stored_from = stream->consumed;
    while (stream->position < *offset && !stream->has_ended) {
        if (!buffer_reserve(&stream->skipped, BLOCK_BYTES, error))
            return false;
        struct buffer window = {stream->skipped.data, 0,
                                (size_t)MIN(*offset - stream->position, BLOCK_BYTES)};
        if (!inflate(stream, &window, error))
            return false;
        if (*offset - from > BOMB_BYTES &&
            stream->position - from > MAX(BOMB_START_BYTES, BOMB_RATIO * (stream->consumed - stored_from)))
            end(stream, "a member inflates far past the limit for a sample; what follows it is not read",
                false);
    }
    *offset = stream->position;
    return true;
}

bool stream_read(struct stream *stream, int64_t offset, size_t size, struct buffer *output,
                 samepix_error *error) {
    if (!stream->compression)
        return read_stored(stream, offset, size, output, error);
    if (!stream_reach(stream, &offset, error) || !buffer_reserve(output, output->size + size + 1, error))
        return false;
    struct buffer window = {output->data + output->size, 0, size};
    const bool done = inflate(stream, &window, error);
    output->size += window.size;
    return done;
}

void stream_free(struct stream *stream) {
    if (stream->state)
        stream->compression->destroy(stream->state);
    buffer_free(&stream->stored);
    buffer_free(&stream->skipped);
    *stream =
        (struct stream){stream->memory, stream->descriptor, stream->start, stream->size, stream->compression};
}

struct stream stream_range(const struct stream *stream, int64_t offset, int64_t size) {
    offset = MIN(offset, stream->size);
    return (struct stream){stream->memory ? stream->memory + offset : NULL, stream->descriptor,
                           stream->start + offset, MIN(size, stream->size - offset)};
}

int64_t block_reader_next(struct block_reader *reader, const void **block) {
    reader->block.size = 0;
    reader->has_failed |=
        !stream_read(reader->stream, reader->position, reader->block_bytes, &reader->block, reader->error);
    *block = reader->block.data;
    reader->position += (int64_t)reader->block.size;
    return reader->has_failed ? -1 : (int64_t)reader->block.size;
}
