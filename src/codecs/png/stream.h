/* The rows of a flawless PNG, through ISA-L and our own filters, in a little memory. A call fails at anything
 * odd, and libpng then reads the file or explains it. */
#ifndef CODECS_PNG_STREAM_H
#define CODECS_PNG_STREAM_H

#include "codecs/png/chunks.h"
#include "codecs/png/filters.h"

/* Rows as the file has them, once their filters are undone. */
struct png_rows {
    int32_t width, height;
    int pixel_bits;
};

static inline size_t png_row_bytes(struct png_rows rows) {
    return DIVIDE_UP((size_t)rows.width * (size_t)rows.pixel_bits, 8);
}

/* It starts as zeros, and can be opened again and again. */
struct png_stream {
    struct png_file file;
    struct chunk chunk;
    struct bytes unread; /* of that chunk */
    bool has_started, has_no_more_chunks, lacks_memory;
    struct inflate_state *inflater;
    struct buffer compressed, band, finished;
    struct filtered_rows group; /* lower its `size` to leave the right of the coming rows undone */
    size_t rows_left, band_rows, band_left, group_rows, group_next;
};

/* `first` is an IDAT or fdAT chunk. */
bool png_stream_open(struct png_stream *stream, struct png_file file, struct chunk first);
/* Starts on the image, or on its next pass. */
bool png_stream_expect(struct png_stream *stream, struct png_rows rows);
const uint8_t *png_stream_row(struct png_stream *stream);
/* Passes over the rows that are left, and checks that the data ends with them, on the right checksum. */
bool png_stream_finish(struct png_stream *stream);
/* All of the above, into `pixels`, which starts as zeros. */
bool png_stream_whole(struct png_stream *stream, struct png_rows rows, bool is_interlaced, uint8_t *pixels);
void png_stream_free(struct png_stream *stream);

#endif
