#include "codecs/jpeg/huffman_tables.h"

#include <pthread.h>

static const struct symbol no_code = {0, STEP_INVALID, 0};

static struct symbol symbol_of(const struct codes *codes, int32_t code, int length) {
    const int value = codes->values[code + codes->offsets[length]], size = value & 15, run = value >> 4;
    if (!codes->is_dc && (size > LONGEST_AC_VALUE || (!size && run != 15)))
        return (struct symbol){(uint8_t)length, value ? STEP_INVALID : STEP_END_OF_BLOCK, 0};
    return (struct symbol){(uint8_t)(length + size), (uint8_t)(run + 1), (uint16_t)((1 << size) - 1)};
}

struct symbol huffman_long_code(const struct codes *codes, uint64_t bits) {
    for (int length = (codes->is_dc ? DC_INDEX_BITS : AC_INDEX_BITS) + 1; length <= LONGEST_CODE; length++) {
        const int32_t code = (int32_t)(bits >> (64 - length));
        if (code < codes->ends[length])
            return symbol_of(codes, code, length);
    }
    return no_code;
}

/* libjpeg has refused tables with too many codes by now. */
static void list_codes(struct codes *codes, const JHUFF_TBL *source, bool is_dc) {
    codes->values = source->huffval;
    codes->is_dc = is_dc;
    for (int32_t length = 1, code = 0, index = 0; length <= LONGEST_CODE; length++, code *= 2) {
        codes->offsets[length] = index - code;
        index += source->bits[length];
        codes->ends[length] = code += source->bits[length];
    }
}

/* The symbol that each index starts with. Codes count up as they get longer. */
static void spread_codes(const struct codes *codes, int index_bits, struct symbol *symbols) {
    const struct symbol *end = symbols + (1 << index_bits);
    for (int32_t length = 1, code = 0; length <= index_bits; length++, code *= 2) {
        for (; code < codes->ends[length]; code++) {
            const struct symbol symbol = symbol_of(codes, code, length);
            for (int32_t left = 1 << (index_bits - length); left; left--)
                *symbols++ = symbol;
        }
    }
    while (symbols < end)
        *symbols++ = no_code;
}

const struct dc_table *huffman_dc_table(j_decompress_ptr info, const JHUFF_TBL *source) {
    struct dc_table *table = info->mem->alloc_small((j_common_ptr)info, JPOOL_IMAGE, sizeof *table);
    list_codes(&table->codes, source, true);
    spread_codes(&table->codes, DC_INDEX_BITS, table->symbols);
    return table;
}

static int16_t ac_values[2 << LONGEST_AC_VALUE];

static void list_ac_values(void) {
    for (uint32_t mask = 0; mask < 1 << LONGEST_AC_VALUE; mask = 2 * mask + 1)
        for (uint32_t bits = 0; bits <= mask; bits++)
            ac_values[mask + bits] = (int16_t)huffman_value(bits, mask);
}

/* Fills `count` entries from `index` on: the first `with_second` have `seconds[i * gap]` after `first`. */
static void fill_entries(struct ac_table *restrict table, size_t index, size_t count, struct symbol first,
                         int16_t value, const struct symbol *restrict seconds, size_t gap,
                         size_t with_second) {
    size_t done = 0;
    for (; done < with_second; done++) {
        const struct symbol second = seconds[done * gap];
        table->bits[index + done] = (uint8_t)(first.bits + second.bits);
        table->steps[index + done] = (uint8_t)(first.step + second.step);
        table->value_masks[index + done] = second.value_mask;
        table->firsts[index + done] = (struct first_symbol){first.bits, first.step, value};
    }
    for (; done < count; done++) {
        table->bits[index + done] = first.bits;
        table->steps[index + done] = first.step;
        table->value_masks[index + done] = first.value_mask;
        table->firsts[index + done] = (struct first_symbol){0, 1, 0};
    }
}

const struct ac_table *huffman_ac_table(j_decompress_ptr info, const JHUFF_TBL *source) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, list_ac_values);
    struct ac_table *table = info->mem->alloc_large((j_common_ptr)info, JPOOL_IMAGE, sizeof *table);
    struct symbol symbols[1 << AC_INDEX_BITS];
    table->values = ac_values;
    list_codes(&table->codes, source, false);
    spread_codes(&table->codes, AC_INDEX_BITS, symbols);
    for (size_t index = 0, count; index < COUNT_OF(symbols); index += count) {
        const struct symbol first = symbols[index];
        const int room = first.step < STEP_INVALID ? MAX(AC_INDEX_BITS - first.bits, 0) : 0;
        /* Of the ways to fill the room, those that hold a whole code come first. */
        count = (size_t)1 << room;
        fill_entries(table, index, count, first,
                     (int16_t)huffman_value((uint32_t)index >> room, first.value_mask), symbols,
                     (size_t)1 << (AC_INDEX_BITS - room), room ? (size_t)table->codes.ends[room] : 0);
    }
    return table;
}
