/* Our own filters, and libdeflate. */
#include <stdlib.h>

#include "codecs/expand.h"
#include "codecs/frames.h"
#include "codecs/png/chunks.h"
#include "codecs/png/filters.h"

enum { DATA_CHUNK_BYTES = 1 << 20 };

struct png_encoder {
    const struct image *image;
    const struct encode_options *options;
    struct buffer *output;
    samepix_error *error;
    struct buffer filtered, stream;
    uint8_t *two_rows;
    uint32_t sequence; /* of an animation's chunks */
};

static bool append_chunk(const struct png_encoder *encoder, const char *type, const void *data, size_t size) {
    return png_append_chunk(type, (struct bytes){data, size}, (struct bytes){0}, encoder->output,
                            encoder->error);
}

static bool write_header(const struct png_encoder *encoder) {
    enum { PALETTE_TYPE = 3 };
    static const uint8_t color_types[] = {0, 4, 2, 6};
    const struct picture *picture = &encoder->image->picture;
    uint8_t header[13] = {
        [8] = picture->model == MODEL_BILEVEL ? 1 : (uint8_t)(8 * type_size(picture->shape.type)),
        picture->model == MODEL_PALETTE ? PALETTE_TYPE : color_types[picture->shape.channels - 1]};
    WRITE_AS(uint32_t, header, __builtin_bswap32((uint32_t)picture->shape.width));
    WRITE_AS(uint32_t, header + 4, __builtin_bswap32((uint32_t)picture->shape.height));
    return buffer_append(encoder->output, PNG_SIGNATURE, PNG_SIGNATURE_BYTES, encoder->error) &&
           append_chunk(encoder, "IHDR", header, sizeof header);
}

static bool write_palette(const struct png_encoder *encoder) {
    const struct picture *picture = &encoder->image->picture;
    uint8_t colors[256][3], alphas[256];
    const size_t size = (size_t)palette_entries_needed(encoder->image);
    size_t alpha_count = 0;
    for (size_t index = 0; index < size; index++) {
        memcpy(colors[index], picture->palette[index], 3);
        alphas[index] = picture->palette[index][3];
        alpha_count = alphas[index] < 255 ? index + 1 : alpha_count;
    }
    return append_chunk(encoder, "PLTE", colors, 3 * size) &&
           (!alpha_count || append_chunk(encoder, "tRNS", alphas, alpha_count));
}

static bool write_key(const struct png_encoder *encoder) {
    const struct picture *picture = &encoder->image->picture;
    uint16_t key[3];
    for (int channel = 0; channel < 3; channel++)
        key[channel] =
            __builtin_bswap16(picture->model == MODEL_BILEVEL ? !!picture->key[0] : picture->key[channel]);
    return !picture->has_key || model_has_alpha(picture->model) ||
           append_chunk(encoder, "tRNS", key, 2 * (size_t)picture->shape.channels);
}

/* To the file's form: bits packed, or 16-bit samples with the high byte first. */
static void serialise_row(const struct picture *picture, const uint8_t *pixels, uint8_t *row, size_t size) {
    if (picture->model == MODEL_BILEVEL) {
        pack_bilevel_row(pixels, picture->shape.width, row);
    } else if (picture->shape.type == SAMEPIX_U16) {
        swap_16_bits(pixels, size / 2, row);
    } else {
        memcpy(row, pixels, size);
    }
}

static bool filter_rows(struct png_encoder *encoder, const uint8_t *frame) {
    const struct picture *picture = &encoder->image->picture;
    const size_t size = picture->model == MODEL_BILEVEL ? DIVIDE_UP((size_t)picture->shape.width, 8)
                                                        : row_bytes(picture->shape);
    const size_t spacing = size + 2 * PNG_FILTER_SLACK;
    free(encoder->two_rows);
    encoder->filtered.size = 0;
    encoder->two_rows = calloc(2, spacing);
    if (!encoder->two_rows ||
        !buffer_reserve(&encoder->filtered, (size + 1) * (size_t)picture->shape.height + PNG_FILTER_SLACK,
                        encoder->error))
        return fail_memory(encoder->error);
    for (size_t y = 0; y < (size_t)picture->shape.height; y++, encoder->filtered.size += size + 1) {
        const uint8_t *pixels = frame + y * row_bytes(picture->shape);
        uint8_t *filtered = encoder->filtered.data + encoder->filtered.size,
                *rows = encoder->two_rows + PNG_FILTER_SLACK;
        if (picture->model == MODEL_PALETTE || picture->model == MODEL_BILEVEL) {
            *filtered = FILTER_NONE;
            serialise_row(picture, pixels, filtered + 1, size);
        } else {
            serialise_row(picture, pixels, rows + y % 2 * spacing, size);
            png_filter_row(rows + y % 2 * spacing, rows + (y + 1) % 2 * spacing, filtered, size,
                           pixel_bytes(picture->shape));
        }
    }
    return true;
}

/* Each frame is whole, and replaces the one before. */
static bool write_frame_control(struct png_encoder *encoder, int64_t frame) {
    const struct picture *picture = &encoder->image->picture;
    const uint32_t milliseconds = frame_milliseconds(picture, frame),
                   unit = milliseconds > UINT16_MAX ? 1000 : 1;
    const uint32_t header[] = {__builtin_bswap32((uint32_t)encoder->image->count),
                               __builtin_bswap32(picture->timing.plays)};
    uint32_t words[7] = {encoder->sequence++,
                         (uint32_t)picture->shape.width,
                         (uint32_t)picture->shape.height,
                         0,
                         0,
                         MIN(milliseconds / unit, UINT16_MAX) << 16 | 1000 / unit};
    for (size_t index = 0; index < COUNT_OF(words); index++)
        words[index] = __builtin_bswap32(words[index]);
    return (frame || append_chunk(encoder, "acTL", header, sizeof header)) &&
           append_chunk(encoder, "fcTL", words, sizeof words - 2);
}

static bool write_frame(struct png_encoder *encoder, int64_t frame) {
    const struct buffer *stream = &encoder->stream;
    bool done = (encoder->image->count == 1 || write_frame_control(encoder, frame)) &&
                filter_rows(encoder, image_frame(encoder->image, frame).pixels) &&
                png_deflate(bytes_of_buffer(&encoder->filtered), encoder->options->png_level,
                            &encoder->stream, encoder->error);
    for (size_t at = 0; done && at < stream->size; at += DATA_CHUNK_BYTES) {
        const uint32_t number = frame ? __builtin_bswap32(encoder->sequence++) : 0;
        done = png_append_chunk(frame ? "fdAT" : "IDAT",
                                (struct bytes){(const uint8_t *)&number, frame ? sizeof number : 0},
                                (struct bytes){stream->data + at, MIN(stream->size - at, DATA_CHUNK_BYTES)},
                                encoder->output, encoder->error);
    }
    return done;
}

static bool write_pixels(struct png_encoder *encoder) {
    for (int64_t frame = 0; frame < encoder->image->count; frame++)
        if (!write_frame(encoder, frame))
            return false;
    return true;
}

bool png_encode(const struct image *image, const struct encode_options *options, struct buffer *output,
                samepix_error *error) {
    const struct picture *picture = &image->picture;
    const bool is_late = picture->orientation_place == PLACE_LATE_EXIF;
    struct png_encoder encoder = {image, options, output, error};
    const bool done = write_header(&encoder) && png_append_color(picture, output, error) &&
                      (picture->model == MODEL_PALETTE ? write_palette : write_key)(&encoder) &&
                      (is_late || png_append_orientation(picture, output, error)) && write_pixels(&encoder) &&
                      (!is_late || png_append_orientation(picture, output, error)) &&
                      append_chunk(&encoder, "IEND", NULL, 0);
    buffer_free(&encoder.filtered);
    buffer_free(&encoder.stream);
    free(encoder.two_rows);
    return done;
}
