#include "codecs/jpeg/huffman.h"

#include <string.h>

#include "codecs/jpeg/huffman_tables.h"

enum { WINDOW_BYTES = 4 << 10 };
/* A coefficient takes at most 31 bits, and the bit reader runs up to 16 bytes ahead. */
enum { MCU_BYTES = D_MAX_BLOCKS_IN_MCU * DCTSIZE2 * 4 + 16, LAST_POSITION = DCTSIZE2 - 1 };

typedef boolean mcu_decoder(j_decompress_ptr info, JBLOCKROW *blocks);

/* The start of libjpeg's private struct jpeg_entropy_decoder, which is the same in every known release. */
struct entropy_head {
    void (*start_pass)(j_decompress_ptr info);
    mcu_decoder *decode_mcu;
};

struct bit_reader {
    const uint8_t *next;
    uint64_t bits; /* the first is the highest */
    unsigned count;
};

struct scan {
    /* Stands in for the caller's, so that libjpeg's pointer to it leads here. */
    struct jpeg_progress_mgr progress;
    mcu_decoder *original; /* still at the start of the scan */
    const struct dc_table *dc_tables[MAX_COMPS_IN_SCAN];
    const struct ac_table *ac_tables[MAX_COMPS_IN_SCAN];
    int32_t last_dc[MAX_COMPS_IN_SCAN];
    uint32_t mcus;
    const uint8_t *input, *input_end;
    bool at_marker;
    struct bit_reader reader;
    uint8_t *window_end;
    uint8_t window[WINDOW_BYTES + MCU_BYTES]; /* the input without its stuffed zeros */
};

/* From a position along the zigzag to its place in the block. */
static const uint8_t zigzag[DCTSIZE2] = {0,  1,  8,  16, 9,  2,  3,  10, 17, 24, 32, 25, 18, 11, 4,  5,
                                         12, 19, 26, 33, 40, 48, 41, 34, 27, 20, 13, 6,  7,  14, 21, 28,
                                         35, 42, 49, 56, 57, 50, 43, 36, 29, 22, 15, 23, 30, 37, 44, 51,
                                         58, 59, 52, 45, 38, 31, 39, 46, 53, 60, 61, 54, 47, 55, 62, 63};

/* Leaves at least 56 bits. */
ALWAYS_INLINE void load_bits(struct bit_reader *reader) {
    uint64_t word;
    memcpy(&word, reader->next, sizeof word);
    reader->bits |= __builtin_bswap64(word) >> reader->count;
    reader->next += (63 - reader->count) / 8;
    reader->count |= 56;
}

/* Returns them at the bottom. */
ALWAYS_INLINE uint32_t take_bits(struct bit_reader *reader, unsigned count) {
    const uint64_t bits = reader->bits;
    reader->bits <<= count;
    reader->count -= count;
    return (uint32_t)(bits >> (-count & 63));
}

/* The bits left by the last symbols suffice for an index, which so does not wait for the load. */
ALWAYS_INLINE size_t next_index(struct bit_reader *reader, int bits, bool loads) {
    const size_t index = reader->bits >> (64 - bits);
    if (loads)
        load_bits(reader);
    return index;
}

ALWAYS_INLINE bool read_dc(struct scan *scan, struct bit_reader *reader, int component, JCOEF *block) {
    const struct dc_table *table = scan->dc_tables[component];
    struct symbol symbol = table->symbols[next_index(reader, DC_INDEX_BITS, true)];
    if (__builtin_expect(!symbol.bits, 0))
        symbol = huffman_long_code(&table->codes, reader->bits);
    const int32_t value = scan->last_dc[component] +=
        huffman_value(take_bits(reader, symbol.bits), symbol.value_mask);
    block[0] = (JCOEF)value;
    return symbol.step == 1 && value >= INT16_MIN && value <= INT16_MAX;
}

/* Takes the entry if it stays short of the block's last place. */
ALWAYS_INLINE bool take_entry(const struct ac_table *table, size_t index, const int16_t *values,
                              struct bit_reader *reader, size_t *position, JCOEF *block) {
    const size_t last = *position + table->steps[index];
    if (__builtin_expect(last >= LAST_POSITION, 0))
        return false;
    const size_t mask = table->value_masks[index], bits = take_bits(reader, table->bits[index]);
    block[zigzag[*position + table->firsts[index].step]] = table->firsts[index].value;
    block[zigzag[last]] = values[mask + (bits & mask)];
    *position = last;
    return true;
}

ALWAYS_INLINE bool read_ac(const struct ac_table *table, struct bit_reader *reader, JCOEF *block) {
    _Static_assert(2 * (AC_INDEX_BITS + LONGEST_AC_VALUE) + AC_INDEX_BITS <= 56,
                   "one load serves two entries");
    const int16_t *values = table->values;
    for (size_t position = 0, index;;) {
        do
            index = next_index(reader, AC_INDEX_BITS, true);
        while (take_entry(table, index, values, reader, &position, block) &&
               take_entry(table, index = next_index(reader, AC_INDEX_BITS, false), values, reader, &position,
                          block));
        const struct first_symbol first = table->firsts[index];
        if (table->steps[index] >= STEP_END_OF_BLOCK && position + first.step < LAST_POSITION) {
            block[zigzag[position + first.step]] = first.value;
            take_bits(reader, table->bits[index]);
            return true;
        }
        /* Otherwise one symbol alone, since what follows the last coefficient is no AC code. */
        load_bits(reader);
        const struct symbol symbol =
            first.bits ? (struct symbol){first.bits, first.step}
            : table->bits[index]
                ? (struct symbol){table->bits[index], table->steps[index], table->value_masks[index]}
                : huffman_long_code(&table->codes, reader->bits);
        const int32_t value = first.value + huffman_value(take_bits(reader, symbol.bits), symbol.value_mask);
        position += symbol.step;
        if (position > LAST_POSITION)
            return symbol.step == STEP_END_OF_BLOCK;
        block[zigzag[position]] = (JCOEF)value;
        if (position == LAST_POSITION)
            return true;
    }
}

/* Negative if bits were taken from past the data. */
static ptrdiff_t bits_left(const struct scan *scan) {
    return (scan->window_end - scan->reader.next) * 8 + (ptrdiff_t)scan->reader.count;
}

/* Fails if the input ends before a marker. */
static bool fill_window(struct scan *scan) {
    const size_t kept = (size_t)(scan->window_end - scan->reader.next);
    uint8_t *end = (uint8_t *)memmove(scan->window, scan->reader.next, kept) + kept;
    scan->reader.next = scan->window;
    while (end < scan->window + WINDOW_BYTES && !scan->at_marker) {
        if (scan->input_end - scan->input < 2)
            return false;
        const size_t most = (size_t)MIN(scan->window + WINDOW_BYTES - end, scan->input_end - scan->input - 1);
        uint8_t *after = memccpy(end, scan->input, 0xff, most);
        scan->input += after ? (size_t)(after - end) : most;
        scan->at_marker = after && *scan->input;
        scan->input += after && !scan->at_marker;
        end = after ? after - scan->at_marker : end + most;
    }
    memset(scan->window_end = end, 0, 16);
    /* Here a second 0xff may yet turn out to be data. */
    return !scan->at_marker || *scan->input != 0xff;
}

static bool start_interval(struct scan *scan) {
    memset(scan->last_dc, 0, sizeof scan->last_dc);
    scan->at_marker = false;
    scan->reader = (struct bit_reader){scan->window_end = scan->window};
    if (!fill_window(scan))
        return false;
    load_bits(&scan->reader);
    return true;
}

static bool prepare_mcu(struct scan *scan, uint32_t restart_interval) {
    if (!scan->mcus)
        return start_interval(scan);
    if (restart_interval && !(scan->mcus % restart_interval))
        return scan->at_marker && bits_left(scan) < 8 &&
               *scan->input++ == JPEG_RST0 + (scan->mcus / restart_interval - 1) % 8 && start_interval(scan);
    return scan->at_marker || scan->window_end - scan->reader.next >= MCU_BYTES || fill_window(scan);
}

/* `blocks` is NULL in rows that are skipped. */
ALWAYS_INLINE bool read_mcu(struct scan *scan, j_decompress_ptr info, JBLOCKROW *blocks) {
    struct bit_reader reader = scan->reader;
    JBLOCK unwanted;
    for (int index = 0; index < info->blocks_in_MCU; index++) {
        const int component = info->MCU_membership[index];
        JCOEF *block = blocks ? *blocks[index] : unwanted;
        if (!read_dc(scan, &reader, component, block) || !read_ac(scan->ac_tables[component], &reader, block))
            return false;
    }
    scan->reader = reader;
    return bits_left(scan) >= 0;
}

static mcu_decoder **hook_of(j_decompress_ptr info) {
    return &((struct entropy_head *)info->entropy)->decode_mcu;
}

static boolean hand_back(struct scan *scan, j_decompress_ptr info, JBLOCKROW *blocks) {
    *hook_of(info) = scan->original;
    for (int index = 0; blocks && index < info->blocks_in_MCU; index++)
        memset(blocks[index], 0, sizeof(JBLOCK));
    for (uint32_t mcu = 0; mcu < scan->mcus; mcu++)
        scan->original(info, NULL);
    return scan->original(info, blocks);
}

ALWAYS_INLINE boolean decode_mcu(j_decompress_ptr info, JBLOCKROW *blocks) {
    struct scan *scan = (struct scan *)info->progress;
    if (!prepare_mcu(scan, info->restart_interval) || !read_mcu(scan, info, blocks))
        return hand_back(scan, info, blocks);
    scan->mcus++;
    return TRUE;
}

static boolean decode_plainly(j_decompress_ptr info, JBLOCKROW *blocks) {
    return decode_mcu(info, blocks);
}

#ifdef __x86_64__
/* Its shifts take their count in any register, and leave their source alone. */
__attribute__((target("bmi2"))) static boolean decode_with_bmi2(j_decompress_ptr info, JBLOCKROW *blocks) {
    return decode_mcu(info, blocks);
}
#endif

static mcu_decoder *best_decoder(void) {
#ifdef __x86_64__
    if (__builtin_cpu_supports("bmi2"))
        return decode_with_bmi2;
#endif
    return decode_plainly;
}

static void ignore_progress(j_common_ptr info) {
}

void jpeg_huffman_take_over(j_decompress_ptr info) {
    /* A lossless scan has a predictor here. */
    if (info->Ss)
        return;
    struct scan *scan = info->mem->alloc_large((j_common_ptr)info, JPOOL_IMAGE, sizeof *scan);
    const struct dc_table *dc_tables[NUM_HUFF_TBLS] = {0};
    const struct ac_table *ac_tables[NUM_HUFF_TBLS] = {0};
    for (int component = 0; component < info->comps_in_scan; component++) {
        const int dc = info->cur_comp_info[component]->dc_tbl_no,
                  ac = info->cur_comp_info[component]->ac_tbl_no;
        if (!dc_tables[dc])
            dc_tables[dc] = huffman_dc_table(info, info->dc_huff_tbl_ptrs[dc]);
        if (!ac_tables[ac])
            ac_tables[ac] = huffman_ac_table(info, info->ac_huff_tbl_ptrs[ac]);
        scan->dc_tables[component] = dc_tables[dc];
        scan->ac_tables[component] = ac_tables[ac];
    }
    scan->progress = info->progress ? *info->progress : (struct jpeg_progress_mgr){ignore_progress};
    scan->original = *hook_of(info);
    scan->mcus = 0;
    scan->input = info->src->next_input_byte;
    scan->input_end = scan->input + info->src->bytes_in_buffer;
    info->progress = &scan->progress;
    *hook_of(info) = best_decoder();
}

bool jpeg_huffman_is_in_charge(j_decompress_ptr info) {
    return *hook_of(info) == best_decoder();
}
