#include "codecs/png/stream.h"

#include <isa-l/igzip_lib.h>
#include <libdeflate.h>
#include <stdlib.h>

/* Each call of ISA-L copies its window of 32 KiB, so it gets much more than that at a time, in and out. */
enum { COMPRESSED_BYTES = 256 << 10, BAND_BYTES = 384 << 10, LONGEST_GROUPED_ROW = 1 << 20 };

static bool reserve(struct png_stream *stream, struct buffer *buffer, size_t bytes) {
    samepix_error unread;
    stream->lacks_memory |= !buffer_reserve(buffer, bytes, &unread);
    return !stream->lacks_memory;
}

static bool take_chunk(struct png_stream *stream) {
    const size_t number_bytes = chunk_is(&stream->chunk, "fdAT") ? 4 : 0;
    if (stream->chunk.size < number_bytes || !chunk_is_intact(&stream->chunk))
        return false;
    stream->unread = (struct bytes){stream->chunk.data + number_bytes, stream->chunk.size - number_bytes};
    return true;
}

static void join_chunks(struct png_stream *stream) {
    struct buffer *joined = &stream->compressed;
    for (joined->size = 0; joined->size < joined->capacity && !stream->has_no_more_chunks;) {
        const size_t count = MIN(stream->unread.size, joined->capacity - joined->size);
        const char *type = (const char *)stream->chunk.type;
        memcpy(joined->data + joined->size, stream->unread.data, count);
        joined->size += count;
        stream->unread = (struct bytes){stream->unread.data + count, stream->unread.size - count};
        if (!stream->unread.size)
            stream->has_no_more_chunks = !next_chunk(stream->file, &stream->chunk) ||
                                         !chunk_is(&stream->chunk, type) || !take_chunk(stream);
    }
    stream->inflater->next_in = joined->data;
    stream->inflater->avail_in = (uint32_t)joined->size;
}

/* ISA-L's tables take longer to build than they save on a small image. */
static void inflate_at_once(struct png_stream *stream) {
    struct inflate_state *inflater = stream->inflater;
    join_chunks(stream);
    struct libdeflate_decompressor *whole =
        stream->has_no_more_chunks ? libdeflate_alloc_decompressor() : NULL;
    if (whole && !libdeflate_zlib_decompress(whole, inflater->next_in, inflater->avail_in, inflater->next_out,
                                             inflater->avail_out, NULL)) {
        inflater->avail_out = 0;
        inflater->block_state = ISAL_BLOCK_FINISH;
    }
    libdeflate_free_decompressor(whole);
}

/* Stops once `size` bytes have come, or the data has ended. False for damage. */
static bool inflate_into(struct png_stream *stream, uint8_t *target, size_t size) {
    struct inflate_state *inflater = stream->inflater;
    inflater->next_out = target;
    inflater->avail_out = (uint32_t)size;
    if (!stream->has_started && !stream->rows_left)
        inflate_at_once(stream);
    stream->has_started = true;
    while (inflater->avail_out && inflater->block_state != ISAL_BLOCK_FINISH) {
        if (!inflater->avail_in)
            join_chunks(stream);
        const uint32_t in = inflater->avail_in, out = inflater->avail_out;
        if (isal_inflate(inflater) != ISAL_DECOMP_OK)
            return false;
        if (in == inflater->avail_in && out == inflater->avail_out)
            break;
    }
    return true;
}

bool png_stream_open(struct png_stream *stream, struct png_file file, struct chunk first) {
    stream->inflater = stream->inflater ? stream->inflater : malloc(sizeof *stream->inflater);
    stream->lacks_memory = !stream->inflater;
    if (!stream->inflater || !reserve(stream, &stream->compressed, MIN(file.size, COMPRESSED_BYTES)))
        return false;
    isal_inflate_init(stream->inflater);
    stream->inflater->crc_flag = ISAL_ZLIB;
    stream->file = file;
    stream->chunk = first;
    stream->has_no_more_chunks = stream->has_started = false;
    return first.data && take_chunk(stream);
}

bool png_stream_expect(struct png_stream *stream, struct png_rows rows) {
    const size_t size = png_row_bytes(rows), stride = ROUND_UP(size + 2 * PNG_FILTER_SLACK, PNG_FILTER_SLACK);
    stream->rows_left = (size_t)rows.height;
    stream->band_rows = size > LONGEST_GROUPED_ROW
                            ? 1
                            : MIN(ROUND_UP(BAND_BYTES / (size + 1) + 1, PNG_ROWS_AT_ONCE), stream->rows_left);
    stream->band_left = stream->group_rows = stream->group_next = 0;
    if (!reserve(stream, &stream->band, stream->band_rows * (size + 1) + 2 * PNG_FILTER_SLACK) ||
        !reserve(stream, &stream->finished, (MIN(stream->band_rows, PNG_ROWS_AT_ONCE) + 1) * stride))
        return false;
    memset(stream->finished.data, 0, stride);
    stream->group = (struct filtered_rows){NULL,     stream->finished.data + stride + PNG_FILTER_SLACK,
                                           size + 1, stride,
                                           size,     DIVIDE_UP((size_t)rows.pixel_bits, 8)};
    return true;
}

static bool unfilter_group(struct png_stream *stream) {
    struct filtered_rows *group = &stream->group;
    if (stream->group_rows) {
        memcpy(group->out - group->out_stride, group->out + (stream->group_rows - 1) * group->out_stride,
               group->size);
        group->in += stream->group_rows * group->in_stride;
    }
    if (!stream->band_left) {
        uint8_t *band = stream->band.data + PNG_FILTER_SLACK;
        stream->band_left = MIN(stream->band_rows, stream->rows_left);
        stream->rows_left -= stream->band_left;
        group->in = band;
        if (!inflate_into(stream, band, stream->band_left * group->in_stride) || stream->inflater->avail_out)
            return false;
    }
    stream->group_rows = MIN(stream->band_left, PNG_ROWS_AT_ONCE);
    stream->band_left -= stream->group_rows;
    stream->group_next = 0;
    return png_unfilter_rows(group, stream->group_rows);
}

const uint8_t *png_stream_row(struct png_stream *stream) {
    return stream->group_next < stream->group_rows || unfilter_group(stream)
               ? stream->group.out + stream->group_next++ * stream->group.out_stride
               : NULL;
}

bool png_stream_finish(struct png_stream *stream) {
    uint8_t surplus;
    stream->group.size = 0;
    while (stream->rows_left || stream->band_left)
        if (!unfilter_group(stream))
            return false;
    return inflate_into(stream, &surplus, 1) && stream->inflater->avail_out &&
           stream->inflater->block_state == ISAL_BLOCK_FINISH;
}

/* Puts a row's pixels at every `step`th place from `x` on. */
ALWAYS_INLINE void spread(const uint8_t *row, size_t count, size_t bits, size_t x, size_t step,
                          uint8_t *target) {
    for (size_t index = 0; index < count; index++, x += step)
        if (bits >= 8)
            memcpy(target + x * (bits / 8), row + index * (bits / 8), bits / 8);
        else
            target[x * bits / 8] |=
                (uint8_t)((row[index * bits / 8] << index * bits % 8 & 0xff00 >> bits & 0xff) >>
                          x * bits % 8);
}

bool png_stream_whole(struct png_stream *stream, struct png_rows rows, bool is_interlaced, uint8_t *pixels) {
    static const struct pass {
        int32_t x, y, across, down;
    } passes[] = {{0, 0, 1, 1}, {0, 0, 8, 8}, {4, 0, 8, 8}, {0, 4, 4, 8},
                  {2, 0, 4, 4}, {0, 2, 2, 4}, {1, 0, 2, 2}, {0, 1, 1, 2}};
    for (const struct pass *pass = passes + is_interlaced; pass < passes + (is_interlaced ? 8 : 1); pass++) {
        const struct png_rows part = {DIVIDE_UP(rows.width - pass->x, pass->across),
                                      DIVIDE_UP(rows.height - pass->y, pass->down), rows.pixel_bits};
        if (part.width && part.height && !png_stream_expect(stream, part))
            return false;
        for (int32_t y = pass->y; part.width && y < rows.height; y += pass->down) {
            const uint8_t *row = png_stream_row(stream);
            uint8_t *target = pixels + (size_t)y * png_row_bytes(rows);
            const size_t count = (size_t)part.width, x = (size_t)pass->x, step = (size_t)pass->across;
            if (!row)
                return false;
            if (step == 1)
                memcpy(target, row, png_row_bytes(rows));
            else if (rows.pixel_bits == 24)
                spread(row, count, 24, x, step, target);
            else
                spread(row, count, (size_t)rows.pixel_bits, x, step, target);
        }
    }
    return png_stream_finish(stream);
}

void png_stream_free(struct png_stream *stream) {
    free(stream->inflater);
    buffer_free(&stream->compressed);
    buffer_free(&stream->band);
    buffer_free(&stream->finished);
}
