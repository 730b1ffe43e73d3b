/* PNG through libpng. Samples come out as 8 or 16 bits, and palette indices stay indices. */
#include <png.h>
#include <stdlib.h>

#include "base/limits.h"
#include "codecs/png/chunks.h"

/* Images up to this size take the faster route that holds all their pixels. Larger ones are streamed. */
enum { WHOLE_IMAGE_BYTES = 16 << 20, MAX_FILE_BYTES = INT32_MAX };

struct png_decoder {
    struct decoder decoder;
    png_structp png;
    png_infop info;
    struct png_file file;
    size_t position;
    samepix_error *error;
    bool allow_truncated, is_plain, is_decoded, truncated;
    int64_t rows_left; /* of all passes */
    int32_t next_row;
    size_t window_offset, window_bytes;
    struct buffer icc, pixels;
};

static void report_error(png_structp png, png_const_charp text) {
    struct png_decoder *reader = png_get_error_ptr(png);
    reader->truncated = reader->truncated || strstr(text, "Not enough image data");
    if (reader->truncated)
        error_set(reader->error, SAMEPIX_BAD_INPUT,
                  reader->rows_left ? TRUNCATED_MESSAGE : "the file is truncated inside its header");
    else if (strstr(text, "IDAT: CRC error"))
        error_set(
            reader->error, SAMEPIX_BAD_INPUT,
            "cannot decode PNG: the pixel data has a wrong CRC; --allow-truncated reads it as Pillow does");
    else if (strstr(text, "emory"))
        (void)fail_memory(reader->error);
    else
        error_set(reader->error, SAMEPIX_BAD_INPUT, "cannot decode PNG: %s", text);
    png_longjmp(png, 1);
}

/* libpng only warns of a wrong zlib checksum that it meets after the last row. */
static void check_warning(png_structp png, png_const_charp text) {
    if (strstr(text, "IDAT") && (strstr(text, "incorrect data check") || strstr(text, "ADLER32")))
        png_error(png, text);
    if (strstr(text, "IDAT: CRC error"))
        ((struct png_decoder *)png_get_error_ptr(png))->decoder.warning =
            "the PNG data has a wrong CRC; decoded as Pillow does";
}

static void read_bytes(png_structp png, png_bytep target, size_t count) {
    struct png_decoder *reader = png_get_io_ptr(png);
    if (reader->file.size - reader->position < count) {
        reader->truncated = true;
        png_error(png, "end of file");
    }
    memcpy(target, reader->file.bytes + reader->position, count);
    reader->position += count;
}

static void count_row(png_structp png, png_row_infop row_info, png_bytep row) {
    ((struct png_decoder *)png_get_io_ptr(png))->rows_left--;
}

static void read_palette(struct png_decoder *reader, struct picture *picture) {
    png_colorp colors = NULL;
    png_bytep alphas = NULL;
    int alpha_count = 0;
    png_get_PLTE(reader->png, reader->info, &colors, &picture->palette_size);
    png_get_tRNS(reader->png, reader->info, &alphas, &alpha_count, NULL);
    for (int index = 0; index < 256; index++) {
        if (index < picture->palette_size)
            memcpy(picture->palette[index], &colors[index], 3);
        picture->palette[index][3] = index < alpha_count ? alphas[index] : 255;
    }
}

static void read_key(struct png_decoder *reader, struct picture *picture, int depth) {
    png_color_16p key;
    picture->has_key = png_get_tRNS(reader->png, reader->info, NULL, NULL, &key);
    if (!picture->has_key)
        return;
    /* The standard has decoders clear the bits above the depth. */
    const int top = (1 << depth) - 1;
    picture->key[0] = (uint16_t)(((picture->shape.channels == 3 ? key->red : key->gray) & top) *
                                 (depth < 8 ? 255 / top : 1));
    picture->key[1] = (uint16_t)(key->green & top);
    picture->key[2] = (uint16_t)(key->blue & top);
}

static void describe(struct png_decoder *reader, bool key_to_alpha) {
    png_structp png = reader->png;
    struct picture *picture = &reader->decoder.image.picture;
    const int depth = png_get_bit_depth(png, reader->info),
              color_type = png_get_color_type(png, reader->info);
    picture->shape = (samepix_shape){
        (int32_t)png_get_image_width(png, reader->info), (int32_t)png_get_image_height(png, reader->info),
        png_get_channels(png, reader->info), depth == 16 ? SAMEPIX_U16 : SAMEPIX_U8};
    reader->is_plain = depth == 8;
    if (color_type == PNG_COLOR_TYPE_PALETTE) {
        png_set_packing(png);
        read_palette(reader, picture);
        picture->model = MODEL_PALETTE;
        return;
    }
    png_set_swap(png);
    read_key(reader, picture, depth);
    if (picture->has_key && key_to_alpha) {
        png_set_tRNS_to_alpha(png);
        picture->shape.channels++;
        picture->has_key = reader->is_plain = false;
    } else if (depth < 8) {
        png_set_expand_gray_1_2_4_to_8(png);
    }
    picture->model = depth == 1 && picture->shape.channels == 1 ? MODEL_BILEVEL
                                                                : model_for_channels(picture->shape.channels);
}

/* What is past a limit is refused before it is read, if that can be known. */
static bool read_file(struct source *source, const struct decode_options *options, samepix_error *error) {
    enum { WIDTH_OFFSET = 16, HEADER_END = 33 };
    if (!source_fill(source, HEADER_END, error))
        return false;
    struct chunk header = {0};
    if (next_chunk((struct png_file){source->next, source->available}, &header) &&
        chunk_is(&header, "IHDR") && source->available >= HEADER_END && chunk_is_intact(&header) &&
        !check_pixel_count(png_get_uint_32(source->next + WIDTH_OFFSET),
                           png_get_uint_32(source->next + WIDTH_OFFSET + 4), options->max_pixels, "the image",
                           error))
        return false;
    const bool is_too_long = source_length(source) >= MAX_FILE_BYTES;
    if (!is_too_long && !source_fill(source, MAX_FILE_BYTES, error))
        return false;
    return (!is_too_long && source->available < MAX_FILE_BYTES) ||
           fail(error, SAMEPIX_TOO_LARGE, "the PNG is larger than the limit of 2 GiB");
}

static bool open_png(struct decoder *decoder, struct source *source, const struct decode_options *options,
                     samepix_error *error) {
    struct png_decoder *reader = (struct png_decoder *)decoder;
    if (!read_file(source, options, error))
        return false;
    reader->file = (struct png_file){source->next, source->available};
    reader->allow_truncated = options->allow_truncated;
    reader->error = error;
    reader->png = png_create_read_struct(PNG_LIBPNG_VER_STRING, reader, report_error, check_warning);
    reader->info = png_create_info_struct(reader->png);
    if (!reader->info)
        return fail_memory(error);
    if (setjmp(png_jmpbuf(reader->png)))
        return false;
    png_set_read_fn(reader->png, reader, read_bytes);
    png_set_user_limits(reader->png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
    /* libpng skips all chunks but IHDR, PLTE, tRNS and IDAT without storing them, so they may be of any size.
     */
    png_set_keep_unknown_chunks(reader->png, PNG_HANDLE_CHUNK_NEVER, NULL, -1);
    png_set_chunk_malloc_max(reader->png, PNG_UINT_31_MAX);
    /* It inflates only full reads, so small ones recover more of a truncated file. */
    png_set_compression_buffer_size(reader->png, options->allow_truncated ? 1 : 1 << 16);
    png_set_read_user_transform_fn(reader->png, count_row);
    png_read_info(reader->png, reader->info);
    if (options->allow_truncated)
        png_set_crc_action(reader->png, PNG_CRC_WARN_USE, PNG_CRC_NO_CHANGE);
    if (!png_read_metadata(reader->file, decoder, &reader->icc, error))
        return false;
    /* A conversion would change the colour that is transparent. */
    describe(reader, options->key_to_alpha || (options->to_srgb && reader->icc.size));
    return true;
}

/* A file may lack what follows its last pixel, as in Pillow. */
static bool forgive(struct png_decoder *reader) {
    if (reader->truncated && reader->rows_left)
        reader->decoder.warning = FILLED_IN_WARNING;
    return reader->truncated && (reader->allow_truncated || !reader->rows_left);
}

static bool read_interlaced(struct png_decoder *reader) {
    struct image *image = &reader->decoder.image;
    const samepix_shape shape = image->picture.shape;
    reader->rows_left = 0;
    for (int pass = 0; pass < PNG_INTERLACE_ADAM7_PASSES; pass++)
        if (PNG_PASS_COLS(shape.width, pass))
            reader->rows_left += PNG_PASS_ROWS(shape.height, pass);
    if (!(reader->pixels.data = calloc(image_bytes(shape), 1)))
        return fail_memory(reader->error);
    image->pixels = reader->pixels.data;
    if (setjmp(png_jmpbuf(reader->png)))
        return forgive(reader);
    for (int pass = png_set_interlace_handling(reader->png); pass > 0; pass--)
        for (int32_t y = 0; y < shape.height; y++)
            png_read_row(reader->png, reader->pixels.data + (size_t)y * row_bytes(shape), NULL);
    return true;
}

static bool start_png(struct decoder *decoder, samepix_window window, samepix_error *error) {
    struct png_decoder *reader = (struct png_decoder *)decoder;
    const samepix_shape shape = decoder->image.picture.shape;
    reader->error = error;
    if (png_get_interlace_type(reader->png, reader->info) != PNG_INTERLACE_NONE)
        return read_interlaced(reader);
    reader->is_decoded = reader->is_plain && image_bytes(shape) <= WHOLE_IMAGE_BYTES &&
                         png_decode_whole(reader->file, shape, window, &reader->pixels);
    if (reader->is_decoded && window.x + window.width == shape.width &&
        window.y + window.height == shape.height)
        decoder->image.pixels = reader->pixels.data;
    reader->window_bytes = (size_t)window.width * pixel_bytes(shape);
    reader->rows_left = shape.height;
    reader->window_offset = (size_t)window.x * pixel_bytes(shape);
    return true;
}

static bool read_next_row(struct png_decoder *reader, uint8_t *room) {
    if (setjmp(png_jmpbuf(reader->png)))
        return forgive(reader);
    png_read_row(reader->png, room, NULL);
    return true;
}

static const uint8_t *read_png_row(struct decoder *decoder, int32_t y, uint8_t *room, samepix_error *error) {
    struct png_decoder *reader = (struct png_decoder *)decoder;
    const samepix_shape shape = decoder->image.picture.shape;
    if (reader->is_decoded)
        return memcpy(room, reader->pixels.data + (size_t)y * row_bytes(shape) + reader->window_offset,
                      reader->window_bytes);
    reader->error = error;
    for (; reader->next_row <= y; reader->next_row++)
        if (!reader->truncated && !read_next_row(reader, room))
            return NULL;
    if (y >= shape.height - reader->rows_left)
        memset(room, 0, row_bytes(shape));
    return room + reader->window_offset;
}

static bool finish_png(struct decoder *decoder, uint8_t *room, samepix_error *error) {
    return ((struct png_decoder *)decoder)->is_decoded ||
           read_png_row(decoder, decoder->image.picture.shape.height - 1, room, error);
}

static void close_png(struct decoder *decoder) {
    struct png_decoder *reader = (struct png_decoder *)decoder;
    png_destroy_read_struct(&reader->png, &reader->info, NULL);
    buffer_free(&reader->icc);
    buffer_free(&reader->pixels);
}

static bool find_release(char *text, size_t capacity) {
    return snprintf(text, capacity, "%s", png_get_libpng_ver(NULL)) > 0;
}

static bool is_png(const uint8_t *bytes, size_t size) {
    return has_magic(bytes, size, 0, PNG_SIGNATURE);
}

static void name_pillow_arguments(const struct encode_options *options, char *text, size_t capacity) {
    snprintf(text, capacity, "\"PNG\"");
}

const struct codec png_codec = {
    .title = "PNG",
    .extension = "png",
    .library = "libpng",
    .find_release = find_release,
    .is_picture = true,
    .types = TYPE_BIT(SAMEPIX_U8) | TYPE_BIT(SAMEPIX_U16),
    .holds_alpha = true,
    .holds_palette = true,
    .holds_color_chunks = true,
    .pillow_arguments = name_pillow_arguments,
    .probe = is_png,
    .decoder_bytes = sizeof(struct png_decoder),
    .open = open_png,
    .start = start_png,
    .read = read_png_row,
    .finish = finish_png,
    .close = close_png,
    .encode = png_encode,
};
