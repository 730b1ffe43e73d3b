#include "codecs/png/chunks.h"

#include <libdeflate.h>
#include <png.h>

#include "codecs/png/filters.h"

bool next_chunk(struct png_file file, struct chunk *chunk) {
    size_t at = chunk->data ? (size_t)(chunk->data - file.bytes) + chunk->size + 4 : PNG_SIGNATURE_BYTES;
    if (file.size < at + CHUNK_FRAME_BYTES)
        return false;
    *chunk = (struct chunk){file.bytes + at + 4, file.bytes + at + 8, png_get_uint_32(file.bytes + at)};
    return chunk->size <= file.size - at - CHUNK_FRAME_BYTES && !chunk_is(chunk, "IEND");
}

bool chunk_is_intact(const struct chunk *chunk) {
    return libdeflate_crc32(0, chunk->type, chunk->size + 4) == png_get_uint_32(chunk->data + chunk->size);
}

bool png_append_chunk(const char *type, struct bytes head, struct bytes tail, struct buffer *output,
                      samepix_error *error) {
    const size_t size = head.size + tail.size, start = output->size;
    uint8_t number[4];
    png_save_uint_32(number, (png_uint_32)size);
    if (!buffer_append(output, number, 4, error) || !buffer_append(output, type, 4, error) ||
        !buffer_append(output, head.data, head.size, error) ||
        !buffer_append(output, tail.data, tail.size, error))
        return false;
    png_save_uint_32(number, libdeflate_crc32(0, output->data + start + 4, size + 4));
    return buffer_append(output, number, 4, error);
}

bool png_deflate(struct bytes plain, int level, struct buffer *output, samepix_error *error) {
    struct libdeflate_compressor *deflater = libdeflate_alloc_compressor(level);
    const size_t bound = libdeflate_zlib_compress_bound(deflater, plain.size);
    const bool done = deflater ? buffer_reserve(output, bound, error) : fail_memory(error);
    output->size = done ? libdeflate_zlib_compress(deflater, plain.data, plain.size, output->data, bound) : 0;
    libdeflate_free_compressor(deflater);
    return done;
}

static bool join_data_chunks(struct png_file file, struct buffer *stream) {
    samepix_error unread;
    if (!buffer_reserve(stream, file.size, &unread))
        return false;
    for (struct chunk chunk = {0}; next_chunk(file, &chunk);) {
        bool is_data = chunk_is(&chunk, "IDAT");
        if (!is_data && stream->size)
            break;
        if (is_data && !(chunk_is_intact(&chunk) && buffer_append(stream, chunk.data, chunk.size, &unread)))
            return false;
    }
    return true;
}

bool png_decode_whole(struct png_file file, samepix_shape shape, samepix_window window,
                      struct buffer *pixels) {
    /* Filtered rows lie further on than finished ones, so each is undone into the room of those before it. */
    const size_t stride = row_bytes(shape), lead = stride + 2 * PNG_FILTER_SLACK,
                 filtered = (stride + 1) * (size_t)shape.height;
    struct libdeflate_decompressor *inflater = libdeflate_alloc_decompressor();
    struct buffer stream = {0}, blank = {0};
    samepix_error unread;
    bool decoded =
        inflater && buffer_reserve(pixels, lead + filtered + PNG_FILTER_SLACK, &unread) &&
        buffer_reserve(&blank, stride + PNG_FILTER_SLACK, &unread) && join_data_chunks(file, &stream) &&
        !libdeflate_zlib_decompress(inflater, stream.data, stream.size, pixels->data + lead, filtered, NULL);
    if (decoded)
        memset(blank.data, 0, stride + PNG_FILTER_SLACK);
    for (size_t y = 0; decoded && y < (size_t)shape.height; y++) {
        uint8_t *row = pixels->data + y * stride;
        const uint8_t *line = pixels->data + lead + y * (stride + 1);
        decoded = y >= (size_t)window.y + (size_t)window.height
                      ? *line < PNG_FILTER_VALUE_LAST
                      : png_unfilter_row(line, y ? row - stride : blank.data, row,
                                         (size_t)(window.x + window.width) * pixel_bytes(shape),
                                         pixel_bytes(shape));
    }
    libdeflate_free_decompressor(inflater);
    buffer_free(&stream);
    buffer_free(&blank);
    return decoded;
}
