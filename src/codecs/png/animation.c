/* APNG. A first image that is no part of the animation is only what a still shows. */
#include <png.h>
#include <stdlib.h>

#include "codecs/expand.h"
#include "codecs/frames.h"
#include "codecs/png/decoder.h"

enum { CONTROL_BYTES = 26, DELAY_OFFSET = 20, DISPOSAL_OFFSET = 24, BLEND_OFFSET = 25 };

#define fail_animation(error)                                                                                \
    fail(error, SAMEPIX_BAD_INPUT, "cannot decode PNG: its animation is damaged or truncated")

static bool next_control(struct png_file file, struct chunk *chunk) {
    while (next_chunk(file, chunk))
        if (chunk_is(chunk, "fcTL") && chunk->size == CONTROL_BYTES)
            return true;
    return false;
}

bool png_list_frames(struct png_decoder *reader, const struct decode_options *options, samepix_error *error) {
    struct decoder *decoder = &reader->decoder;
    struct picture *picture = &decoder->image.picture;
    const struct chunk header = find_chunk(reader->file, "acTL");
    int64_t count = 0;
    for (struct chunk chunk = {0}; header.size == 8 && next_control(reader->file, &chunk);)
        count++;
    if (count == 1 && find_chunk(reader->file, "fdAT").data)
        decoder_leave_out(decoder, FURTHER_FRAMES);
    if (count && count < png_get_uint_32(header.data) && options->must_be_whole && !options->allow_truncated)
        return fail_animation(error);
    if (!decoder_offer_frames(decoder, options, count, error))
        return false;
    if (decoder->image.count == 1)
        return true;
    uint32_t *milliseconds = decoder_durations(decoder);
    for (struct chunk chunk = {0}; next_control(reader->file, &chunk);) {
        const uint32_t parts = png_get_uint_16(chunk.data + DELAY_OFFSET),
                       second = png_get_uint_16(chunk.data + DELAY_OFFSET + 2);
        *milliseconds++ = second ? (1000 * parts + second / 2) / second : 10 * parts;
    }
    picture->timing.plays = png_get_uint_32(header.data + 4);
    /* Frames can be blended only where transparency is a channel. */
    reader->expands = picture->model == MODEL_PALETTE && picture_has_transparency(picture);
    return true;
}

static void blend_over(const uint8_t *pixel, samepix_shape shape, uint8_t *behind) {
    const size_t size = type_size(shape.type), alpha_at = pixel_bytes(shape) - size;
    const double top = size == 1 ? 255 : 65535, front = load_sample(shape.type, pixel + alpha_at),
                 back = load_sample(shape.type, behind + alpha_at) * (1 - front / top);
    for (size_t at = 0; front > 0 && at <= alpha_at; at += size)
        store_sample(shape.type, behind + at,
                     at == alpha_at ? front + back
                                    : (load_sample(shape.type, pixel + at) * front +
                                       load_sample(shape.type, behind + at) * back) /
                                          (front + back),
                     ROUND_HALF_EVEN);
}

static void draw_row(const struct png_decoder *reader, const uint8_t *stored, size_t count, bool blends,
                     uint8_t *room, uint8_t *row) {
    const struct picture *picture = &reader->decoder.image.picture;
    const size_t pixel = pixel_bytes(picture->shape);
    png_convert_row(reader, stored, 0, count, room);
    for (size_t x = reader->expands ? count : 0; x--;)
        memcpy(room + 4 * x, picture->palette[room[x]], 4);
    if (!blends || !model_has_alpha(picture->model))
        memcpy(row, room, count * pixel);
    else
        for (size_t at = 0; at < count * pixel; at += pixel)
            blend_over(room + at, picture->shape, row + at);
}

static bool draw_frame(struct png_decoder *reader, struct chunk control, struct canvas *canvas,
                       samepix_error *error) {
    const uint64_t width = png_get_uint_32(control.data + 4), height = png_get_uint_32(control.data + 8),
                   x = png_get_uint_32(control.data + 12), y = png_get_uint_32(control.data + 16);
    if (!width || !height || x + width > (uint64_t)canvas->shape.width ||
        y + height > (uint64_t)canvas->shape.height || control.data[DISPOSAL_OFFSET] > RESTORE_FRAME ||
        !chunk_is_intact(&control))
        return fail_animation(error);
    canvas->place = (samepix_window){(int32_t)x, (int32_t)y, (int32_t)width, (int32_t)height};
    canvas->disposal = control.data[DISPOSAL_OFFSET];
    const struct png_rows rows = {(int32_t)width, (int32_t)height, reader->rows.pixel_bits};
    const size_t stride = png_row_bytes(rows);
    if (!canvas_begin(canvas, error) ||
        !buffer_reserve(&reader->stored, stride * height + row_bytes(canvas->shape), error))
        return false;
    struct chunk data = control;
    bool has_data;
    while ((has_data = next_chunk(reader->file, &data) && !chunk_is(&data, "fcTL")) &&
           !chunk_is(&data, "IDAT") && !chunk_is(&data, "fdAT"))
        continue;
    if (!has_data || !png_stream_open(&reader->stream, reader->file, data) ||
        !png_stream_whole(&reader->stream, rows, reader->is_interlaced,
                          memset(reader->stored.data, 0, stride * height)))
        return reader->stream.lacks_memory ? fail_memory(error) : fail_animation(error);
    for (size_t row = 0; row < height; row++)
        draw_row(reader, reader->stored.data + row * stride, width, control.data[BLEND_OFFSET],
                 reader->stored.data + stride * height, canvas_row(canvas, canvas->place, (int32_t)row));
    return true;
}

bool png_read_frames(struct png_decoder *reader, samepix_error *error) {
    struct canvas canvas = {reader->decoder.image.picture.shape, decoder_allocate(&reader->decoder, error)};
    bool done = canvas.pixels;
    for (struct chunk control = {0}; done && next_control(reader->file, &control);) {
        if (canvas.place.width)
            canvas_advance(&canvas);
        done = draw_frame(reader, control, &canvas, error);
    }
    buffer_free(&canvas.covered);
    return done;
}
