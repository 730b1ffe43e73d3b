/* A tile is a piece of a row of MCUs, small enough that its samples and coefficients stay in the first cache.
 */
#include "codecs/jpeg/encoder.h"

#include <stdlib.h>
#include <string.h>

enum { TILE_BLOCKS = TILE_PIXELS / BLOCK_SIDE, MAX_TILE_BLOCKS = COMPONENTS * TILE_BLOCKS };
enum { STUFFED_AT_ONCE = 4 << 10 };

struct encoder {
    const struct frame *frame;
    const struct encoding_kernels *kernels;
    const uint8_t *pixels;
    struct component_coder coders[COMPONENTS];
    struct bit_writer writer;
    _Alignas(64) int16_t luma[2 * BLOCK_SIDE][TILE_PIXELS];
    int16_t chroma[2][BLOCK_SIDE][TILE_PIXELS];
    int16_t unhalved[2][2][TILE_PIXELS]; /* two rows of each chroma */

    struct divisors divisors[2];
    struct prefixes dc[2], ac[2];
    struct coded_block luma_blocks[2][TILE_BLOCKS], chroma_blocks[2][TILE_BLOCKS];
    uint8_t unstuffed[STUFFED_AT_ONCE + MAX_TILE_BLOCKS * MAX_BLOCK_BYTES + 16];
};

/* A reciprocal is less than a unit too large, and has 16 bits. That is exact for dividends below 2^15. */
void divisors_build(struct divisors *divisors, const uint16_t *quantizers) {
    for (int place = 0; place < BLOCK_SIZE; place++) {
        const uint32_t divisor = 8U * quantizers[place];
        const int shift = 31 - __builtin_clz(divisor - 1), line = place / BLOCK_SIDE;
        const uint32_t reciprocal = DIVIDE_UP(1U << (16 + shift), divisor);
        for (int at = place % BLOCK_SIDE; at < PAIR_PIXELS; at += BLOCK_SIDE) {
            divisors->halves[line][at] = (uint16_t)(divisor / 2);
            divisors->reciprocals[line][at] = (uint16_t)reciprocal;
            divisors->scales[line][at] = (uint16_t)(1 << (16 - shift));
        }
    }
}

/* The last pixel is repeated to the end of a pair of blocks. */
static void convert_row(const struct encoder *encoder, const uint8_t *pixels, size_t width, int16_t *luma,
                        int16_t *blue, int16_t *red) {
    const size_t whole = width / PAIR_PIXELS * PAIR_PIXELS;
    if (encoder->frame->component_count == 1) {
        for (size_t x = 0; x < width; x++)
            luma[x] = (int16_t)(pixels[x] - 128);
        for (size_t x = width; x % PAIR_PIXELS; x++)
            luma[x] = luma[width - 1];
        return;
    }
    /* A tile has more rows than the processor follows by itself. */
    for (size_t at = 3 * TILE_PIXELS; at < 6 * TILE_PIXELS; at += CACHE_LINE)
        __builtin_prefetch(pixels + at);
    encoder->kernels->convert(pixels, whole, luma, blue, red);
    if (whole == width)
        return;
    uint8_t rest[3 * PAIR_PIXELS];
    for (size_t x = 0; x < PAIR_PIXELS; x++)
        memcpy(rest + 3 * x, pixels + 3 * MIN(whole + x, width - 1), 3);
    encoder->kernels->convert(rest, PAIR_PIXELS, luma + whole, blue + whole, red + whole);
}

/* As in libjpeg, the last row is repeated to make a pair for halving, and after that the last halved one. */
static void convert_tile(struct encoder *encoder, size_t x, size_t width, int32_t top) {
    const struct frame *frame = encoder->frame;
    const size_t channels = (size_t)frame->component_count;
    const int16_t roundings[2] = {(int16_t)(frame->down - 1), 2};
    for (int line = 0; line < BLOCK_SIDE; line++) {
        const int32_t first = top + line * frame->down;
        const bool is_inside = first < frame->height;
        for (int row = 0; row < frame->down; row++) {
            const size_t y = (size_t)MIN(first + row, frame->height - 1);
            convert_row(encoder, encoder->pixels + (y * (size_t)frame->width + x) * channels, width,
                        encoder->luma[line * frame->down + row],
                        frame->across == 2 ? encoder->unhalved[0][row] : encoder->chroma[0][line],
                        frame->across == 2 ? encoder->unhalved[1][row] : encoder->chroma[1][line]);
        }
        for (int chroma = 0; frame->across == 2 && chroma < 2; chroma++) {
            int16_t *halved = encoder->chroma[chroma][line];
            if (is_inside)
                encoder->kernels->halve(encoder->unhalved[chroma][0],
                                        encoder->unhalved[chroma][frame->down - 1], roundings,
                                        ROUND_UP(width, 2 * PAIR_PIXELS) / 2, halved);
            else
                memcpy(halved, halved - TILE_PIXELS, sizeof encoder->chroma[0][0]);
        }
    }
}

static void encode_tile(struct encoder *encoder, size_t x, int32_t top) {
    const struct frame *frame = encoder->frame;
    const size_t width = MIN((size_t)frame->width - x, TILE_PIXELS), across = (size_t)frame->across,
                 blocks = DIVIDE_UP(width, BLOCK_SIDE), mcus = DIVIDE_UP(blocks, across);
    const int lines = MIN(frame->down, DIVIDE_UP(frame->height - top, BLOCK_SIDE)),
              chromas = frame->component_count - 1;
    convert_tile(encoder, x, width, top);
    for (int line = 0; line < lines; line++)
        encoder->kernels->forward_dct(encoder->luma[line * BLOCK_SIDE], DIVIDE_UP(blocks, 2),
                                      &encoder->divisors[0], encoder->luma_blocks[line]);
    for (int chroma = 0; chroma < chromas; chroma++)
        encoder->kernels->forward_dct(encoder->chroma[chroma][0], DIVIDE_UP(mcus, 2), &encoder->divisors[1],
                                      encoder->chroma_blocks[chroma]);

    struct block_turn turns[MAX_TILE_BLOCKS], *turn = turns;
    for (size_t mcu = 0; mcu < mcus; mcu++) {
        for (int line = 0; line < frame->down; line++)
            for (size_t block = mcu * across; block < (mcu + 1) * across; block++)
                *turn++ = (struct block_turn){
                    line < lines && block < blocks ? &encoder->luma_blocks[line][block] : NULL,
                    encoder->coders};
        for (int chroma = 0; chroma < chromas; chroma++)
            *turn++ = (struct block_turn){&encoder->chroma_blocks[chroma][mcu], &encoder->coders[1 + chroma]};
    }
    encoder->kernels->write_blocks(&encoder->writer, turns, (size_t)(turn - turns));
}

/* Moves the whole bytes to the output, with a zero after each 0xff. */
static bool stuff(struct encoder *encoder, struct buffer *output, samepix_error *error) {
    const uint8_t *next = encoder->unstuffed, *end = encoder->writer.next;
    if (!buffer_reserve(output, output->size + 2 * (size_t)(end - next), error))
        return false;
    while (next < end) {
        const uint8_t *found = memchr(next, 0xff, (size_t)(end - next));
        const size_t count = (size_t)((found ? found + 1 : end) - next);
        memcpy(output->data + output->size, next, count);
        output->size += count;
        next += count;
        if (found)
            output->data[output->size++] = 0;
    }
    encoder->writer.next = encoder->unstuffed;
    return true;
}

static bool encode_tiles(struct encoder *encoder, struct buffer *output, samepix_error *error) {
    const struct frame *frame = encoder->frame;
    struct bit_writer *writer = &encoder->writer;
    for (int32_t top = 0; top < frame->height; top += frame->down * BLOCK_SIDE) {
        for (size_t x = 0; x < (size_t)frame->width; x += TILE_PIXELS) {
            encode_tile(encoder, x, top);
            if (writer->next >= encoder->unstuffed + STUFFED_AT_ONCE && !stuff(encoder, output, error))
                return false;
        }
    }
    if (writer->count)
        *writer->next++ = (uint8_t)(writer->bits << (8 - writer->count) | 0xffU >> writer->count);
    return stuff(encoder, output, error);
}

bool jpeg_encode_scan(const struct frame *frame, const uint8_t *pixels,
                      const struct encoding_kernels *kernels, struct buffer *output, samepix_error *error) {
    struct encoder *encoder = aligned_alloc(_Alignof(struct encoder), sizeof *encoder);
    if (!encoder)
        return fail_memory(error);
    /* A block that only completes a pair is transformed too, so all samples must be in range. */
    memset(encoder, 0, offsetof(struct encoder, divisors));
    encoder->frame = frame;
    encoder->kernels = kernels;
    encoder->pixels = pixels;
    encoder->writer.next = encoder->unstuffed;
    for (int component = 0; component < frame->component_count; component++) {
        const int table = MIN(component, 1);
        encoder->coders[component] = (struct component_coder){&encoder->dc[table], &encoder->ac[table]};
        if (table == component) {
            divisors_build(&encoder->divisors[table], frame->components[table].quantizers);
            prefixes_build(&encoder->dc[table], frame->components[table].dc_codes);
            prefixes_build(&encoder->ac[table], frame->components[table].ac_codes);
        }
    }
    const bool done = encode_tiles(encoder, output, error);
    free(encoder);
    return done;
}
