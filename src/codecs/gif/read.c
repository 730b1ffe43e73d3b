/* As Pillow reads it: one frame keeps its indices, and an animation is drawn in RGB, with alpha if its first
 * frame has a transparent colour. */
#include "codecs/expand.h"
#include "codecs/gif/gif.h"
#include "codecs/gif/lzw.h"

#ifdef HAVE_GIF
static const struct gif_frame *frames_of(const struct gif_decoder *gif) {
    return (const struct gif_frame *)gif->frames.data;
}

/* A frame that names no disposal has that of the one before. */
static void read_control(const uint8_t *body, struct gif_frame *frame) {
    const int disposal = body[0] >> 2 & 7;
    frame->disposal = !disposal ? frame->disposal : (enum disposal)(MIN(disposal, 3) - 1);
    frame->milliseconds = 10U * READ_AS(uint16_t, body + 1);
    frame->transparent = body[0] & 1 ? body[3] : frame->transparent;
}

static bool list_frames(struct gif_decoder *gif, struct gif_walk *walk, samepix_error *error) {
    struct timing *timing = &gif->decoder.image.picture.timing;
    struct gif_frame frame = {.transparent = -1};
    timing->plays = 1;
    for (struct gif_block block; gif_walk_next(walk, &block);) {
        const uint8_t *data = block.bytes.data;
        if (block.kind == GIF_CONTROL)
            read_control(data + 3, &frame);
        /* The file counts the repeats, where 0 is for ever. */
        if (block.kind == GIF_LOOP && timing->plays == 1)
            timing->plays = READ_AS(uint16_t, data + 16) + (READ_AS(uint16_t, data + 16) ? 1U : 0U);
        if (block.kind != GIF_IMAGE)
            continue;
        frame.bytes = block.bytes;
        frame.codes = (struct bytes){data + GIF_DESCRIPTOR_BYTES + block.palette.size,
                                     block.bytes.size - GIF_DESCRIPTOR_BYTES - block.palette.size};
        frame.palette = block.palette.size ? block.palette : walk->palette;
        frame.place = (samepix_window){READ_AS(uint16_t, data + 1), READ_AS(uint16_t, data + 3),
                                       READ_AS(uint16_t, data + 5), READ_AS(uint16_t, data + 7)};
        if (!buffer_append(&gif->frames, &frame, sizeof frame, error))
            return false;
        frame = (struct gif_frame){.transparent = -1, .disposal = frame.disposal};
    }
    return gif->frames.size ||
           fail(error, SAMEPIX_BAD_INPUT,
                walk->has_ended ? "the GIF holds no image" : "the file is truncated inside its header");
}

/* With no palette, or one that has each index as its own grey, a frame is grey. */
static void read_palette(const struct gif_frame *frame, struct picture *picture) {
    picture->palette_size = (int)(frame->palette.size / 3);
    memset(picture->palette, 0, sizeof picture->palette);
    for (size_t index = 0; index < frame->palette.size / 3; index++)
        memcpy(picture->palette[index], frame->palette.data + 3 * index, 3);
    picture->model = palette_is_gray_ramp(picture) ? MODEL_GRAY : MODEL_PALETTE;
    for (int index = 0; index < 256; index++) {
        if (picture->model == MODEL_GRAY)
            memset(picture->palette[index], index, 3);
        picture->palette[index][3] = index == frame->transparent ? 0 : 255;
    }
    picture->palette_size = MAX(picture->palette_size, frame->transparent + 1);
}

bool gif_open(struct decoder *decoder, struct source *source, const struct decode_options *options,
              samepix_error *error) {
    struct gif_decoder *gif = (struct gif_decoder *)decoder;
    struct picture *picture = &decoder->image.picture;
    struct gif_walk walk;
    if (!giflib_load(error) || !source_fill_within_limit(source, "GIF", error))
        return false;
    gif->file = (struct bytes){source->next, source->available};
    gif->allow_truncated = options->allow_truncated;
    if (!gif_walk_start(&walk, gif->file))
        return fail(error, SAMEPIX_BAD_INPUT, "the file is truncated inside its header");
    if (!list_frames(gif, &walk, error) ||
        !decoder_offer_frames(decoder, options, (int64_t)(gif->frames.size / sizeof(struct gif_frame)),
                              error))
        return false;
    decoder_note_sequel(decoder, gif->file.data + walk.at, walk.has_ended ? gif->file.size - walk.at : 0);
    const struct gif_frame *frames = frames_of(gif);
    const bool is_animated = decoder->image.count > 1, is_clear = frames->transparent >= 0;
    samepix_shape shape = {READ_AS(uint16_t, gif->file.data + 6), READ_AS(uint16_t, gif->file.data + 8), 1,
                           SAMEPIX_U8};
    for (int64_t index = 0; index < decoder->image.count; index++) {
        shape.width = MAX(shape.width, frames[index].place.x + frames[index].place.width);
        shape.height = MAX(shape.height, frames[index].place.y + frames[index].place.height);
        if (is_animated)
            decoder_durations(decoder)[index] = frames[index].milliseconds;
    }
    read_palette(frames, picture);
    if (is_animated) {
        picture->model = model_for_channels(shape.channels = is_clear ? 4 : 3);
    } else if (picture->model == MODEL_GRAY && is_clear) {
        picture->key[0] = (uint16_t)frames->transparent;
        gif->adds_alpha = options->key_to_alpha;
        picture->has_key = !gif->adds_alpha;
        picture->model = model_for_channels(shape.channels += gif->adds_alpha);
    }
    picture->shape = shape;
    return true;
}

static int read_bytes(GifFileType *handle, GifByteType *target, int wanted) {
    struct bytes *unread = handle->UserData;
    const size_t count = MIN((size_t)wanted, unread->size);
    memcpy(target, unread->data, count);
    *unread = (struct bytes){unread->data + count, unread->size - count};
    return (int)count;
}

/* Leaves `decoded` empty if the frame is odd. */
static bool decode_quickly(struct gif_decoder *gif, const struct gif_frame *frame, samepix_error *error) {
    const size_t count = (size_t)frame->place.width * (size_t)frame->place.height;
    const uint8_t *at = frame->codes.data, *end = at + frame->codes.size;
    if (!buffer_reserve(&gif->joined, frame->codes.size + LZW_SLACK, error) ||
        !buffer_reserve(&gif->decoded, count + LZW_SLACK, error))
        return false;
    const unsigned bits = *at++;
    for (gif->joined.size = 0; at < end && *at < end - at; at += 1 + *at) {
        memcpy(gif->joined.data + gif->joined.size, at + 1, *at);
        gif->joined.size += *at;
    }
    gif->decoded.size = lzw_decode(bytes_of_buffer(&gif->joined), bits, gif->decoded.data, count) ? count : 0;
    return true;
}

/* Leaves `indices` as they are where the data falls short. */
static bool decode_frame(struct gif_decoder *gif, const struct gif_frame *frame, uint8_t *indices,
                         size_t stride, samepix_error *error) {
    static const struct { int32_t first, step; } passes[] = {{0, 1}, {0, 8}, {4, 8}, {2, 4}, {1, 2}};
    GifFileType *handle = gif->handle;
    const size_t width = (size_t)frame->place.width;
    if (!width || !frame->place.height)
        return true;
    if (!decode_quickly(gif, frame, error))
        return false;
    gif->unread = (struct bytes){frame->bytes.data + 1, frame->bytes.size - 1};
    bool done = gif->decoded.size || giflib.DGifGetImageHeader(handle);
    const bool is_interlaced = frame->bytes.data[GIF_DESCRIPTOR_BYTES - 1] & 0x40;
    for (size_t pass = is_interlaced, at = 0; pass < (is_interlaced ? COUNT_OF(passes) : 1); pass++)
        for (int32_t y = passes[pass].first; done && y < frame->place.height;
             y += passes[pass].step, at += width)
            if (gif->decoded.size)
                memcpy(indices + (size_t)y * stride, gif->decoded.data + at, width);
            else
                done = giflib.DGifGetLine(handle, indices + (size_t)y * stride, (int)width);
    if (done)
        return true;
    if (handle->Error == D_GIF_ERR_NOT_ENOUGH_MEM)
        return fail_memory(error);
    return handle->Error == D_GIF_ERR_EOF_TOO_SOON || !gif->unread.size
               ? decoder_forgive_truncation(&gif->decoder, gif->allow_truncated, error)
               : fail(error, SAMEPIX_BAD_INPUT, "cannot decode GIF: the compressed data is damaged");
}

static bool read_still(struct gif_decoder *gif, uint8_t *pixels, samepix_error *error) {
    const struct picture *picture = &gif->decoder.image.picture;
    const struct gif_frame *frame = frames_of(gif);
    const size_t width = (size_t)picture->shape.width, count = width * (size_t)picture->shape.height;
    if (frame->transparent > 0)
        memset(pixels, frame->transparent, count);
    if (!decode_frame(gif, frame, pixels + (size_t)frame->place.y * width + frame->place.x, width, error))
        return false;
    if (gif->adds_alpha)
        key_to_alpha(picture->key, picture->shape, count, pixels);
    return true;
}

ALWAYS_INLINE void draw(const struct canvas *canvas, const uint8_t *indices, const struct picture *colors,
                        size_t size) {
    for (int32_t y = 0; y < canvas->place.height; y++) {
        uint8_t *row = canvas_row(canvas, canvas->place, y);
        for (size_t x = 0, width = (size_t)canvas->place.width; x < width; x++, indices++)
            if (colors->palette[*indices][3])
                memcpy(row + x * size, colors->palette[*indices], size);
    }
}

static bool draw_frame(struct gif_decoder *gif, const struct gif_frame *frame, samepix_error *error) {
    enum { BACKGROUND_OFFSET = 11 };
    struct canvas *canvas = &gif->canvas;
    const bool is_first = frame == frames_of(gif), is_clear = frame->transparent >= 0;
    const size_t count = (size_t)frame->place.width * (size_t)frame->place.height;
    const size_t background = gif->file.data[10] & 0x80 ? gif->file.data[BACKGROUND_OFFSET] : 0;
    struct picture colors;
    read_palette(frame, &colors);
    if (is_first) {
        memcpy(canvas->clear, colors.palette[MAX(frame->transparent, 0)], 4);
        canvas_clear(canvas, (samepix_window){0, 0, canvas->shape.width, canvas->shape.height});
    } else {
        canvas_advance(canvas);
    }
    memcpy(canvas->clear,
           colors.palette[is_clear                               ? (size_t)frame->transparent
                          : 3 * background < frame->palette.size ? background
                                                                 : 0],
           4);
    canvas->place = frame->place;
    canvas->disposal =
        is_first && !is_clear && frame->disposal == RESTORE_FRAME ? KEEP_FRAME : frame->disposal;
    if (!canvas_begin(canvas, error) || !buffer_reserve(&gif->indices, count, error) ||
        !decode_frame(gif, frame, memset(gif->indices.data, MAX(frame->transparent, 0), count),
                      (size_t)frame->place.width, error))
        return false;
    if (canvas->shape.channels == 4)
        draw(canvas, gif->indices.data, &colors, 4);
    else
        draw(canvas, gif->indices.data, &colors, 3);
    return true;
}

bool gif_start(struct decoder *decoder, samepix_window window, samepix_error *error) {
    struct gif_decoder *gif = (struct gif_decoder *)decoder;
    int cause;
    gif->unread = gif->file;
    if (!(gif->handle = giflib.DGifOpen(&gif->unread, read_bytes, &cause)))
        return fail_memory(error);
    gif->canvas = (struct canvas){decoder->image.picture.shape, decoder_allocate(decoder, error)};
    if (!gif->canvas.pixels)
        return false;
    if (decoder->image.count == 1)
        return read_still(gif, gif->canvas.pixels, error);
    for (int64_t index = 0; index < decoder->image.count; index++)
        if (!draw_frame(gif, &frames_of(gif)[index], error))
            return false;
    return true;
}

void gif_close(struct decoder *decoder) {
    struct gif_decoder *gif = (struct gif_decoder *)decoder;
    if (gif->handle)
        giflib.DGifCloseFile(gif->handle, NULL);
    buffer_free(&gif->frames);
    buffer_free(&gif->indices);
    buffer_free(&gif->joined);
    buffer_free(&gif->decoded);
    buffer_free(&gif->canvas.covered);
}
#endif
