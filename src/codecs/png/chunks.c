#include "codecs/png/chunks.h"

#include <libdeflate.h>
#include <png.h>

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

struct chunk find_chunk(struct png_file file, const char *type) {
    for (struct chunk chunk = {0}; next_chunk(file, &chunk);)
        if (chunk_is(&chunk, type))
            return chunk;
    return (struct chunk){0};
}
