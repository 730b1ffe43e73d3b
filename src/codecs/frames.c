#include "codecs/frames.h"

#include <stdlib.h>

#include "base/os.h"

bool decoder_offer_frames(struct decoder *decoder, const struct decode_options *options, int64_t count,
                          samepix_error *error) {
    if (count > 1 && !decoder_keeps_frames(decoder, options))
        decoder_leave_out(decoder, FURTHER_FRAMES);
    if (count <= 1 || decoder->surplus == FURTHER_FRAMES)
        return true;
    if (!buffer_reserve(&decoder->durations, (size_t)count * sizeof(uint32_t), error))
        return false;
    decoder->image.count = decoder->image.picture.timing.count = count;
    decoder->image.rank = 4;
    decoder->image.picture.timing.milliseconds = decoder_durations(decoder);
    return true;
}

uint8_t *decoder_allocate(struct decoder *decoder, samepix_error *error) {
    const size_t bytes = image_total_bytes(&decoder->image);
    decoder->image.pixels = decoder->held = calloc(bytes, 1);
    if (decoder->held)
        os_prefer_huge_pages(decoder->held, bytes);
    else
        (void)fail_memory(error);
    return decoder->held;
}

bool canvas_begin(struct canvas *canvas, samepix_error *error) {
    const size_t bytes = (size_t)canvas->place.width * pixel_bytes(canvas->shape);
    canvas->covered.size = 0;
    for (int32_t y = 0; canvas->disposal == RESTORE_FRAME && y < canvas->place.height; y++)
        if (!buffer_append(&canvas->covered, canvas_row(canvas, canvas->place, y), bytes, error))
            return false;
    return true;
}

void canvas_clear(const struct canvas *canvas, samepix_window place) {
    const size_t pixel = pixel_bytes(canvas->shape), bytes = (size_t)place.width * pixel;
    for (size_t at = 0; place.height && at < bytes; at += pixel)
        memcpy(canvas_row(canvas, place, 0) + at, canvas->clear, pixel);
    for (int32_t y = 1; y < place.height; y++)
        memcpy(canvas_row(canvas, place, y), canvas_row(canvas, place, 0), bytes);
}

void canvas_advance(struct canvas *canvas) {
    const size_t bytes = (size_t)canvas->place.width * pixel_bytes(canvas->shape);
    canvas->pixels =
        memcpy(canvas->pixels + image_bytes(canvas->shape), canvas->pixels, image_bytes(canvas->shape));
    if (canvas->disposal == CLEAR_FRAME)
        canvas_clear(canvas, canvas->place);
    for (int32_t y = 0; canvas->covered.size && y < canvas->place.height; y++)
        memcpy(canvas_row(canvas, canvas->place, y), canvas->covered.data + (size_t)y * bytes, bytes);
}

struct image image_frame(const struct image *image, int64_t frame) {
    return (struct image){image->picture, 1, 3, false,
                          image->pixels + (size_t)frame * image_bytes(image->picture.shape)};
}

uint32_t frame_milliseconds(const struct picture *picture, int64_t frame) {
    enum { UNTIMED_MILLISECONDS = 100 };
    return frame < picture->timing.count ? picture->timing.milliseconds[frame] : UNTIMED_MILLISECONDS;
}
