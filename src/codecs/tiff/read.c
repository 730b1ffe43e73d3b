#include <stdio.h>

#include "codecs/tiff/tiff.h"

#ifdef HAVE_TIFF
/* Files below this size are read in one go. Larger ones are read in pieces, unless they come through a pipe.
 */
enum { WHOLE_TIFF_BYTES = 4 << 20 };
/* What one band of strips or tiles may take: this for each pixel that --max-pixels allows, and a little more.
 */
enum { BAND_BYTES_FOR_A_PIXEL = 16, SPARE_BAND_BYTES = 64 << 20 };

static bool open_tiff(struct decoder *decoder, struct source *source, const struct decode_options *options,
                      samepix_error *error) {
    struct tiff_decoder *tiff = (struct tiff_decoder *)decoder;
    tiff->allow_truncated = options->allow_truncated;
    tiff->file.source = source;
    tiff->file.memory_limit = BAND_BYTES_FOR_A_PIXEL * options->max_pixels + SPARE_BAND_BYTES;
    /* "c" leaves strips as the file has them. */
    return (source_length(source) > WHOLE_TIFF_BYTES || source_fill(source, SIZE_MAX, error)) &&
           tiff_file_open(&tiff->file, "rc", error) && tiff_read_tags(tiff, options, error);
}

static const uint8_t *read_tiff_row(struct decoder *decoder, int32_t y, uint8_t *room, samepix_error *error) {
    struct tiff_decoder *tiff = (struct tiff_decoder *)decoder;
    const struct tiff_blocks *blocks = &tiff->blocks;
    const size_t left = (size_t)tiff->window.x, right = left + (size_t)tiff->window.width;
    const size_t pixel = (size_t)tiff->samples.kept * type_size(tiff->samples.type);
    if (!tiff_blocks_fetch(tiff, y, error))
        return NULL;
    for (uint32_t column = 0; column < blocks->columns; column++) {
        const size_t edge = (size_t)(blocks->first_column + column) * blocks->width, start = MAX(edge, left);
        for (int32_t plane = 0; plane < blocks->planes; plane++)
            tiff_unpack(&tiff->samples, tiff_blocks_row(blocks, y, column, plane), start - edge,
                        MIN(edge + blocks->width, right) - start, plane, room + (start - left) * pixel);
    }
    return tiff_finish_pixels(&tiff->samples, &decoder->image.picture, room, right - left, error) ? room
                                                                                                  : NULL;
}

/* A stored row runs along or across the upright image, from either end. Its pixels have `size` bytes. */
static void orient_row(const uint8_t *row, size_t size, int32_t y, samepix_shape upright, int orientation,
                       uint8_t *pixels) {
    const bool swaps = orientation >= ORIENTATION_LEFTTOP;
    const int32_t length = swaps ? upright.height : upright.width,
                  rows = swaps ? upright.width : upright.height;
    const size_t pixel = pixel_bytes(upright), along = swaps ? row_bytes(upright) : pixel;
    static const bool reverses_row[9] = {[2] = true, [3] = true, [7] = true, [8] = true},
                      reverses_rows[9] = {[3] = true, [4] = true, [6] = true, [7] = true};
    pixels += (size_t)(reverses_rows[orientation] ? rows - 1 - y : y) * (swaps ? pixel : row_bytes(upright));
    for (int32_t x = 0; x < length; x++)
        memcpy(pixels + (size_t)(reverses_row[orientation] ? length - 1 - x : x) * along,
               row + (size_t)x * size, size);
}

/* For a file that has to be turned, or whose pages have to be joined. */
static bool read_whole(struct tiff_decoder *tiff, samepix_error *error) {
    struct image *image = &tiff->decoder.image;
    const samepix_shape shape = image->picture.shape;
    const struct tiff_samples samples = tiff->samples;
    const bool are_bands = image->picture.bands.are_pages;
    const size_t size = are_bands ? type_size(shape.type) : pixel_bytes(shape),
                 bytes = image_total_bytes(image);
    if ((double)bytes > (double)tiff->file.memory_limit)
        return fail(error, SAMEPIX_TOO_LARGE,
                    "the TIFF is too large to be held whole; raise --max-pixels to allow it");
    if (!buffer_reserve(&tiff->whole, bytes + (size_t)tiff->width * size, error))
        return false;
    uint8_t *row = tiff->whole.data + bytes;
    tiff->window = (samepix_window){0, 0, tiff->width, tiff->height};
    for (size_t page = 0; page < (size_t)tiff->pages; page++) {
        tiff->samples = samples;
        if ((page && !tiff_next_page(tiff, error)) || !tiff_blocks_start(tiff, error))
            return false;
        for (int32_t y = 0; y < tiff->height; y++) {
            if (!read_tiff_row(&tiff->decoder, y, row, error))
                return false;
            orient_row(row, size, y, shape, MAX(tiff->orientation, 0),
                       tiff->whole.data + page * (are_bands ? size : image_bytes(shape)));
        }
    }
    image->pixels = tiff->whole.data;
    return true;
}

static bool start_tiff(struct decoder *decoder, samepix_window window, samepix_error *error) {
    struct tiff_decoder *tiff = (struct tiff_decoder *)decoder;
    tiff->window = window;
    return tiff->orientation > ORIENTATION_TOPLEFT || tiff->pages > 1 ? read_whole(tiff, error)
                                                                      : tiff_blocks_start(tiff, error);
}

static void close_tiff(struct decoder *decoder) {
    struct tiff_decoder *tiff = (struct tiff_decoder *)decoder;
    tiff_blocks_free(&tiff->blocks);
    tiff_file_close(&tiff->file);
    buffer_free(&tiff->whole);
}

static bool find_release(char *text, size_t capacity) {
    samepix_error unread;
    if (!libtiff_load(&unread))
        return false;
    const char *number = libtiff.TIFFGetVersion();
    number += strcspn(number, "0123456789");
    return snprintf(text, capacity, "%.*s", (int)strcspn(number, "\n"), number) > 0;
}
#endif

/* Both byte orders, of TIFF and of BigTIFF. */
static bool is_tiff(const uint8_t *bytes, size_t size) {
    return size >= 4 && (!memcmp(bytes, "II*\0", 4) || !memcmp(bytes, "MM\0*", 4) ||
                         !memcmp(bytes, "II+\0", 4) || !memcmp(bytes, "MM\0+", 4));
}

static void name_pillow_arguments(const struct encode_options *options, char *text, size_t capacity) {
    snprintf(text, capacity, "\"TIFF\", compression=\"tiff_adobe_deflate\"");
}

const struct codec tiff_codec = {
    .title = "TIFF",
    .extension = "tif",
    .library = "libtiff",
    .is_picture = true,
    .types = EVERY_TYPE & ~TYPE_BIT(SAMEPIX_BF16) & ~TYPE_BIT(SAMEPIX_BOOL),
    .holds_many_channels = true,
    .holds_alpha = true,
    .holds_palette = true,
    .holds_frames = true,
    .pillow_arguments = name_pillow_arguments,
    .probe = is_tiff,
#ifdef HAVE_TIFF
    .find_release = find_release,
    .decoder_bytes = sizeof(struct tiff_decoder),
    .open = open_tiff,
    .start = start_tiff,
    .read = read_tiff_row,
    .close = close_tiff,
    .encode = tiff_encode,
#endif
};
