#include <stdio.h>
#include <stdlib.h>

#include "base/bytes.h"
#include "base/limits.h"
#include "codecs/bmp/bmp.h"
#include "codecs/expand.h"

/* Where a channel lies in a pixel of 16 to 32 bits. */
struct field {
    unsigned shift;
    uint32_t top;
    uint8_t levels[256]; /* of its highest 8 bits */
};

struct bmp_decoder {
    struct decoder decoder;
    struct source *source;
    struct bytes data;
    size_t start, bits, stride;
    enum bmp_compression compression;
    bool is_top_down, is_bgr, allow_truncated;
    struct field fields[4];
    samepix_window window;
    uint8_t *indices; /* that runs have given */
};

#define fail_header(error) fail(error, SAMEPIX_BAD_INPUT, "cannot decode BMP: its header is damaged")

void bmp_swap_colors(const uint8_t *restrict row, size_t from, size_t count, uint8_t *restrict swapped) {
    /* Each pixel but the last moves as four bytes. */
    for (; count > 1; count--, row += from, swapped += 3)
        WRITE_AS(uint32_t, swapped, __builtin_bswap32(READ_AS(uint32_t, row)) >> 8);
    for (size_t channel = 0; channel < 3; channel++)
        swapped[channel] = row[2 - channel];
}

static bool set_field(struct field *field, uint32_t mask, size_t bits) {
    const unsigned low = mask ? (unsigned)__builtin_ctz(mask) : 0, width = (unsigned)__builtin_popcount(mask);
    field->shift = low + MAX(width, 8) - 8;
    field->top = mask >> field->shift;
    for (uint32_t value = 0; mask && value <= MIN(field->top, 255); value++)
        field->levels[value] = (uint8_t)(value * 255 / field->top);
    return mask >> low == (UINT64_C(1) << width) - 1 && low + width <= bits;
}

/* As in Pillow, the fourth byte of a pixel is alpha only if a mask says so. */
static bool read_masks(struct bmp_decoder *bmp, struct bytes header, size_t header_bytes,
                       samepix_error *error) {
    enum { FIRST_WITH_ALPHA = 56 };
    static const uint32_t usual[] = {0xff0000, 0xff00, 0xff, 0xff000000},
                          short_ones[] = {0x7c00, 0x3e0, 0x1f};
    uint32_t masks[4] = {0};
    const size_t bytes =
        header_bytes >= FIRST_WITH_ALPHA || bmp->compression == BMP_MASKED_WITH_ALPHA ? 16 : 12;
    if (bmp->compression == BMP_PLAIN)
        memcpy(masks, bmp->bits == 16 ? short_ones : usual, sizeof short_ones);
    else if (header.size >= BMP_INFO_BYTES + bytes)
        memcpy(masks, header.data + BMP_INFO_BYTES, bytes);
    else
        return fail_header(error);
    if (!(masks[0] | masks[1] | masks[2] | masks[3]))
        memcpy(masks, usual, sizeof usual);
    for (int channel = 0; channel < 4; channel++)
        if (!set_field(&bmp->fields[channel], masks[channel], bmp->bits))
            return fail_header(error);
    bmp->is_bgr = !masks[3] && !memcmp(masks, usual, sizeof short_ones);
    bmp->decoder.image.picture.model = masks[3] ? MODEL_RGBA : MODEL_RGB;
    bmp->decoder.image.picture.shape.channels = masks[3] ? 4 : 3;
    bmp->start = MAX(bmp->start, BMP_FILE_HEADER_BYTES + BMP_INFO_BYTES + (bmp->compression ? bytes : 0));
    return true;
}

/* As in Pillow, a palette of black and white, or of each index as its own grey, is no palette. */
static bool read_palette(struct bmp_decoder *bmp, struct bytes header, size_t header_bytes,
                         samepix_error *error) {
    struct picture *picture = &bmp->decoder.image.picture;
    const size_t entry = header_bytes == BMP_CORE_BYTES ? 3 : 4;
    size_t count = entry == 4 ? READ_AS(uint32_t, header.data + 32) : 0;
    count = count ? count : (size_t)1 << bmp->bits;
    /* Some writers leave the palette out of the offset of the pixels. */
    if (bmp->start == BMP_FILE_HEADER_BYTES + header_bytes)
        bmp->start += count * entry;
    count = MIN(MIN(count, 256), (header.size - header_bytes) / entry);
    for (size_t index = 0; index < 256; index++) {
        if (index < count)
            bmp_swap_colors(header.data + header_bytes + index * entry, entry, 1, picture->palette[index]);
        picture->palette[index][3] = 255;
    }
    picture->palette_size = (int)count;
    picture->model = count == 2 && !memcmp(picture->palette, "\0\0\0\377\377\377\377", 7) ? MODEL_BILEVEL
                     : count > 2 && palette_is_gray_ramp(picture)                         ? MODEL_GRAY
                                                                                          : MODEL_PALETTE;
    return count || fail(error, SAMEPIX_BAD_INPUT, "the file is truncated inside its header");
}

static bool check_kind(const struct bmp_decoder *bmp, samepix_error *error) {
    const size_t bits = bmp->bits;
    const bool is_direct = bits == 16 || bits == 24 || bits == 32;
    switch (bmp->compression) {
    case BMP_PLAIN:
        return is_direct || (bits && 8 % bits == 0) ||
               fail(error, SAMEPIX_UNAVAILABLE, "BMP of %zu bits a pixel is not supported", bits);
    case BMP_RUNS_OF_8:
    case BMP_RUNS_OF_4: return bits == 4 || bits == 8 || fail_header(error);
    case BMP_MASKED:
    case BMP_MASKED_WITH_ALPHA:
        if (is_direct)
            return true;
    }
    return fail(error, SAMEPIX_UNAVAILABLE,
                "BMP with compression %u, such as JPEG, PNG or fax, is not supported", bmp->compression);
}

static bool open_bmp(struct decoder *decoder, struct source *source, const struct decode_options *options,
                     samepix_error *error) {
    enum { LONGEST_HEADER = 2048 };
    struct bmp_decoder *bmp = (struct bmp_decoder *)decoder;
    if (!source_fill(source, LONGEST_HEADER, error))
        return false;
    const struct bytes header = {source->next + BMP_FILE_HEADER_BYTES,
                                 source->available - BMP_FILE_HEADER_BYTES};
    const size_t header_bytes = READ_AS(uint16_t, header.data);
    const bool is_core = header_bytes == BMP_CORE_BYTES;
    if (!is_core && header_bytes < BMP_INFO_BYTES)
        return fail(error, SAMEPIX_UNAVAILABLE, "BMP with a header of %zu bytes is not supported",
                    header_bytes);
    if (header.size < header_bytes)
        return fail(error, SAMEPIX_BAD_INPUT, "the file is truncated inside its header");
    const int64_t width = is_core ? READ_AS(uint16_t, header.data + 4) : READ_AS(int32_t, header.data + 4),
                  height = is_core ? READ_AS(uint16_t, header.data + 6) : READ_AS(int32_t, header.data + 8);
    if (width <= 0 || !height)
        return fail_header(error);
    decoder->image.picture.shape =
        (samepix_shape){side_from_real((double)width), side_from_real((double)llabs(height)), 1, SAMEPIX_U8};
    bmp->source = source;
    bmp->allow_truncated = options->allow_truncated;
    bmp->is_top_down = height < 0;
    bmp->start = MAX(READ_AS(uint32_t, source->next + 10), BMP_FILE_HEADER_BYTES + header_bytes);
    bmp->bits = READ_AS(uint16_t, header.data + (is_core ? 10 : 14));
    bmp->compression = is_core ? BMP_PLAIN : READ_AS(uint32_t, header.data + 16);
    return check_kind(bmp, error) &&
           (bmp->bits > 8 ? read_masks : read_palette)(bmp, header, header_bytes, error);
}

/* Pixels that are jumped over stay index 0. False if the data ends before the image does. */
static bool expand_runs(struct bmp_decoder *bmp, size_t width, size_t total) {
    enum { END_OF_ROW, END_OF_IMAGE, JUMP };
    const bool has_nibbles = bmp->compression == BMP_RUNS_OF_4;
    const uint8_t *data = bmp->data.data;
    size_t done = 0;
    for (size_t at = 0, x = 0; done < total && at + 2 <= bmp->data.size;) {
        const size_t length = data[at], value = data[at + 1], rest = bmp->data.size - (at += 2);
        if (length) {
            const size_t count = MIN(length, width - MIN(x, width));
            for (size_t index = 0; index < count; index++)
                bmp->indices[done++] = (uint8_t)(!has_nibbles ? value : index % 2 ? value & 15 : value >> 4);
            x += count;
        } else if (value == END_OF_ROW) {
            done = ROUND_UP(done, width);
            x = 0;
        } else if (value == END_OF_IMAGE) {
            return true;
        } else if (value == JUMP) {
            done += rest < 2 ? 0 : data[at] + data[at + 1] * width;
            x = done % width;
            at += 2;
        } else {
            const size_t count = MIN(MIN(value, total - done), rest << has_nibbles);
            if (has_nibbles)
                unpack_bits(data + at, 0, count, 4, 1, bmp->indices + done);
            else
                memcpy(bmp->indices + done, data + at, count);
            done += count;
            x += count;
            at += ROUND_UP(has_nibbles ? DIVIDE_UP(value, 2) : value, 2);
        }
    }
    return done >= total;
}

static bool start_bmp(struct decoder *decoder, samepix_window window, samepix_error *error) {
    struct bmp_decoder *bmp = (struct bmp_decoder *)decoder;
    struct source *source = bmp->source;
    const samepix_shape shape = decoder->image.picture.shape;
    const bool has_runs = bmp->compression == BMP_RUNS_OF_8 || bmp->compression == BMP_RUNS_OF_4;
    bmp->window = window;
    bmp->stride = has_runs ? (size_t)shape.width : bmp_stride(shape.width, bmp->bits);
    const size_t total = bmp->stride * (size_t)shape.height;
    /* At worst each pixel is a jump, and each row has an end. */
    const size_t end = bmp->start + (has_runs ? 6 * total + 2 : total);
    if (!source_fill(source, end + FORMAT_MAGIC_BYTES, error))
        return false;
    const size_t start = MIN(bmp->start, source->available);
    bmp->data = (struct bytes){source->next + start, MIN(end, source->available) - start};
    if (!has_runs && source->available > end)
        decoder_note_sequel(decoder, source->next + end, source->available - end);
    /* The last row may lack its padding. */
    bool is_whole = bmp->data.size >= total - bmp->stride + DIVIDE_UP((size_t)shape.width * bmp->bits, 8);
    if (has_runs) {
        if (!(bmp->indices = calloc(total, 1)))
            return fail_memory(error);
        is_whole = expand_runs(bmp, bmp->stride, total);
        bmp->data = (struct bytes){bmp->indices, total};
        bmp->bits = 8;
    }
    return is_whole || decoder_forgive_truncation(decoder, bmp->allow_truncated, error);
}

ALWAYS_INLINE void unpack_fields(const struct field *fields, const uint8_t *restrict row, size_t size,
                                 size_t count, size_t channels, uint8_t *restrict pixels) {
    for (size_t x = 0; x < count; x++) {
        uint32_t value = 0;
        memcpy(&value, row + x * size, size);
        for (size_t channel = 0; channel < channels; channel++)
            *pixels++ = fields[channel].levels[value >> fields[channel].shift & fields[channel].top];
    }
}

static const uint8_t *read_bmp_row(struct decoder *decoder, int32_t y, uint8_t *room, samepix_error *error) {
    const struct bmp_decoder *bmp = (struct bmp_decoder *)decoder;
    const struct picture *picture = &decoder->image.picture;
    const size_t start = (size_t)(bmp->is_top_down ? y : picture->shape.height - 1 - y) * bmp->stride;
    const size_t first = (size_t)bmp->window.x, count = (size_t)bmp->window.width, size = bmp->bits / 8;
    if (start + DIVIDE_UP((size_t)picture->shape.width * bmp->bits, 8) > bmp->data.size)
        return memset(room, 0, row_bytes(picture->shape));
    const uint8_t *row = bmp->data.data + start + first * size;
    if (bmp->is_bgr)
        bmp_swap_colors(row, size, count, room);
    else if (size == 4 && picture->model == MODEL_RGBA)
        unpack_fields(bmp->fields, row, 4, count, 4, room);
    else if (size == 2 && picture->model == MODEL_RGB)
        unpack_fields(bmp->fields, row, 2, count, 3, room);
    else if (size > 1)
        unpack_fields(bmp->fields, row, size, count, (size_t)picture->shape.channels, room);
    else if (size)
        memcpy(room, row, count);
    else
        unpack_bits(row, first, count, (int)bmp->bits, 1, room);
    for (size_t x = 0, end = picture->model == MODEL_BILEVEL ? count : 0; x < end; x++)
        room[x] = room[x] ? 255 : 0;
    return room;
}

static void close_bmp(struct decoder *decoder) {
    free(((struct bmp_decoder *)decoder)->indices);
}

/* Text can start with BM too, but has no zeros where the pixels' offset and the header's length end. */
static bool is_bmp(const uint8_t *bytes, size_t size) {
    return size >= BMP_FILE_HEADER_BYTES + 2 && has_magic(bytes, size, 0, "BM") && !bytes[13] && !bytes[15];
}

static void name_pillow_arguments(const struct encode_options *options, char *text, size_t capacity) {
    snprintf(text, capacity, "\"BMP\"");
}

const struct codec bmp_codec = {
    .title = "BMP",
    .extension = "bmp",
    .is_picture = true,
    .types = TYPE_BIT(SAMEPIX_U8),
    .holds_alpha = true,
    .holds_palette = true,
    .lacks_metadata = true,
    .pillow_arguments = name_pillow_arguments,
    .probe = is_bmp,
    .decoder_bytes = sizeof(struct bmp_decoder),
    .open = open_bmp,
    .start = start_bmp,
    .read = read_bmp_row,
    .close = close_bmp,
    .encode = bmp_encode,
};
