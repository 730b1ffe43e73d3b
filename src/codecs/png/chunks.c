#include "codecs/png/chunks.h"

#include <libdeflate.h>
#include <png.h>

#include "codecs/exif.h"
#include "codecs/png/filters.h"

enum { SIGNATURE_BYTES = 8, CHUNK_FRAME_BYTES = 12, MAX_METADATA_BYTES = 16 << 20 };

struct chunk {
    const uint8_t *type, *data;
    size_t size;
};

/* Start with a chunk of zeros. Stops at the end chunk, or at one that the file does not hold whole. */
static bool next_chunk(struct png_file file, struct chunk *chunk) {
    size_t at = chunk->data ? (size_t)(chunk->data - file.bytes) + chunk->size + 4 : SIGNATURE_BYTES;
    if (file.size < at + CHUNK_FRAME_BYTES)
        return false;
    *chunk = (struct chunk){file.bytes + at + 4, file.bytes + at + 8, png_get_uint_32(file.bytes + at)};
    return chunk->size <= file.size - at - CHUNK_FRAME_BYTES && memcmp(chunk->type, "IEND", 4) != 0;
}

static bool is_intact(const struct chunk *chunk) {
    return libdeflate_crc32(0, chunk->type, chunk->size + 4) == png_get_uint_32(chunk->data + chunk->size);
}

static bool has_keyword(const struct chunk *chunk, const char *type, const char *keyword) {
    return !memcmp(chunk->type, type, 4) && chunk->size > strlen(keyword) &&
           !memcmp(chunk->data, keyword, strlen(keyword) + 1);
}

/* What follows a keyword and a method byte. Leaves `output` empty if that is damaged or past the limit. */
static bool inflate_metadata(const struct chunk *chunk, struct buffer *output, samepix_error *error) {
    const size_t start = strnlen((const char *)chunk->data, chunk->size) + 2;
    struct libdeflate_decompressor *inflater = libdeflate_alloc_decompressor();
    enum libdeflate_result result = LIBDEFLATE_INSUFFICIENT_SPACE;
    bool has_memory = inflater;
    size_t size = 0;
    for (size_t room = 1 << 14;
         start < chunk->size && room <= MAX_METADATA_BYTES && result == LIBDEFLATE_INSUFFICIENT_SPACE;
         room *= 4) {
        if (!(has_memory = has_memory && buffer_reserve(output, room + 1, error)))
            break;
        result = libdeflate_zlib_decompress(inflater, chunk->data + start, chunk->size - start, output->data,
                                            room, &size);
    }
    output->size = result == LIBDEFLATE_SUCCESS ? size : 0;
    libdeflate_free_decompressor(inflater);
    return has_memory || fail_memory(error);
}

/* ImageMagick's form of EXIF: three lines of heading, then hexadecimal digits. */
static int hexadecimal_orientation(struct buffer *text) {
    size_t digits = 0;
    for (size_t at = 0, lines = 0; at < text->size; at++) {
        const int letter = text->data[at] | 0x20, value = letter >= 'a' ? letter - 'a' + 10 : letter - '0';
        if (text->data[at] == '\n') {
            lines++;
        } else if (lines >= 3 && value >= 0 && value < 16) {
            text->data[digits / 2] = (uint8_t)(digits % 2 ? text->data[digits / 2] << 4 | value : value);
            digits++;
        }
    }
    return exif_orientation(text->data, digits / 2);
}

bool png_read_metadata(struct png_file file, struct picture *picture, struct buffer *icc,
                       samepix_error *error) {
    static const char raw_exif[] = "Raw profile type exif";
    struct buffer text = {0};
    int from_xmp = 0;
    bool read = true, seen_icc = false, seen_text = false;
    for (struct chunk chunk = {0}; read && next_chunk(file, &chunk);) {
        if (!memcmp(chunk.type, "iCCP", 4) && !seen_icc) {
            seen_icc = true;
            read = !is_intact(&chunk) || inflate_metadata(&chunk, icc, error);
        } else if (!memcmp(chunk.type, "eXIf", 4) && is_intact(&chunk)) {
            picture->orientation = exif_orientation(chunk.data, chunk.size);
        } else if (has_keyword(&chunk, "iTXt", "XML:com.adobe.xmp")) {
            from_xmp = xmp_orientation(chunk.data, chunk.size);
        } else if (!seen_text &&
                   (has_keyword(&chunk, "tEXt", raw_exif) || has_keyword(&chunk, "zTXt", raw_exif))) {
            seen_text = true;
            read = *chunk.type == 'z' ? inflate_metadata(&chunk, &text, error)
                                      : buffer_append(&text, chunk.data + sizeof raw_exif,
                                                      chunk.size - sizeof raw_exif, error);
        }
    }
    if (!picture->orientation)
        picture->orientation = hexadecimal_orientation(&text);
    if (!picture->orientation)
        picture->orientation = from_xmp;
    picture->icc = icc->data;
    picture->icc_size = icc->size;
    buffer_free(&text);
    return read;
}

static bool join_data_chunks(struct png_file file, struct buffer *stream) {
    samepix_error unread;
    if (!buffer_reserve(stream, file.size, &unread))
        return false;
    for (struct chunk chunk = {0}; next_chunk(file, &chunk);) {
        bool is_data = !memcmp(chunk.type, "IDAT", 4);
        if (!is_data && stream->size)
            break;
        if (is_data && !(is_intact(&chunk) && buffer_append(stream, chunk.data, chunk.size, &unread)))
            return false;
    }
    return true;
}

bool png_decode_whole(struct png_file file, samepix_shape shape, struct buffer *pixels) {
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
        decoded = png_unfilter_row(pixels->data + lead + y * (stride + 1), y ? row - stride : blank.data, row,
                                   stride, pixel_bytes(shape));
    }
    libdeflate_free_decompressor(inflater);
    buffer_free(&stream);
    buffer_free(&blank);
    return decoded;
}
