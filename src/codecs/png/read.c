/* libpng reads the header, and the rows of any file that our own stream declines. Samples come out as 8 or 16
 * bits, and palette indices stay indices. */
#include <png.h>
#include <stdlib.h>

#include "base/limits.h"
#include "codecs/expand.h"
#include "codecs/png/decoder.h"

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

/* Pillow takes the last, wherever it is and however long. libpng drops some, and differs by release. */
static struct bytes find_transparency(struct png_file file) {
    struct bytes found = {0};
    for (struct chunk chunk = {0}; next_chunk(file, &chunk);)
        if (chunk_is(&chunk, "tRNS") && chunk_is_intact(&chunk))
            found = (struct bytes){chunk.data, chunk.size};
    return found;
}

static void read_palette(struct png_decoder *reader, struct bytes alphas, struct picture *picture) {
    png_colorp colors = NULL;
    png_get_PLTE(reader->png, reader->info, &colors, &picture->palette_size);
    for (int index = 0; index < 256; index++) {
        if (index < picture->palette_size)
            memcpy(picture->palette[index], &colors[index], 3);
        picture->palette[index][3] = (size_t)index < alphas.size ? alphas.data[index] : 255;
    }
}

static void read_key(struct bytes key, int depth, struct picture *picture) {
    const size_t channels = (size_t)picture->shape.channels;
    /* The standard has decoders clear the bits above the depth. */
    const int top = (1 << depth) - 1;
    picture->has_key = key.data && channels % 2 && key.size >= 2 * channels;
    for (size_t channel = 0; picture->has_key && channel < channels; channel++)
        picture->key[channel] =
            (uint16_t)((png_get_uint_16(key.data + 2 * channel) & top) * (depth < 8 ? 255 / top : 1));
}

static void describe(struct png_decoder *reader, bool wants_alpha) {
    png_structp png = reader->png;
    struct picture *picture = &reader->decoder.image.picture;
    const int depth = reader->depth = png_get_bit_depth(png, reader->info);
    picture->shape = (samepix_shape){
        (int32_t)png_get_image_width(png, reader->info), (int32_t)png_get_image_height(png, reader->info),
        png_get_channels(png, reader->info), depth == 16 ? SAMEPIX_U16 : SAMEPIX_U8};
    reader->rows =
        (struct png_rows){picture->shape.width, picture->shape.height, depth * picture->shape.channels};
    reader->is_interlaced = png_get_interlace_type(png, reader->info) != PNG_INTERLACE_NONE;
    if (png_get_color_type(png, reader->info) == PNG_COLOR_TYPE_PALETTE) {
        read_palette(reader, find_transparency(reader->file), picture);
        picture->model = MODEL_PALETTE;
        return;
    }
    read_key(find_transparency(reader->file), depth, picture);
    reader->adds_alpha = picture->has_key && wants_alpha;
    picture->shape.channels += reader->adds_alpha;
    picture->has_key &= !reader->adds_alpha;
    picture->model = depth == 1 && picture->shape.channels == 1 ? MODEL_BILEVEL
                                                                : model_for_channels(picture->shape.channels);
}

void png_convert_row(const struct png_decoder *reader, const uint8_t *row, size_t first, size_t count,
                     uint8_t *pixels) {
    const struct picture *picture = &reader->decoder.image.picture;
    const size_t channels = (size_t)(reader->rows.pixel_bits / reader->depth);
    if (reader->depth == 8)
        memcpy(pixels, row + first * channels, count * channels);
    else if (reader->depth == 16)
        swap_16_bits(row + 2 * first * channels, count * channels, pixels);
    else
        unpack_bits(row, first, count, reader->depth,
                    (uint8_t)(picture->model == MODEL_PALETTE || reader->expands
                                  ? 1
                                  : 255 / ((1 << reader->depth) - 1)),
                    pixels);
    if (reader->adds_alpha)
        key_to_alpha(picture->key, picture->shape, count, pixels);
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
    return source_fill_within_limit(source, "PNG", error);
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
    describe(reader, options->key_to_alpha || (options->to_srgb && reader->icc.size) ||
                         (decoder_keeps_frames(decoder, options) && find_chunk(reader->file, "fdAT").data));
    if (!png_list_frames(reader, options, error))
        return false;
    if (reader->expands)
        decoder->image.picture.model = model_for_channels(decoder->image.picture.shape.channels = 4);
    return true;
}

/* A file may lack what follows its last pixel, as in Pillow. */
static bool forgive(struct png_decoder *reader) {
    if (reader->truncated && reader->rows_left && reader->allow_truncated)
        reader->decoder.warning = FILLED_IN_WARNING;
    return reader->truncated && (reader->allow_truncated || !reader->rows_left);
}

static bool read_interlaced(struct png_decoder *reader) {
    const struct png_rows rows = reader->rows;
    reader->rows_left = 0;
    for (int pass = 0; pass < PNG_INTERLACE_ADAM7_PASSES; pass++)
        if (PNG_PASS_COLS(rows.width, pass))
            reader->rows_left += PNG_PASS_ROWS(rows.height, pass);
    if (setjmp(png_jmpbuf(reader->png)))
        return forgive(reader);
    for (int pass = png_set_interlace_handling(reader->png); pass > 0; pass--)
        for (int32_t y = 0; y < rows.height; y++)
            png_read_row(reader->png, reader->stored.data + (size_t)y * png_row_bytes(rows), NULL);
    return true;
}

static bool start_png(struct decoder *decoder, samepix_window window, samepix_error *error) {
    struct png_decoder *reader = (struct png_decoder *)decoder;
    struct png_rows rows = reader->rows;
    if (decoder->image.count > 1)
        return png_read_frames(reader, error);
    reader->error = error;
    reader->window = window;
    reader->rows_left = rows.height;
    if (!(reader->stored.data = calloc(png_row_bytes(rows), reader->is_interlaced ? (size_t)rows.height : 1)))
        return fail_memory(error);
    reader->streams =
        png_stream_open(&reader->stream, reader->file, find_chunk(reader->file, "IDAT")) &&
        (reader->is_interlaced ? png_stream_whole(&reader->stream, rows, true, reader->stored.data)
                               : png_stream_expect(&reader->stream, rows));
    if (reader->stream.lacks_memory)
        return fail_memory(error);
    rows.width = window.x + window.width;
    reader->stream.group.size = png_row_bytes(rows);
    return reader->streams || !reader->is_interlaced || read_interlaced(reader);
}

static bool read_next_row(struct png_decoder *reader) {
    if (setjmp(png_jmpbuf(reader->png)))
        return forgive(reader);
    png_read_row(reader->png, reader->stored.data, NULL);
    return true;
}

/* libpng starts from the top, whatever the stream has given. */
static bool hand_back(struct png_decoder *reader, int32_t y, samepix_error *error) {
    reader->next_row = reader->streams ? 0 : reader->next_row;
    reader->streams = false;
    reader->error = error;
    for (; reader->next_row <= y; reader->next_row++)
        if (!reader->truncated && !read_next_row(reader))
            return false;
    return true;
}

static const uint8_t *read_png_row(struct decoder *decoder, int32_t y, uint8_t *room, samepix_error *error) {
    struct png_decoder *reader = (struct png_decoder *)decoder;
    const uint8_t *row =
        reader->is_interlaced ? reader->stored.data + (size_t)y * png_row_bytes(reader->rows) : NULL;
    while (!reader->is_interlaced && reader->streams && reader->next_row <= y &&
           (row = png_stream_row(&reader->stream)))
        reader->next_row++;
    if (!row && !hand_back(reader, y, error))
        return NULL;
    if (!row && y >= reader->rows.height - reader->rows_left)
        return memset(room, 0, row_bytes(decoder->image.picture.shape));
    png_convert_row(reader, row ? row : reader->stored.data, (size_t)reader->window.x,
                    (size_t)reader->window.width, room);
    return room;
}

static bool finish_png(struct decoder *decoder, uint8_t *room, samepix_error *error) {
    struct png_decoder *reader = (struct png_decoder *)decoder;
    return reader->is_interlaced || (reader->streams && png_stream_finish(&reader->stream)) ||
           hand_back(reader, reader->rows.height - 1, error);
}

static void close_png(struct decoder *decoder) {
    struct png_decoder *reader = (struct png_decoder *)decoder;
    png_destroy_read_struct(&reader->png, &reader->info, NULL);
    png_stream_free(&reader->stream);
    buffer_free(&reader->icc);
    buffer_free(&reader->stored);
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
    .holds_frames = true,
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
