/* GIF. giflib compresses, and reads any frame that our own decoder declines. */
#ifndef CODECS_GIF_GIF_H
#define CODECS_GIF_GIF_H

#include "codecs/frames.h"
#include "codecs/gif/blocks.h"
#include "codecs/optional.h"

#ifdef HAVE_GIF
#include <gif_lib.h>

/* clang-format off */
#define EACH_GIF_CALL(CALL) \
    CALL(DGifOpen) CALL(DGifGetImageHeader) CALL(DGifGetLine) CALL(DGifCloseFile) CALL(EGifOpen) \
    CALL(EGifSetGifVersion) CALL(EGifPutScreenDesc) CALL(EGifPutImageDesc) CALL(EGifPutLine) CALL(EGifCloseFile)
/* clang-format on */

extern struct giflib { EACH_GIF_CALL(POINTER_TO) } giflib;
bool giflib_load(samepix_error *error);

struct gif_frame {
    struct bytes bytes, palette, codes;
    samepix_window place;
    int transparent; /* an index, or -1 */
    enum disposal disposal;
    uint32_t milliseconds;
};

struct gif_decoder {
    struct decoder decoder;
    struct bytes file, unread;
    GifFileType *handle;
    struct buffer frames, indices, joined, decoded;
    struct canvas canvas;
    bool allow_truncated, adds_alpha;
};

bool gif_open(struct decoder *decoder, struct source *source, const struct decode_options *options,
              samepix_error *error);
bool gif_start(struct decoder *decoder, samepix_window window, samepix_error *error);
void gif_close(struct decoder *decoder);
bool gif_encode(const struct image *image, const struct encode_options *options, struct buffer *output,
                samepix_error *error);
#endif

#endif
