#include "codecs/jpeg/huffman_tables.h"

#include <string.h>

/* What follows a block's last coefficient is no AC code. So the first symbol of a pair goes at most this far,
 * and the last places of a block have a table without pairs. */
enum { LONGEST_FIRST_STEP = 6 };
enum { SHORT_SCAN_BYTES = 4 << 10, MIDDLING_SCAN_BYTES = 24 << 10, UNFIT = 0xff };

static void list_codes(struct code_list *list, const uint8_t *codes) {
    list->symbols = codes + LONGEST_CODE;
    for (int32_t length = 1, code = 0, index = 0; length <= LONGEST_CODE; length++, code *= 2) {
        list->offsets[length] = index - code;
        index += codes[length - 1];
        code += codes[length - 1];
        list->limits[length - 1] = (uint16_t)(code << (LONGEST_CODE - length));
    }
}

static void repeat(struct entry *entries, size_t count, struct entry entry) {
    for (size_t index = 0; index < count; index++)
        memcpy(&entries[index], &entry, sizeof entry);
}

/* `dc_step` is 0 for AC codes. `needs` gets the number of bits of the index that each entry rests on. */
static void fill_singles(struct entry *table, uint8_t *needs, int index_bits, const uint8_t *codes,
                         size_t dc_step) {
    const uint8_t *symbol = codes + LONGEST_CODE;
    size_t index = 0;
    memset(needs, UNFIT, (size_t)1 << index_bits);
    memset(table, 0, sizeof *table << index_bits);
    for (int length = 1, code = 0; length <= index_bits; length++, code *= 2) {
        const size_t count = (size_t)1 << (index_bits - length);
        for (int left = codes[length - 1]; left; left--, code++, symbol++, index += count) {
            const int size = *symbol & 15, bits = length + size;
            if (!symbol_is_sound(*symbol, dc_step) || bits > MAX_ENTRY_BITS || (size && count == 1))
                continue;
            const uint8_t step = (uint8_t)(dc_step ? dc_step : (size_t)(*symbol >> 4) + 1);
            struct entry entry = {(uint8_t)bits,
                                  (uint8_t)(64 - bits),
                                  step,
                                  step,
                                  0,
                                  dc_step || *symbol ? 0 : LAST_PLACE,
                                  (int16_t)((dc_step ? DC_TAG : 0) - (code << size))};
            /* A negative value starts with a zero bit, and is stored with its bits inverted. */
            const size_t negatives = size ? count / 2 : 0;
            repeat(table + index + negatives, count - negatives, entry);
            entry.offset = (int16_t)(entry.offset - ((1 << size) - 1));
            repeat(table + index, negatives, entry);
            memset(needs + index, length + (size > 0), count);
        }
    }
}

/* Fills the entries whose index starts with the `first.bits` bits of `prefix`. */
static void add_seconds(struct entry *entries, int room, struct entry first, size_t prefix,
                        const struct entry *singles, const uint8_t *needs) {
    const int8_t value = (int8_t)((int)prefix + first.offset);
    for (size_t rest = 0; rest < (size_t)1 << room; rest++) {
        const size_t index = rest << SINGLE_INDEX_BITS >> room;
        const struct entry *second = &singles[index];
        if (needs[index] > room || first.bits + second->bits > MAX_ENTRY_BITS)
            continue;
        entries[rest] = (struct entry){(uint8_t)(first.bits + second->bits),
                                       (uint8_t)(second->other_bits - first.bits),
                                       first.step,
                                       (uint8_t)(first.step + second->step),
                                       value,
                                       second->end_mask,
                                       (int16_t)(second->offset - (int)(prefix << second->bits))};
    }
}

static void fill_ac(struct entry *pairs, int index_bits, struct entry *singles, const uint8_t *codes) {
    uint8_t needs[1 << PAIR_INDEX_BITS];
    fill_singles(pairs, needs, index_bits, codes, 0);
    fill_singles(singles, needs, SINGLE_INDEX_BITS, codes, 0);
    for (size_t index = 0; index < (size_t)1 << index_bits;) {
        const struct entry first = pairs[index];
        const int room = first.bits ? MAX(index_bits - first.bits, 0) : 0;
        const size_t prefix = index >> room;
        const int value = (int)prefix + first.offset;
        if (room && !first.end_mask && first.step <= LONGEST_FIRST_STEP && value == (int8_t)value)
            add_seconds(pairs + index, room, first, prefix, singles, needs);
        index += (size_t)1 << room;
    }
}

static struct mcu_layout lay_out(const struct frame *frame) {
    const int luma = frame->across * frame->down, chroma = frame->component_count - 1;
    /* At 4:2:2 the spare slots are in two places, since an entry's step over all four would not fit a byte.
     */
    const size_t chroma_slot = luma == 1 ? 1 : 4, slots = !chroma ? 2 : luma == 1 ? 4 : 8;
    return (struct mcu_layout){slots * BLOCK_SIZE, (chroma_slot + (size_t)chroma) * BLOCK_SIZE - 1,
                               chroma_slot * BLOCK_SIZE, luma, chroma};
}

static void choose(struct table_choice *choice, size_t start, size_t end, const struct entry *table,
                   int index_bits) {
    for (size_t state = start; state < end; state++) {
        choice->tables[state] = table;
        choice->shifts[state] = (uint8_t)(64 - index_bits);
    }
}

struct block_place {
    size_t place;
    int component;
};

/* Blocks are counted on into the next MCU. */
static struct block_place find_block(const struct mcu_layout *layout, int block) {
    const int chroma = block - layout->luma_blocks;
    if (chroma == layout->chroma_blocks)
        return (struct block_place){layout->size, 0};
    return chroma < 0 ? (struct block_place){(size_t)block * BLOCK_SIZE, 0}
                      : (struct block_place){layout->chroma + (size_t)chroma * BLOCK_SIZE, 1 + chroma};
}

void huffman_tables_build(struct huffman_tables *tables, const struct frame *frame, size_t scan_bytes) {
    static const struct entry slow_way[2];
    const int pair_bits = scan_bytes < SHORT_SCAN_BYTES      ? PAIR_INDEX_BITS - 3
                          : scan_bytes < MIDDLING_SCAN_BYTES ? PAIR_INDEX_BITS - 1
                                                             : PAIR_INDEX_BITS;
    const struct mcu_layout layout = tables->layout = lay_out(frame);
    struct table_choice *choice = &tables->choice;
    memset(tables->slots, 0, sizeof tables->slots);
    choose(choice, 0, layout.size, slow_way, 1);

    /* Blocks that follow each other mostly share their tables. */
    const uint8_t *ac_codes = NULL, *dc_codes = NULL;
    size_t dc_step = 0;
    for (int block = 0, ac = -1, dc = -1; block < layout.luma_blocks + layout.chroma_blocks; block++) {
        const struct block_place own = find_block(&layout, block), next = find_block(&layout, block + 1);
        const size_t last = own.place + LAST_PLACE;
        if (!block || ac_codes != frame->components[own.component].ac_codes) {
            ac_codes = frame->components[own.component].ac_codes;
            list_codes(&tables->ac_lists[++ac], ac_codes);
            fill_ac(tables->pairs[ac], pair_bits, tables->singles[ac], ac_codes);
        }
        if (!block || dc_codes != frame->components[next.component].dc_codes ||
            dc_step != next.place - last) {
            uint8_t needs[1 << DC_INDEX_BITS];
            dc_codes = frame->components[next.component].dc_codes;
            dc_step = next.place - last;
            list_codes(&tables->dc_lists[next.component], dc_codes);
            fill_singles(tables->dc[++dc], needs, DC_INDEX_BITS, dc_codes, dc_step);
        } else if (next.component != own.component) {
            tables->dc_lists[next.component] = tables->dc_lists[own.component];
        }
        tables->slots[own.place / BLOCK_SIZE] =
            (struct slot){&tables->ac_lists[ac], &tables->dc_lists[next.component], dc_step};
        choose(choice, own.place, last - LONGEST_FIRST_STEP, tables->pairs[ac], pair_bits);
        choose(choice, last - LONGEST_FIRST_STEP, last, tables->singles[ac], SINGLE_INDEX_BITS);
        choose(choice, last, last + 1, tables->dc[dc], DC_INDEX_BITS);
    }
    for (size_t start = layout.size; start < STATES; start += layout.size) {
        memcpy(choice->tables + start, choice->tables, layout.size * sizeof *choice->tables);
        memcpy(choice->shifts + start, choice->shifts, layout.size);
        memcpy(tables->slots + start / BLOCK_SIZE, tables->slots,
               layout.size / BLOCK_SIZE * sizeof *tables->slots);
    }
}
