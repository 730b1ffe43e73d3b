/* The Huffman coding of quantised blocks. */
#ifndef CODECS_JPEG_BLOCK_WRITER_H
#define CODECS_JPEG_BLOCK_WRITER_H

#include "codecs/jpeg/frame.h"

/* A value's kind is KIND_BY_SIZE times the number of bits in its magnitude, plus KIND_NEGATIVE if it is. */
enum { KIND_BY_SIZE = 16, KIND_NEGATIVE = 8, LONGEST_RUN = 16 };
enum { MAX_BLOCK_BYTES = BLOCK_SIZE * (LONGEST_CODE + LONGEST_DC_VALUE) / 8 };

/* In zigzag order. */
struct coded_block {
    _Alignas(16) int16_t values[BLOCK_SIZE];
    uint8_t kinds[BLOCK_SIZE];
    uint64_t nonzeros; /* a bit for each */
};

/* By twice a value's kind, plus the zeros before it. The value plus its prefix is the code and the value's
 * bits.
 */
struct prefixes {
    uint64_t bits[2 * KIND_BY_SIZE * (LONGEST_DC_VALUE + 1)];
    uint8_t lengths[2 * KIND_BY_SIZE * (LONGEST_DC_VALUE + 1)];
};

struct component_coder {
    const struct prefixes *dc, *ac;
    int32_t last_dc;
};

struct block_turn {
    const struct coded_block *block; /* NULL for one outside the image, which repeats the last DC */
    struct component_coder *coder;
};

/* It does not stuff zeros. */
struct bit_writer {
    uint8_t *next; /* 8 bytes from here on may be overwritten */
    uint64_t bits;
    size_t count; /* of those, which are the lowest; below 8 between calls */
};

void prefixes_build(struct prefixes *prefixes, const uint8_t *codes);

typedef void block_writer(struct bit_writer *writer, const struct block_turn *turns, size_t count);
block_writer blocks_write, blocks_write_avx2;

static inline unsigned kind_of(int32_t value) {
    const unsigned magnitude = (unsigned)(value < 0 ? -value : value);
    return KIND_BY_SIZE * (31 - (unsigned)__builtin_clz(2 * magnitude + 1)) + (value < 0 ? KIND_NEGATIVE : 0);
}

#endif
