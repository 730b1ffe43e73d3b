/* What a PNG's ancillary chunks say, and how they are written. */
#include <libdeflate.h>
#include <png.h>

#include "codecs/exif.h"
#include "codecs/png/chunks.h"

enum { MAX_METADATA_BYTES = 16 << 20 };

static const struct {
    const char *name;
    size_t size;
} png_color_chunks[COLOR_CHUNKS] = {
    [CHUNK_CICP] = {"cICP", 4}, [CHUNK_MDCV] = {"mDCV", 24}, [CHUNK_CLLI] = {"cLLI", 8},
    [CHUNK_SRGB] = {"sRGB", 1}, [CHUNK_GAMA] = {"gAMA", 4},  [CHUNK_CHRM] = {"cHRM", 32},
};

/* Of each kind, the one that counts. */
struct found {
    struct chunk profile, xmp, raw_exif;
    struct orientation_blocks blocks;
    bool is_past_pixels;
};

static bool is_text_called(const struct chunk *chunk, const char *keyword) {
    return (chunk_is(chunk, "tEXt") || chunk_is(chunk, "zTXt") || chunk_is(chunk, "iTXt")) &&
           chunk->size > strlen(keyword) && !memcmp(chunk->data, keyword, strlen(keyword) + 1);
}

/* Leaves `output` empty if the stream is damaged or past the limit. */
static bool inflate_metadata(struct bytes stream, struct buffer *output, samepix_error *error) {
    struct libdeflate_decompressor *inflater = libdeflate_alloc_decompressor();
    enum libdeflate_result result = LIBDEFLATE_INSUFFICIENT_SPACE;
    bool has_memory = inflater;
    size_t size = 0;
    for (size_t room = 1 << 14; room <= MAX_METADATA_BYTES && result == LIBDEFLATE_INSUFFICIENT_SPACE;
         room *= 4) {
        if (!(has_memory = has_memory && buffer_reserve(output, room + 1, error)))
            break;
        result = libdeflate_zlib_decompress(inflater, stream.data, stream.size, output->data, room, &size);
    }
    output->size = result == LIBDEFLATE_SUCCESS ? size : 0;
    libdeflate_free_decompressor(inflater);
    return has_memory || fail_memory(error);
}

static size_t after_string(const struct chunk *chunk, size_t at) {
    return at < chunk->size ? at + strnlen((const char *)chunk->data + at, chunk->size - at) + 1 : at;
}

/* What follows the keyword of a text or a profile. */
static bool read_body(const struct chunk *chunk, struct buffer *output, samepix_error *error) {
    size_t at = after_string(chunk, 0);
    if (at >= chunk->size)
        return true;
    const bool is_international = chunk_is(chunk, "iTXt");
    const bool is_compressed = is_international ? chunk->data[at] : !chunk_is(chunk, "tEXt");
    /* A flag, a method, a language and a translated keyword; or just a method. */
    at = is_international ? after_string(chunk, after_string(chunk, at + 2)) : at + is_compressed;
    if (at >= chunk->size)
        return true;
    return is_compressed ? inflate_metadata((struct bytes){chunk->data + at, chunk->size - at}, output, error)
                         : buffer_append(output, chunk->data + at, chunk->size - at, error);
}

/* ImageMagick's form of EXIF: three lines of heading, then hexadecimal digits. */
static struct bytes from_hexadecimal(struct buffer *text) {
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
    return exif_without_prefix((struct bytes){text->data, digits / 2});
}

static void note_color_chunk(const struct chunk *chunk, struct picture *picture) {
    for (int index = 0; index < COLOR_CHUNKS; index++) {
        struct color_chunk *kept = &picture->color_chunks[index];
        if (chunk_is(chunk, png_color_chunks[index].name) && chunk->size == png_color_chunks[index].size &&
            !kept->size && chunk_is_intact(chunk)) {
            kept->size = (uint8_t)chunk->size;
            memcpy(kept->data, chunk->data, chunk->size);
        }
    }
}

static void note_chunk(const struct chunk *chunk, struct found *found, struct decoder *decoder) {
    struct orientation_blocks *blocks = &found->blocks;
    if (chunk_is(chunk, "IDAT")) {
        found->is_past_pixels = true;
    } else if (chunk_is(chunk, "iCCP") && !found->profile.data && chunk_is_intact(chunk)) {
        found->profile = *chunk;
    } else if (chunk_is(chunk, "eXIf") && chunk_is_intact(chunk)) {
        blocks->pillow_exif = (struct bytes){chunk->data, chunk->size};
        blocks->opencv_exif = blocks->opencv_exif.data ? blocks->opencv_exif : blocks->pillow_exif;
        blocks->torchvision_exif = found->is_past_pixels ? blocks->torchvision_exif : blocks->opencv_exif;
    } else if (is_text_called(chunk, "XML:com.adobe.xmp")) {
        found->xmp = *chunk;
    } else if (is_text_called(chunk, "Raw profile type exif")) {
        found->raw_exif = *chunk;
    } else if (!found->is_past_pixels) {
        note_color_chunk(chunk, &decoder->image.picture);
    }
}

bool png_read_metadata(struct png_file file, struct decoder *decoder, struct buffer *icc,
                       samepix_error *error) {
    struct picture *picture = &decoder->image.picture;
    struct found found = {0};
    struct chunk chunk = {0};
    while (next_chunk(file, &chunk))
        note_chunk(&chunk, &found, decoder);
    if (chunk.type && chunk_is(&chunk, "IEND")) {
        const size_t end = MIN((size_t)(chunk.data - file.bytes) + 4, file.size);
        decoder_note_sequel(decoder, file.bytes + end, file.size - end);
    }
    struct buffer xmp = {0}, raw_exif = {0};
    const bool read = read_body(&found.profile, icc, error) && read_body(&found.xmp, &xmp, error) &&
                      read_body(&found.raw_exif, &raw_exif, error);
    found.blocks.xmp = bytes_of_buffer(&xmp);
    if (!found.blocks.pillow_exif.data)
        found.blocks.pillow_exif = from_hexadecimal(&raw_exif);
    picture_find_orientations(picture, &found.blocks);
    picture->icc = icc->data;
    picture->icc_size = icc->size;
    buffer_free(&xmp);
    buffer_free(&raw_exif);
    return read;
}

bool png_append_color(const struct picture *picture, struct buffer *output, samepix_error *error) {
    enum { PROFILE_LEVEL = 6 };
    static const uint8_t name_and_method[] = "ICC profile\0";
    struct buffer profile = {0};
    bool done =
        !picture->icc_size ||
        (png_deflate((struct bytes){picture->icc, picture->icc_size}, PROFILE_LEVEL, &profile, error) &&
         png_append_chunk("iCCP", (struct bytes){name_and_method, sizeof name_and_method},
                          bytes_of_buffer(&profile), output, error));
    buffer_free(&profile);
    for (int index = 0; done && index < COLOR_CHUNKS; index++) {
        const struct color_chunk *chunk = &picture->color_chunks[index];
        done = !chunk->size ||
               png_append_chunk(png_color_chunks[index].name, (struct bytes){chunk->data, chunk->size},
                                (struct bytes){0}, output, error);
    }
    return done;
}

bool png_append_orientation(const struct picture *picture, struct buffer *output, samepix_error *error) {
    static const uint8_t keyword_and_flags[] = "XML:com.adobe.xmp\0\0\0\0";
    if (picture->orientation <= 1)
        return true;
    const struct xmp_packet packet = xmp_write(picture->orientation);
    uint8_t block[EXIF_BLOCK_BYTES];
    exif_write(picture->orientation, block);
    return picture->orientation_place == PLACE_XMP
               ? png_append_chunk("iTXt", (struct bytes){keyword_and_flags, sizeof keyword_and_flags},
                                  bytes_of_text(packet.text), output, error)
               : png_append_chunk("eXIf", (struct bytes){block, sizeof block}, (struct bytes){0}, output,
                                  error);
}
