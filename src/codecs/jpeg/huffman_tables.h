/* Look-up tables for the Huffman decoder. Each look-up waits for the one before, so one for AC coefficients
 * gives two symbols whenever the first, with its value, leaves room for the code of the second. */
#ifndef CODECS_JPEG_HUFFMAN_TABLES_H
#define CODECS_JPEG_HUFFMAN_TABLES_H

#include "codecs/jpeg/errors.h"

/* A longer index gains little on photographs, and takes longer to fill for small files. */
enum { AC_INDEX_BITS = 10, DC_INDEX_BITS = 8, LONGEST_CODE = 16 };
/* The most bits of an AC value in a sound 8-bit file. */
enum { LONGEST_AC_VALUE = 10 };
/* Steps that leave a block from any position. */
enum { STEP_INVALID = 64, STEP_END_OF_BLOCK = 128 };

/* A code, and then the bits of a value that lies `step` places after the last one. */
struct symbol {
    uint8_t bits, step;
    uint16_t value_mask;
};

struct codes {
    /* By length: past the last code; from a code to its symbol. */
    int32_t ends[LONGEST_CODE + 1], offsets[LONGEST_CODE + 1];
    const uint8_t *values;
    bool is_dc;
};

/* In both tables, an entry has no bits and an invalid step if its first code is longer than the index. */
struct dc_table {
    struct symbol symbols[1 << DC_INDEX_BITS];
    struct codes codes;
};

/* An array for each field, because the plainest address is the quickest to load from. */
struct ac_table {
    /* Of both symbols together, and the mask of the second. */
    uint8_t bits[1 << AC_INDEX_BITS], steps[1 << AC_INDEX_BITS];
    uint16_t value_masks[1 << AC_INDEX_BITS];
    /* With one symbol, these describe a zero at the next place, of no bits. */
    struct first_symbol {
        uint8_t bits, step;
        int16_t value;
    } firsts[1 << AC_INDEX_BITS];
    const int16_t *values; /* huffman_value(bits, mask) is at mask + bits */
    struct codes codes;
};

/* From libjpeg's pool, and so may escape. */
const struct dc_table *huffman_dc_table(j_decompress_ptr info, const JHUFF_TBL *source);
const struct ac_table *huffman_ac_table(j_decompress_ptr info, const JHUFF_TBL *source);
/* `bits` has the first in its highest place. */
struct symbol huffman_long_code(const struct codes *codes, uint64_t bits);

/* A negative value starts with a zero bit, and is stored with its bits inverted. */
static inline int32_t huffman_value(uint32_t bits, uint32_t mask) {
    bits &= mask;
    return (int32_t)(2 * bits > mask ? bits : bits - mask);
}

#endif
