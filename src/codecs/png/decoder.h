/* What the files that read a PNG share. */
#ifndef CODECS_PNG_DECODER_H
#define CODECS_PNG_DECODER_H

#include "codecs/png/stream.h"

struct png_decoder {
    struct decoder decoder;
    struct png_file file;
    struct png_rows rows;
    int depth;
    bool is_interlaced, adds_alpha;
    bool expands; /* the palette of an animation to RGBA */
    samepix_window window;
    struct png_stream stream;
    bool streams;
    int32_t next_row;
    struct buffer icc, stored; /* one row as the file has it, or all if it is interlaced */

    /* For libpng. */
    struct png_struct_def *png;
    struct png_info_def *info;
    size_t position;
    samepix_error *error;
    bool allow_truncated, truncated;
    int64_t rows_left; /* of all passes */
};

/* Turns `count` pixels of a stored row, from `first` on, into the picture's. */
void png_convert_row(const struct png_decoder *reader, const uint8_t *row, size_t first, size_t count,
                     uint8_t *pixels);

bool png_list_frames(struct png_decoder *reader, const struct decode_options *options, samepix_error *error);
bool png_read_frames(struct png_decoder *reader, samepix_error *error);

#endif
