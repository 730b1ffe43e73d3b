/* For codecs that hold a whole image, or every frame of an animation. */
#ifndef CODECS_FRAMES_H
#define CODECS_FRAMES_H

#include "codecs/codec.h"

/* For a file of `count` frames. If the output holds them, the image becomes a batch, and the codec must then
 * fill in decoder_durations() and the picture's `plays`. Else it stays the first frame. */
bool decoder_offer_frames(struct decoder *decoder, const struct decode_options *options, int64_t count,
                          samepix_error *error);

static inline uint32_t *decoder_durations(struct decoder *decoder) {
    return (uint32_t *)decoder->durations.data;
}

/* Sets `image.pixels` to zeros that last as long as the decoder, and returns them, or NULL. */
uint8_t *decoder_allocate(struct decoder *decoder, samepix_error *error);

enum disposal { KEEP_FRAME, CLEAR_FRAME, RESTORE_FRAME };

/* The canvas of each frame starts as the one before, with that frame's `place` disposed of. */
struct canvas {
    samepix_shape shape;
    uint8_t *pixels;
    enum disposal disposal;
    samepix_window place;
    uint8_t clear[8]; /* the pixel that CLEAR_FRAME leaves */
    struct buffer covered;
};

/* Call before drawing a frame, once `disposal` and `place` are set. */
bool canvas_begin(struct canvas *canvas, samepix_error *error);
/* Moves `pixels` on to the next frame. */
void canvas_advance(struct canvas *canvas);
void canvas_clear(const struct canvas *canvas, samepix_window place);

static inline uint8_t *canvas_row(const struct canvas *canvas, samepix_window place, int32_t y) {
    return canvas->pixels + (size_t)(place.y + y) * row_bytes(canvas->shape) +
           (size_t)place.x * pixel_bytes(canvas->shape);
}

/* For encoders. */
struct image image_frame(const struct image *image, int64_t frame);
uint32_t frame_milliseconds(const struct picture *picture, int64_t frame);

#endif
