/* The tables of a Huffman decoder that has no branch for the end of a block.
 *
 * All its state is the place of the last coefficient that it stored. An MCU has a power of two of slots for
 * blocks, so the low bits of that place tell which table comes next. A block's coefficients stay in zigzag
 * order. At least one slot after the last block is spare. */
#ifndef CODECS_JPEG_HUFFMAN_TABLES_H
#define CODECS_JPEG_HUFFMAN_TABLES_H

#include "codecs/jpeg/frame.h"

enum { MAX_SLOTS = 8, STATES = MAX_SLOTS * BLOCK_SIZE, LAST_PLACE = BLOCK_SIZE - 1 };
enum { PAIR_INDEX_BITS = 11, SINGLE_INDEX_BITS = 9, DC_INDEX_BITS = 8 };
/* Three entries fit in the 56 bits of one refill. */
enum { MAX_ENTRY_BITS = 18 };
/* Added to each DC difference. A block that lacks it was run into by the one before, or has a bad code. */
enum { DC_TAG = 0x4000 };

/* One or two symbols with their values. The last value is the entry's bits as a number, plus `offset`; so
 * only its code and its sign need be in the index. */
struct entry {
    _Alignas(8) uint8_t bits; /* 0 if the symbol must be read the slow way */
    uint8_t other_bits;       /* of 64 */
    uint8_t first_step, step; /* from the last place to each value's */
    int8_t first_value;
    uint8_t end_mask; /* LAST_PLACE after the end of a block, else 0 */
    int16_t offset;
};

/* For the slow way. */
struct code_list {
    uint16_t limits[LONGEST_CODE];     /* by length from 1: past the last code, with zeros added to 16 bits */
    int32_t offsets[LONGEST_CODE + 1]; /* by length: from a code to its symbol */
    const uint8_t *symbols;
};

struct slot {
    const struct code_list *ac, *next_dc; /* NULL in a spare one */
    size_t next_step;                     /* from its last place to the next block's first */
};

struct mcu_layout {
    size_t size;       /* in places, with the spare slots */
    size_t last_place; /* of the last block */
    size_t chroma;     /* the place of Cb, which Cr follows; luma starts at 0 */
    int luma_blocks, chroma_blocks;
};

/* The table for each state, and the shift that gives its index. */
struct table_choice {
    const struct entry *tables[STATES];
    uint8_t shifts[STATES];
};

struct huffman_tables {
    struct mcu_layout layout;
    struct slot slots[MAX_SLOTS];
    struct code_list dc_lists[COMPONENTS], ac_lists[COMPONENTS];
    struct table_choice choice;
    struct entry pairs[COMPONENTS][1 << PAIR_INDEX_BITS], singles[COMPONENTS][1 << SINGLE_INDEX_BITS];
    struct entry dc[COMPONENTS + 1][1 << DC_INDEX_BITS];
};

/* A short scan gets smaller tables, which are quicker to fill. */
void huffman_tables_build(struct huffman_tables *tables, const struct frame *frame, size_t scan_bytes);

static inline bool symbol_is_sound(int symbol, bool is_dc) {
    const int size = symbol & 15;
    return is_dc ? symbol <= LONGEST_DC_VALUE : size ? size <= LONGEST_AC_VALUE : !symbol || symbol == 0xf0;
}

#endif
