/* Any JPEG through libjpeg-turbo, with the settings that Pillow uses. The calls are those of a codec. */
#ifndef CODECS_JPEG_LIBJPEG_H
#define CODECS_JPEG_LIBJPEG_H

#include "codecs/codec.h"
#include "codecs/jpeg/errors.h"
#include "codecs/jpeg/segments.h"

/* This much is read at once. If it has the image's end, rows below a crop need no decoding. */
enum { WHOLE_JPEG_BYTES = 4 << 20 };

/* It starts as zeros. */
struct libjpeg {
    struct jpeg_decompress_struct info;
    struct jpeg_errors errors;
    struct jpeg_source_mgr input;
    struct jpeg_progress_mgr progress;
    struct decoder *decoder; /* for its warning */
    struct source *source;
    bool allow_truncated, can_skip;
    size_t window_offset; /* in a decoded row */
};

bool libjpeg_open(struct libjpeg *jpeg, struct decoder *decoder, struct source *source,
                  const struct decode_options *options, struct segments *segments, samepix_error *error);
bool libjpeg_shrink(struct libjpeg *jpeg, int denominator, samepix_error *error);
bool libjpeg_start(struct libjpeg *jpeg, samepix_window window, samepix_error *error);
const uint8_t *libjpeg_read(struct libjpeg *jpeg, int32_t y, uint8_t *room, samepix_error *error);
/* Leaves the source where libjpeg stands, and gives the marker that it has just read, or 0. */
bool libjpeg_finish(struct libjpeg *jpeg, uint8_t *room, int *marker, samepix_error *error);
void libjpeg_close(struct libjpeg *jpeg);

/* The one that samepix was built with, since the library has no call for this. */
bool libjpeg_find_release(char *text, size_t capacity);

#endif
