/* Values are scaled from the file's maximum to 255 or 65535, as in Pillow. */
#include <stdio.h>
#include <stdlib.h>

#include "base/limits.h"
#include "codecs/expand.h"
#include "codecs/frames.h"
#include "codecs/netpbm/netpbm.h"

enum { LONGEST_HEADER = 1 << 16, MOST_DIGITS = 10 };

struct netpbm_decoder {
    struct decoder decoder;
    struct source *source;
    bool is_text, is_big_endian, allow_truncated;
    uint32_t maximum;
    uint16_t *levels; /* for each value that a sample can have; NULL if they stay as they are */
    size_t stride;    /* of a binary file */
    samepix_window window;
};

struct cursor {
    const uint8_t *next, *end;
};

static bool is_space(uint8_t letter) {
    return letter == ' ' || (letter >= '\t' && letter <= '\r');
}

static bool is_digit(uint8_t letter) {
    return letter >= '0' && letter <= '9';
}

static void skip_comment(struct cursor *text) {
    while (text->next < text->end && *text->next != '\n' && *text->next != '\r')
        text->next++;
}

/* False at the end. */
static bool skip_blanks(struct cursor *text) {
    while (text->next < text->end && (is_space(*text->next) || *text->next == '#'))
        if (*text->next++ == '#')
            skip_comment(text);
    return text->next < text->end;
}

static bool take_number(struct cursor *text, int most_digits, uint64_t *number) {
    if (!skip_blanks(text) || !is_digit(*text->next))
        return false;
    for (*number = 0; most_digits && text->next < text->end && is_digit(*text->next); most_digits--)
        *number = *number * 10 + *text->next++ - '0';
    return true;
}

static bool take_field(struct cursor *text, uint64_t *number) {
    return take_number(text, MOST_DIGITS, number) && text->next < text->end &&
           (is_space(*text->next) || *text->next == '#');
}

/* A PFM's scale tells the order of its bytes, and nothing else that any reader heeds. */
static bool take_scale(struct cursor *text, bool *is_big_endian) {
    if (!skip_blanks(text))
        return false;
    *is_big_endian = *text->next != '-';
    while (text->next < text->end && *text->next && strchr("+-.0123456789eE", *text->next))
        text->next++;
    return text->next < text->end && is_space(*text->next);
}

static bool make_levels(struct netpbm_decoder *netpbm, samepix_error *error) {
    const uint32_t top = netpbm->decoder.image.picture.shape.type == SAMEPIX_U16 ? 65535 : 255,
                   count = netpbm->maximum > 255 ? 65536 : 256;
    if (netpbm->maximum == top)
        return true;
    if (!(netpbm->levels = malloc(count * sizeof *netpbm->levels)))
        return fail_memory(error);
    for (uint32_t value = 0; value < count; value++)
        netpbm->levels[value] =
            (uint16_t)(value < netpbm->maximum ? rint((double)value / netpbm->maximum * top) : top);
    return true;
}

static bool open_netpbm(struct decoder *decoder, struct source *source, const struct decode_options *options,
                        samepix_error *error) {
    struct netpbm_decoder *netpbm = (struct netpbm_decoder *)decoder;
    struct picture *picture = &decoder->image.picture;
    if (!source_fill(source, LONGEST_HEADER, error))
        return false;
    struct cursor text = {source->next + 2, source->next + MIN(source->available, LONGEST_HEADER)};
    const int kind = source->next[1];
    const bool has_bits = kind == '1' || kind == '4', is_real = kind == 'f' || kind == 'F',
               has_color = kind == '3' || kind == '6' || kind == 'F';
    uint64_t width, height, maximum = 255;
    if (!take_field(&text, &width) || !take_field(&text, &height) ||
        (is_real ? !take_scale(&text, &netpbm->is_big_endian) : !has_bits && !take_field(&text, &maximum)) ||
        !maximum || maximum > 65535)
        return fail(error, SAMEPIX_BAD_INPUT,
                    text.next == source->next + source->available
                        ? "the file is truncated inside its header"
                        : "cannot decode Netpbm: its header is damaged");
    if (*text.next == '#')
        skip_comment(&text);
    source_skip(source, (size_t)(text.next - source->next) + (text.next < text.end));
    /* Pillow has no 16-bit colour, and rounds it to 8 bits. */
    const bool is_deep = maximum > 255 && !(has_color && options->to_8_bits);
    picture->shape =
        (samepix_shape){side_from_real((double)width), side_from_real((double)height), has_color ? 3 : 1,
                        is_real   ? SAMEPIX_F32
                        : is_deep ? SAMEPIX_U16
                                  : SAMEPIX_U8};
    picture->model = has_bits ? MODEL_BILEVEL : model_for_channels(picture->shape.channels);
    netpbm->source = source;
    netpbm->is_text = kind <= '3';
    netpbm->allow_truncated = options->allow_truncated;
    netpbm->maximum = (uint32_t)maximum;
    netpbm->stride = has_bits ? DIVIDE_UP(width, 8)
                              : row_samples(picture->shape) * (is_real         ? 4
                                                               : maximum > 255 ? 2
                                                                               : 1);
    return make_levels(netpbm, error);
}

static void store_level(const struct netpbm_decoder *netpbm, uint8_t *samples, size_t index, uint32_t value) {
    value = netpbm->levels ? netpbm->levels[value] : value;
    if (netpbm->decoder.image.picture.shape.type == SAMEPIX_U16)
        WRITE_AS(uint16_t, samples + 2 * index, value);
    else
        samples[index] = (uint8_t)value;
}

static bool read_text(struct netpbm_decoder *netpbm, samepix_error *error) {
    struct decoder *decoder = &netpbm->decoder;
    const bool has_bits = decoder->image.picture.model == MODEL_BILEVEL;
    const size_t count = image_sample_count(&decoder->image);
    uint8_t *samples;
    if (!source_fill(netpbm->source, SIZE_MAX, error) || !(samples = decoder_allocate(decoder, error)))
        return false;
    struct cursor text = {netpbm->source->next, netpbm->source->next + netpbm->source->available};
    for (size_t index = 0; index < count; index++) {
        uint64_t value;
        if (!skip_blanks(&text))
            return decoder_forgive_truncation(decoder, netpbm->allow_truncated, error);
        if (!take_number(&text, has_bits ? 1 : MOST_DIGITS, &value) ||
            value > (has_bits ? 1 : netpbm->maximum))
            return fail(error, SAMEPIX_BAD_INPUT,
                        "cannot decode Netpbm: sample %zu is no number from 0 to %u", index + 1,
                        has_bits ? 1 : netpbm->maximum);
        store_level(netpbm, samples, index, has_bits ? 255 * !value : (uint32_t)value);
    }
    skip_blanks(&text);
    decoder_note_sequel(decoder, text.next, (size_t)(text.end - text.next));
    return true;
}

static bool start_netpbm(struct decoder *decoder, samepix_window window, samepix_error *error) {
    struct netpbm_decoder *netpbm = (struct netpbm_decoder *)decoder;
    struct source *source = netpbm->source;
    const struct picture *picture = &decoder->image.picture;
    const size_t bytes = netpbm->stride * (size_t)picture->shape.height;
    netpbm->window = window;
    if (netpbm->is_text)
        return read_text(netpbm, error);
    if (!source_fill(source, bytes + FORMAT_MAGIC_BYTES, error))
        return false;
    if (source->available < bytes)
        return decoder_forgive_truncation(decoder, netpbm->allow_truncated, error);
    decoder_note_sequel(decoder, source->next + bytes, source->available - bytes);
    if (picture->shape.type == SAMEPIX_U8 && picture->model != MODEL_BILEVEL && !netpbm->levels)
        decoder->image.pixels = source->next;
    return true;
}

static const uint8_t *read_netpbm_row(struct decoder *decoder, int32_t y, uint8_t *room,
                                      samepix_error *error) {
    const struct netpbm_decoder *netpbm = (struct netpbm_decoder *)decoder;
    const samepix_shape shape = decoder->image.picture.shape;
    const size_t start = (size_t)(shape.type == SAMEPIX_F32 ? shape.height - 1 - y : y) * netpbm->stride;
    const size_t first = (size_t)netpbm->window.x * (size_t)shape.channels,
                 count = (size_t)netpbm->window.width * (size_t)shape.channels;
    if (start + netpbm->stride > netpbm->source->available)
        return memset(room, 0, row_bytes(shape));
    const uint8_t *row = netpbm->source->next + start;
    if (decoder->image.picture.model == MODEL_BILEVEL) {
        unpack_bits(row, first, count, 1, 255, room);
        for (size_t x = 0; x < count; x++)
            room[x] ^= 255;
    } else if (shape.type == SAMEPIX_F32) {
        memcpy(room, row + 4 * first, 4 * count);
        for (size_t at = 0; netpbm->is_big_endian && at < 4 * count; at += 4)
            WRITE_AS(uint32_t, room + at, __builtin_bswap32(READ_AS(uint32_t, room + at)));
    } else if (netpbm->maximum > 255 && !netpbm->levels) {
        swap_16_bits(row + 2 * first, count, room);
    } else {
        for (size_t index = 0, at = first; index < count; index++, at++)
            store_level(netpbm, room, index,
                        netpbm->maximum > 255 ? (uint32_t)(row[2 * at] << 8 | row[2 * at + 1]) : row[at]);
    }
    return room;
}

static void close_netpbm(struct decoder *decoder) {
    free(((struct netpbm_decoder *)decoder)->levels);
}

/* A caption can start with P1 too, but seldom goes on with two numbers or a comment on a line of its own. */
static bool is_netpbm(const uint8_t *bytes, size_t size) {
    if (size < 4 || bytes[0] != 'P' || !bytes[1] || !strchr("123456fF", bytes[1]) || !is_space(bytes[2]))
        return false;
    struct cursor text = {bytes + 2, bytes + MIN(size, FORMAT_MAGIC_BYTES)};
    uint64_t number;
    return (take_field(&text, &number) && take_number(&text, 1, &number)) ||
           (text.next == text.end && memchr(bytes, '#', (size_t)(text.end - bytes)));
}

static void name_pillow_arguments(const struct encode_options *options, char *text, size_t capacity) {
    snprintf(text, capacity, "\"PPM\"");
}

const struct codec netpbm_codec = {
    .title = "Netpbm",
    .extension = "pnm",
    .is_picture = true,
    .types = TYPE_BIT(SAMEPIX_U8) | TYPE_BIT(SAMEPIX_U16) | TYPE_BIT(SAMEPIX_F32),
    .holds_bilevel = true,
    .lacks_metadata = true,
    .pillow_arguments = name_pillow_arguments,
    .probe = is_netpbm,
    .decoder_bytes = sizeof(struct netpbm_decoder),
    .open = open_netpbm,
    .start = start_netpbm,
    .read = read_netpbm_row,
    .close = close_netpbm,
    .encode = netpbm_encode,
};
