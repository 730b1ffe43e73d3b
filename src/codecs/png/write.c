/* libpng frames the chunks, and libdeflate compresses their contents. */
#include <libdeflate.h>
#include <png.h>
#include <stdlib.h>

#include "codecs/exif.h"
#include "codecs/expand.h"
#include "codecs/png/chunks.h"
#include "codecs/png/filters.h"

enum { DATA_CHUNK_BYTES = 1 << 20, MAX_PIXEL_BYTES = 8 };

struct png_encoder {
    const struct image *image;
    struct buffer *output;
    samepix_error *error;
    png_structp png;
    png_infop info;
    struct libdeflate_compressor *deflater;
    struct buffer filtered, chunk;
    uint8_t *two_rows;
};

static void report_error(png_structp png, png_const_charp text) {
    struct png_encoder *encoder = png_get_error_ptr(png);
    error_set(encoder->error, SAMEPIX_BAD_INPUT, "cannot encode PNG: %s", text);
    png_longjmp(png, 1);
}

static void ignore_warning(png_structp png, png_const_charp text) {
}

static void write_bytes(png_structp png, png_bytep bytes, size_t count) {
    struct png_encoder *encoder = png_get_io_ptr(png);
    if (!buffer_append(encoder->output, bytes, count, encoder->error))
        png_longjmp(png, 1);
}

static void set_palette(struct png_encoder *encoder) {
    const struct picture *picture = &encoder->image->picture;
    png_color colors[256] = {0};
    png_byte alphas[256];
    int size = MAX(picture->palette_size, 1), alpha_count = 0;
    /* Padding, or a careless encoder, can leave indices past the palette. */
    for (size_t i = 0; i < image_bytes(picture->shape); i++)
        size = MAX(size, encoder->image->pixels[i] + 1);
    for (int index = 0; index < size; index++) {
        memcpy(&colors[index], picture->palette[index], 3);
        alphas[index] = picture->palette[index][3];
        alpha_count = alphas[index] < 255 ? index + 1 : alpha_count;
    }
    png_set_PLTE(encoder->png, encoder->info, colors, size);
    if (alpha_count)
        png_set_tRNS(encoder->png, encoder->info, alphas, alpha_count, NULL);
}

static void write_header(struct png_encoder *encoder) {
    static const int color_types[] = {PNG_COLOR_TYPE_GRAY, PNG_COLOR_TYPE_GRAY_ALPHA, PNG_COLOR_TYPE_RGB,
                                      PNG_COLOR_TYPE_RGB_ALPHA};
    const struct picture *picture = &encoder->image->picture;
    const bool bilevel = picture->model == MODEL_BILEVEL;
    png_set_user_limits(encoder->png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
    png_set_IHDR(encoder->png, encoder->info, (png_uint_32)picture->shape.width,
                 (png_uint_32)picture->shape.height, bilevel ? 1 : 8 * (int)type_size(picture->shape.type),
                 picture->model == MODEL_PALETTE ? PNG_COLOR_TYPE_PALETTE
                                                 : color_types[picture->shape.channels - 1],
                 PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    if (picture->model == MODEL_PALETTE)
        set_palette(encoder);
    if (picture->has_key) {
        png_color_16 key = {0, picture->key[0], picture->key[1], picture->key[2],
                            bilevel ? !!picture->key[0] : picture->key[0]};
        png_set_tRNS(encoder->png, encoder->info, NULL, 0, &key);
    }
    png_write_info_before_PLTE(encoder->png, encoder->info);
}

static bool append_deflated(struct png_encoder *encoder, const uint8_t *bytes, size_t size) {
    struct buffer *chunk = &encoder->chunk;
    size_t bound = libdeflate_zlib_compress_bound(encoder->deflater, size);
    if (!buffer_reserve(chunk, chunk->size + bound, encoder->error))
        return false;
    chunk->size += libdeflate_zlib_compress(encoder->deflater, bytes, size, chunk->data + chunk->size, bound);
    return true;
}

static bool write_metadata(struct png_encoder *encoder) {
    static const char profile_name_and_method[] = "ICC profile\0";
    const struct picture *picture = &encoder->image->picture;
    if (picture->icc_size) {
        if (!buffer_append(&encoder->chunk, profile_name_and_method, sizeof profile_name_and_method,
                           encoder->error) ||
            !append_deflated(encoder, picture->icc, picture->icc_size))
            return false;
        png_write_chunk(encoder->png, (png_const_bytep) "iCCP", encoder->chunk.data, encoder->chunk.size);
    }
    for (int index = 0; index < COLOR_CHUNKS; index++)
        if (picture->color_chunks[index].size)
            png_write_chunk(encoder->png, (png_const_bytep)png_color_chunks[index].name,
                            picture->color_chunks[index].data, picture->color_chunks[index].size);
    png_write_info(encoder->png, encoder->info);
    return true;
}

static void write_orientation(struct png_encoder *encoder) {
    static const char keyword_and_flags[] = "XML:com.adobe.xmp\0\0\0\0";
    const struct picture *picture = &encoder->image->picture;
    if (picture->orientation > 1 && picture->orientation_place == PLACE_XMP) {
        const struct xmp_packet packet = xmp_write(picture->orientation);
        png_write_chunk_start(encoder->png, (png_const_bytep) "iTXt",
                              (png_uint_32)(sizeof keyword_and_flags + strlen(packet.text)));
        png_write_chunk_data(encoder->png, (png_const_bytep)keyword_and_flags, sizeof keyword_and_flags);
        png_write_chunk_data(encoder->png, (png_const_bytep)packet.text, strlen(packet.text));
        png_write_chunk_end(encoder->png);
    } else if (picture->orientation > 1) {
        uint8_t block[EXIF_BLOCK_BYTES];
        exif_write(picture->orientation, block);
        png_write_chunk(encoder->png, (png_const_bytep) "eXIf", block, sizeof block);
    }
}

/* To the file's form: bits packed, or 16-bit samples with the high byte first. */
static void serialise_row(const struct picture *picture, const uint8_t *pixels, uint8_t *row, size_t size) {
    if (picture->model == MODEL_BILEVEL) {
        pack_bilevel_row(pixels, picture->shape.width, row);
    } else if (picture->shape.type == SAMEPIX_U16) {
        for (size_t at = 0; at < size; at += 2)
            WRITE_AS(uint16_t, row + at, __builtin_bswap16(READ_AS(uint16_t, pixels + at)));
    } else {
        memcpy(row, pixels, size);
    }
}

static bool filter_rows(struct png_encoder *encoder) {
    const struct picture *picture = &encoder->image->picture;
    const size_t size = png_get_rowbytes(encoder->png, encoder->info), spacing = size + MAX_PIXEL_BYTES;
    encoder->two_rows = calloc(2, spacing);
    if (!encoder->two_rows ||
        !buffer_reserve(&encoder->filtered, (size + 1) * (size_t)picture->shape.height, encoder->error))
        return fail_memory(encoder->error);
    for (size_t y = 0; y < (size_t)picture->shape.height; y++, encoder->filtered.size += size + 1) {
        const uint8_t *pixels = encoder->image->pixels + y * row_bytes(picture->shape);
        uint8_t *filtered = encoder->filtered.data + encoder->filtered.size,
                *rows = encoder->two_rows + MAX_PIXEL_BYTES;
        if (picture->model == MODEL_PALETTE || picture->model == MODEL_BILEVEL) {
            *filtered = PNG_FILTER_VALUE_NONE;
            serialise_row(picture, pixels, filtered + 1, size);
        } else {
            serialise_row(picture, pixels, rows + y % 2 * spacing, size);
            png_filter_row(rows + y % 2 * spacing, rows + (y + 1) % 2 * spacing, filtered, size,
                           pixel_bytes(picture->shape));
        }
    }
    return true;
}

static bool write_file(struct png_encoder *encoder) {
    if (setjmp(png_jmpbuf(encoder->png)))
        return false;
    png_set_write_fn(encoder->png, encoder, write_bytes, NULL);
    write_header(encoder);
    if (!write_metadata(encoder) || !filter_rows(encoder))
        return false;
    if (encoder->image->picture.orientation_place != PLACE_LATE_EXIF)
        write_orientation(encoder);
    encoder->chunk.size = 0;
    if (!append_deflated(encoder, encoder->filtered.data, encoder->filtered.size))
        return false;
    for (size_t done = 0; done < encoder->chunk.size; done += DATA_CHUNK_BYTES)
        png_write_chunk(encoder->png, (png_const_bytep) "IDAT", encoder->chunk.data + done,
                        MIN(encoder->chunk.size - done, DATA_CHUNK_BYTES));
    if (encoder->image->picture.orientation_place == PLACE_LATE_EXIF)
        write_orientation(encoder);
    png_write_chunk(encoder->png, (png_const_bytep) "IEND", NULL, 0);
    return true;
}

bool png_encode(const struct image *image, const struct encode_options *options, struct buffer *output,
                samepix_error *error) {
    struct png_encoder encoder = {.image = image, .output = output, .error = error};
    encoder.png = png_create_write_struct(PNG_LIBPNG_VER_STRING, &encoder, report_error, ignore_warning);
    encoder.info = png_create_info_struct(encoder.png);
    encoder.deflater = libdeflate_alloc_compressor(options->png_level);
    bool written = encoder.info && encoder.deflater ? write_file(&encoder) : fail_memory(error);
    png_destroy_write_struct(&encoder.png, &encoder.info);
    libdeflate_free_compressor(encoder.deflater);
    buffer_free(&encoder.filtered);
    buffer_free(&encoder.chunk);
    free(encoder.two_rows);
    return written;
}
