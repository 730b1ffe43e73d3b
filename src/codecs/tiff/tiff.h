/* TIFF through libtiff. tags.c finds what the samples mean, blocks.c fetches them from strips or tiles, and
 * samples.c makes pixels of them. */
#ifndef CODECS_TIFF_TIFF_H
#define CODECS_TIFF_TIFF_H

#include "codecs/codec.h"
#include "codecs/tiff/file.h"

#ifdef HAVE_TIFF
/* How stored samples become those of the picture. */
struct tiff_samples {
    samepix_type type;
    int bits;
    int32_t stored, kept; /* in a pixel; the first ones are kept */
    bool is_planar, is_signed;
    bool inverts, fills_byte; /* for grey of up to 8 bits */
    bool is_premultiplied, has_palette_and_alpha;
    bool narrows;        /* premultiplied colour to 8 bits first, as Pillow does */
    bool is_ycbcr;       /* which comes from libtiff as RGB */
    bool converts_ycbcr; /* as Pillow does for a file with no compression */
};

enum tiff_route {
    ROUTE_BLOCKS, /* whole strips or tiles are decoded */
    ROUTE_PLAIN,  /* uncompressed rows are read from where they lie */
    ROUTE_LINES,  /* huge compressed strips are decoded row by row, with a handle for each plane */
    ROUTE_RGBA,   /* libtiff's general reader, which alone undoes YCbCr outside JPEG */
};

/* A block is a tile, or a strip, which is as wide as the image. A band is the blocks that one row crosses. */
struct tiff_blocks {
    enum tiff_route route;
    bool is_tiled;
    uint32_t width, height, across, down;
    int32_t planes; /* that are used */
    size_t row_bytes;
    int predictor;                  /* one that is left to us, or 0 */
    uint32_t first_column, columns; /* of the blocks in the window */
    int64_t band_top, band_rows;    /* of the rows in `band` */
    struct buffer band, compressed;
    struct tiff_file *plane_files;
    TIFFRGBAImage rgba;
    bool has_rgba;
};

struct tiff_decoder {
    struct decoder decoder;
    struct tiff_file file;
    struct tiff_samples samples;
    struct tiff_blocks blocks;
    int32_t width, height; /* as stored, before `orientation` */
    int orientation;
    int32_t pages; /* that are read */
    bool allow_truncated;
    samepix_window window;
    struct buffer whole;
};

bool tiff_read_tags(struct tiff_decoder *tiff, const struct decode_options *options, samepix_error *error);

/* `count` is 0 if they differ in size or kind. */
bool tiff_count_pages(const struct tiff_file *first, int32_t *count, samepix_error *error);
bool tiff_next_page(struct tiff_decoder *tiff, samepix_error *error);

bool tiff_find_predictor(struct tiff_decoder *tiff, samepix_error *error);
bool tiff_undo_predictor(struct tiff_decoder *tiff, uint8_t *rows, size_t bytes, samepix_error *error);
/* Between the file's byte order and ours. */
void tiff_swap_bytes(const struct tiff_decoder *tiff, uint8_t *samples, size_t bytes);

/* Prepares for `tiff->window`, and checks that the file is not cut short. */
bool tiff_blocks_start(struct tiff_decoder *tiff, samepix_error *error);
/* Makes the band hold row `y`, which is below any row before. */
bool tiff_blocks_fetch(struct tiff_decoder *tiff, int32_t y, samepix_error *error);
/* That row's part in one block, counted from the window's first. */
const uint8_t *tiff_blocks_row(const struct tiff_blocks *blocks, int32_t y, uint32_t column, int32_t plane);
void tiff_blocks_free(struct tiff_blocks *blocks);

/* Copies one plane of `count` pixels, from the block's pixel `first` on, into interleaved pixels. */
void tiff_unpack(const struct tiff_samples *samples, const uint8_t *row, size_t first, size_t count,
                 int32_t plane, uint8_t *pixels);
/* Turns unpacked samples into the picture's, in place. */
bool tiff_finish_pixels(const struct tiff_samples *samples, const struct picture *picture, uint8_t *pixels,
                        size_t count, samepix_error *error);

bool tiff_encode(const struct image *image, const struct encode_options *options, struct buffer *output,
                 samepix_error *error);
#endif

#endif
