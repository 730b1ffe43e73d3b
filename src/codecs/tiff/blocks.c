#include <stdlib.h>

#include "base/limits.h"
#include "codecs/tiff/tiff.h"

#ifdef HAVE_TIFF
/* Whole strips decode faster than single rows, so they are used up to this size of band. */
enum { MAX_STRIP_BAND_BYTES = 32 << 20, MAX_PLANE_FILES = 256 };

static uint32_t index_of(const struct tiff_blocks *blocks, uint32_t band, uint32_t column, int32_t plane) {
    return ((uint32_t)plane * blocks->down + band) * blocks->across + column;
}

static size_t rows_held(const struct tiff_blocks *blocks) {
    return blocks->route == ROUTE_PLAIN || blocks->route == ROUTE_LINES ? 1 : blocks->height;
}

static uint8_t *room_of(const struct tiff_blocks *blocks, uint32_t column, int32_t plane) {
    return blocks->band.data +
           ((size_t)plane * blocks->columns + column) * rows_held(blocks) * blocks->row_bytes;
}

const uint8_t *tiff_blocks_row(const struct tiff_blocks *blocks, int32_t y, uint32_t column, int32_t plane) {
    return room_of(blocks, column, plane) + (size_t)(y - blocks->band_top) * blocks->row_bytes;
}

static uint32_t rows_in_band(const struct tiff_decoder *tiff, uint32_t band) {
    return MIN(tiff->blocks.height, (uint32_t)tiff->height - band * tiff->blocks.height);
}

static bool read_geometry(struct tiff_decoder *tiff, samepix_error *error) {
    struct tiff_blocks *blocks = &tiff->blocks;
    const struct tiff_file *file = &tiff->file;
    const uint32_t width = (uint32_t)tiff->width, height = (uint32_t)tiff->height;
    blocks->is_tiled = libtiff.TIFFIsTiled(file->handle);
    blocks->width = blocks->is_tiled ? tiff_long(file, TIFFTAG_TILEWIDTH) : width;
    blocks->height = blocks->is_tiled ? tiff_long(file, TIFFTAG_TILELENGTH)
                                      : MIN(tiff_long(file, TIFFTAG_ROWSPERSTRIP), height);
    if (!blocks->width || !blocks->height || MAX(blocks->width, blocks->height) > MAX_SIDE)
        return fail(error, SAMEPIX_BAD_INPUT, "cannot decode TIFF: its strips or tiles are %ux%u",
                    blocks->width, blocks->height);
    blocks->across = DIVIDE_UP(width, blocks->width);
    blocks->down = DIVIDE_UP(height, blocks->height);
    blocks->planes = tiff->samples.is_planar ? tiff->samples.kept : 1;
    blocks->row_bytes =
        DIVIDE_UP((size_t)blocks->width * (size_t)(tiff->samples.is_planar ? 1 : tiff->samples.stored) *
                      (size_t)tiff->samples.bits,
                  8);
    return true;
}

static bool ask_for_rgb(const struct tiff_decoder *tiff, const struct tiff_file *file) {
    return tiff->samples.is_ycbcr && !tiff->samples.is_planar &&
           tiff_short(file, TIFFTAG_COMPRESSION, 0) == COMPRESSION_JPEG &&
           libtiff.TIFFSetField(file->handle, TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB);
}

static enum tiff_route choose_route(const struct tiff_decoder *tiff) {
    const struct tiff_blocks *blocks = &tiff->blocks;
    if (tiff->samples.is_ycbcr && !ask_for_rgb(tiff, &tiff->file))
        return ROUTE_RGBA;
    if (blocks->is_tiled)
        return ROUTE_BLOCKS;
    if (tiff_short(&tiff->file, TIFFTAG_COMPRESSION, 0) == COMPRESSION_NONE)
        return ROUTE_PLAIN;
    const double band_bytes = (double)blocks->row_bytes * blocks->height * blocks->planes;
    return band_bytes > MAX_STRIP_BAND_BYTES && blocks->planes <= MAX_PLANE_FILES ? ROUTE_LINES
                                                                                  : ROUTE_BLOCKS;
}

/* Writers often get the byte counts of uncompressed strips wrong, so those are worked out. */
static bool is_cut_short(const struct tiff_decoder *tiff, uint32_t index) {
    const struct tiff_blocks *blocks = &tiff->blocks;
    const uint64_t offset = libtiff.TIFFGetStrileOffset(tiff->file.handle, index);
    const uint64_t bytes = blocks->route == ROUTE_PLAIN
                               ? rows_in_band(tiff, index % blocks->down) * blocks->row_bytes
                               : libtiff.TIFFGetStrileByteCount(tiff->file.handle, index);
    return offset && (offset > tiff->file.size || bytes > tiff->file.size - offset);
}

static bool check_length(struct tiff_decoder *tiff, samepix_error *error) {
    const uint64_t count = (uint64_t)tiff->blocks.across * tiff->blocks.down * (uint64_t)tiff->blocks.planes;
    /* Each block has an entry in the file. */
    if (count > tiff->file.size)
        return fail(error, SAMEPIX_BAD_INPUT,
                    "cannot decode TIFF: it is too short to list its strips or tiles");
    for (uint32_t index = 0; index < count; index++)
        if (is_cut_short(tiff, index))
            return decoder_forgive_truncation(&tiff->decoder, tiff->allow_truncated, error);
    return true;
}

static bool start_lines(struct tiff_decoder *tiff, samepix_error *error) {
    struct tiff_blocks *blocks = &tiff->blocks;
    if (!(blocks->plane_files = calloc((size_t)blocks->planes, sizeof *blocks->plane_files)))
        return fail_memory(error);
    for (struct tiff_file *file = blocks->plane_files; file < blocks->plane_files + blocks->planes; file++) {
        *file = (struct tiff_file){.source = tiff->file.source, .memory_limit = tiff->file.memory_limit};
        if (!tiff_file_open(file, "rcO", error))
            return false;
        if (tiff->pages > 1 &&
            !libtiff.TIFFSetSubDirectory(file->handle, libtiff.TIFFCurrentDirOffset(tiff->file.handle)))
            return tiff_fail(file, error);
        ask_for_rgb(tiff, file);
    }
    return true;
}

/* It gives bands as wide as the image, with four bytes for a pixel. */
static bool start_rgba(struct tiff_decoder *tiff, samepix_error *error) {
    struct tiff_blocks *blocks = &tiff->blocks;
    char cause[1024] = "";
    if (!(blocks->has_rgba = libtiff.TIFFRGBAImageBegin(&blocks->rgba, tiff->file.handle, 1, cause)))
        return fail(error, SAMEPIX_UNAVAILABLE, "TIFF with this kind of YCbCr is not supported: %.100s",
                    cause);
    blocks->rgba.orientation = blocks->rgba.req_orientation = ORIENTATION_TOPLEFT;
    blocks->width = (uint32_t)tiff->width;
    blocks->row_bytes = 4 * (size_t)blocks->width;
    blocks->planes = 1;
    tiff->samples.stored = 4;
    tiff->samples.is_planar = false;
    return true;
}

bool tiff_blocks_start(struct tiff_decoder *tiff, samepix_error *error) {
    struct tiff_blocks *blocks = &tiff->blocks;
    if (!read_geometry(tiff, error) || !tiff_find_predictor(tiff, error))
        return false;
    blocks->route = choose_route(tiff);
    if (blocks->route != ROUTE_RGBA &&
        blocks->row_bytes !=
            (blocks->is_tiled ? libtiff.TIFFTileRowSize64 : libtiff.TIFFScanlineSize64)(tiff->file.handle))
        return fail(error, SAMEPIX_UNAVAILABLE,
                    "TIFF with subsampled channels of this kind is not supported");
    if (!check_length(tiff, error) || (blocks->route == ROUTE_LINES && !start_lines(tiff, error)) ||
        (blocks->route == ROUTE_RGBA && !start_rgba(tiff, error)))
        return false;
    blocks->first_column = (uint32_t)tiff->window.x / blocks->width;
    blocks->columns =
        DIVIDE_UP((uint32_t)(tiff->window.x + tiff->window.width), blocks->width) - blocks->first_column;
    const double bytes =
        (double)blocks->row_bytes * (double)rows_held(blocks) * blocks->columns * blocks->planes;
    if (bytes > (double)tiff->file.memory_limit)
        return fail(error, SAMEPIX_TOO_LARGE,
                    "a row of the TIFF's strips or tiles takes %.0f MiB, past the limit; raise --max-pixels "
                    "to allow it",
                    bytes / (1 << 20));
    return buffer_reserve(&blocks->band, (size_t)bytes, error);
}

static bool is_left_out(const struct tiff_decoder *tiff, uint32_t index) {
    return !libtiff.TIFFGetStrileOffset(tiff->file.handle, index);
}

/* GDAL leaves out blocks that hold only its no-data value. Other writers have failed to finish them. */
static bool fill_left_out(struct tiff_decoder *tiff, uint32_t index, uint8_t *room, size_t bytes,
                          samepix_error *error) {
    const size_t size = (size_t)tiff->samples.bits / 8;
    char text[64] = "";
    uint8_t sample[8] = {0};
    tiff->file.saw_damage |= libtiff.TIFFGetStrileByteCount(tiff->file.handle, index) > 0;
    if (!tiff_raw_tag(&tiff->file, TIFFTAG_GDAL_NODATA, text, sizeof text - 1, error))
        return false;
    const double value = strtod(text, NULL);
    if (type_is_integer(tiff->samples.type))
        WRITE_AS(int64_t, sample, round_into_64_bits(value, ROUND_HALF_EVEN));
    else
        store_sample(tiff->samples.type, sample, value, ROUND_HALF_EVEN);
    for (size_t at = 0; at < bytes; at++)
        room[at] = tiff->samples.bits % 8 ? 0 : sample[at % size];
    return true;
}

void tiff_swap_bytes(const struct tiff_decoder *tiff, uint8_t *samples, size_t bytes) {
    switch (libtiff.TIFFIsByteSwapped(tiff->file.handle) ? tiff->samples.bits : 0) {
    case 16: libtiff.TIFFSwabArrayOfShort((void *)samples, (tmsize_t)bytes / 2); break;
    case 32: libtiff.TIFFSwabArrayOfLong((void *)samples, (tmsize_t)bytes / 4); break;
    case 64: libtiff.TIFFSwabArrayOfLong8((void *)samples, (tmsize_t)bytes / 8); break;
    default: break;
    }
}

static bool read_plain_row(struct tiff_decoder *tiff, int32_t y, int32_t plane, samepix_error *error) {
    const struct tiff_blocks *blocks = &tiff->blocks;
    TIFF *handle = tiff->file.handle;
    const uint32_t index = index_of(blocks, (uint32_t)y / blocks->height, 0, plane);
    uint8_t *room = room_of(blocks, 0, plane);
    size_t bytes = blocks->row_bytes;
    if (is_left_out(tiff, index))
        return fill_left_out(tiff, index, room, bytes, error);
    const uint64_t offset = libtiff.TIFFGetStrileOffset(handle, index) + (uint32_t)y % blocks->height * bytes;
    if (!source_read_at(tiff->file.source, offset, room, &bytes, error))
        return false;
    memset(room + bytes, 0, blocks->row_bytes - bytes);
    if (tiff_short(&tiff->file, TIFFTAG_FILLORDER, 0) == FILLORDER_LSB2MSB)
        libtiff.TIFFReverseBits(room, (tmsize_t)bytes);
    tiff_swap_bytes(tiff, room, bytes);
    return bytes == blocks->row_bytes || tiff->allow_truncated ||
           fail(error, SAMEPIX_BAD_INPUT, TRUNCATED_MESSAGE);
}

/* A strip can be decoded only from its start. */
static bool read_line(struct tiff_decoder *tiff, int32_t y, int32_t plane, samepix_error *error) {
    const struct tiff_blocks *blocks = &tiff->blocks;
    struct tiff_file *file = &blocks->plane_files[plane];
    const uint32_t band = (uint32_t)y / blocks->height, index = index_of(blocks, band, 0, plane);
    uint8_t *room = room_of(blocks, 0, plane);
    if (is_left_out(tiff, index))
        return fill_left_out(tiff, index, room, blocks->row_bytes, error);
    memset(room, 0, blocks->row_bytes);
    const uint32_t next = MAX((uint32_t)(blocks->band_top + blocks->band_rows), band * blocks->height);
    for (uint32_t row = next; row <= (uint32_t)y && !is_cut_short(tiff, index); row++)
        if (libtiff.TIFFReadScanline(file->handle, room, row, (uint16_t)plane) < 0)
            return tiff_fail(file, error);
    tiff->file.saw_damage |= file->saw_damage;
    return tiff_undo_predictor(tiff, room, blocks->row_bytes, error);
}

/* libtiff would refuse the whole block. */
static bool read_cut_block(struct tiff_decoder *tiff, uint32_t index, uint8_t *room, size_t bytes,
                           samepix_error *error) {
    struct buffer *compressed = &tiff->blocks.compressed;
    const uint64_t offset = MIN(libtiff.TIFFGetStrileOffset(tiff->file.handle, index), tiff->file.size);
    size_t left = tiff->file.size - offset;
    memset(room, 0, bytes);
    if (!left)
        return true;
    if (!buffer_reserve(compressed, left, error) ||
        !source_read_at(tiff->file.source, offset, compressed->data, &left, error))
        return false;
    libtiff.TIFFReadFromUserBuffer(tiff->file.handle, index, compressed->data, (tmsize_t)left, room,
                                   (tmsize_t)bytes);
    return tiff_undo_predictor(tiff, room, bytes, error);
}

static bool read_block(struct tiff_decoder *tiff, uint32_t index, uint8_t *room, size_t bytes,
                       samepix_error *error) {
    if (is_left_out(tiff, index))
        return fill_left_out(tiff, index, room, bytes, error);
    if (is_cut_short(tiff, index))
        return read_cut_block(tiff, index, room, bytes, error);
    /* Some decoders stop early at damage, and still report success. */
    memset(room, 0, bytes);
    if ((tiff->blocks.is_tiled ? libtiff.TIFFReadEncodedTile : libtiff.TIFFReadEncodedStrip)(
            tiff->file.handle, index, room, (tmsize_t)bytes) < 0)
        return tiff_fail(&tiff->file, error);
    return tiff_undo_predictor(tiff, room, bytes, error);
}

static bool read_blocks(struct tiff_decoder *tiff, uint32_t band, int32_t plane, samepix_error *error) {
    const struct tiff_blocks *blocks = &tiff->blocks;
    const size_t bytes = blocks->row_bytes * (blocks->is_tiled ? blocks->height : rows_in_band(tiff, band));
    for (uint32_t column = 0; column < blocks->columns; column++)
        if (!read_block(tiff, index_of(blocks, band, blocks->first_column + column, plane),
                        room_of(blocks, column, plane), bytes, error))
            return false;
    return true;
}

static bool read_rgba(struct tiff_decoder *tiff, uint32_t band, samepix_error *error) {
    struct tiff_blocks *blocks = &tiff->blocks;
    const uint32_t rows = rows_in_band(tiff, band);
    memset(blocks->band.data, 0, rows * blocks->row_bytes);
    blocks->rgba.row_offset = (int)(band * blocks->height);
    return libtiff.TIFFRGBAImageGet(&blocks->rgba, (void *)blocks->band.data, blocks->width, rows) ||
           tiff->allow_truncated || tiff_fail(&tiff->file, error);
}

bool tiff_blocks_fetch(struct tiff_decoder *tiff, int32_t y, samepix_error *error) {
    struct tiff_blocks *blocks = &tiff->blocks;
    if (y < blocks->band_top + blocks->band_rows)
        return true;
    const uint32_t band = (uint32_t)y / blocks->height;
    bool done = true;
    for (int32_t plane = 0; plane < blocks->planes && done; plane++) {
        tiff_forget_errors(&tiff->file);
        switch (blocks->route) {
        case ROUTE_BLOCKS: done = read_blocks(tiff, band, plane, error); break;
        case ROUTE_PLAIN: done = read_plain_row(tiff, y, plane, error); break;
        case ROUTE_LINES: done = read_line(tiff, y, plane, error); break;
        case ROUTE_RGBA: done = read_rgba(tiff, band, error); break;
        }
    }
    blocks->band_rows = (int64_t)rows_held(blocks);
    blocks->band_top = y - y % blocks->band_rows;
    if (!done || !tiff->file.saw_damage)
        return done;
    tiff->decoder.warning = "the TIFF data is damaged; decoded as far as possible";
    return tiff->allow_truncated ||
           fail(error, SAMEPIX_BAD_INPUT,
                "cannot decode TIFF: its data is damaged; --allow-truncated reads what is there");
}

void tiff_blocks_free(struct tiff_blocks *blocks) {
    for (int32_t plane = 0; blocks->plane_files && plane < blocks->planes; plane++)
        tiff_file_close(&blocks->plane_files[plane]);
    if (blocks->has_rgba)
        libtiff.TIFFRGBAImageEnd(&blocks->rgba);
    free(blocks->plane_files);
    buffer_free(&blocks->band);
    buffer_free(&blocks->compressed);
}
#endif
