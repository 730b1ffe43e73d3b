#include "codecs/jpeg/huffman.h"

/* Not every distribution installs the header that declares the hook. */
#if __has_include(<jpegint.h>)
#include <endian.h>
#include <string.h>

#include <jpegint.h>

enum { SHORT_CODE_BITS = 10, LONGEST_CODE = 16, WINDOW_BYTES = 16 << 10 };
/* A coefficient takes at most 31 bits, and the bit reader runs up to 16 bytes ahead. */
enum { MCU_BYTES = D_MAX_BLOCKS_IN_MCU * DCTSIZE2 * 4 + 16 };
/* Runs that leave a block from any position. */
enum { RUN_END_OF_BLOCK = 128, RUN_INVALID = 64 };

/* A code, then `size` bits of a value that follows `run` zeros. */
struct symbol {
    uint8_t total_bits, code_bits, size, run;
};

struct table {
    struct symbol short_codes[1 << SHORT_CODE_BITS]; /* zeros where the code is longer */
    int32_t ends[LONGEST_CODE + 1],
        offsets[LONGEST_CODE + 1]; /* by length: past the last code; to its symbol */
    struct symbol symbols[256];
};

struct bit_reader {
    const uint8_t *next;
    uint64_t bits; /* the first is the highest */
    unsigned count;
};

struct scan {
    struct jpeg_entropy_decoder hook;
    struct jpeg_entropy_decoder *original; /* still at the start of the scan */
    const struct table *dc_tables[MAX_COMPS_IN_SCAN], *ac_tables[MAX_COMPS_IN_SCAN];
    int32_t last_dc[MAX_COMPS_IN_SCAN];
    uint32_t mcus;
    const uint8_t *input, *input_end;
    bool at_marker;
    struct bit_reader reader;
    uint8_t *window_end;
    uint8_t window[WINDOW_BYTES + MCU_BYTES]; /* the input without its stuffed zeros */
};

static struct symbol symbol_of(int value, int code_bits, bool is_dc) {
    const int size = value & 15, run = value >> 4;
    return (struct symbol){(uint8_t)(code_bits + size), (uint8_t)code_bits, (uint8_t)size,
                           (uint8_t)(is_dc || size || run == 15 ? run
                                     : run                      ? RUN_INVALID
                                                                : RUN_END_OF_BLOCK)};
}

/* libjpeg has refused tables with too many codes by now. */
static const struct table *make_table(j_decompress_ptr info, const JHUFF_TBL *source, bool is_dc) {
    struct table *table = info->mem->alloc_small((j_common_ptr)info, JPOOL_IMAGE, sizeof *table);
    memset(table->short_codes, 0, sizeof table->short_codes);
    for (int32_t length = 1, code = 0, index = 0; length <= LONGEST_CODE; length++, code *= 2) {
        table->offsets[length] = index - code;
        for (int count = 0; count < source->bits[length]; count++, code++, index++) {
            const struct symbol symbol = table->symbols[index] =
                symbol_of(source->huffval[index], length, is_dc);
            const int32_t spread = (1 << SHORT_CODE_BITS) >> length;
            for (int32_t tail = 0; tail < spread; tail++)
                table->short_codes[code * spread + tail] = symbol;
        }
        table->ends[length] = code;
    }
    return table;
}

static struct symbol find_long_code(const struct table *table, uint64_t bits) {
    for (int length = SHORT_CODE_BITS + 1; length <= LONGEST_CODE; length++) {
        const int32_t code = (int32_t)(bits >> (64 - length));
        if (code < table->ends[length])
            return table->symbols[code + table->offsets[length]];
    }
    return (struct symbol){.run = RUN_INVALID};
}

/* Leaves at least 56 bits. */
ALWAYS_INLINE void load_bits(struct bit_reader *reader) {
    uint64_t word;
    memcpy(&word, reader->next, sizeof word);
    reader->bits |= be64toh(word) >> reader->count;
    reader->next += (63 - reader->count) / 8;
    reader->count |= 56;
}

/* The bits left by the last symbol suffice for the look-up, which so does not wait for the load. */
ALWAYS_INLINE int read_symbol(struct bit_reader *reader, const struct table *table, int32_t *value) {
    struct symbol symbol = table->short_codes[reader->bits >> (64 - SHORT_CODE_BITS)];
    load_bits(reader);
    if (__builtin_expect(!symbol.total_bits, 0))
        symbol = find_long_code(table, reader->bits);
    /* A negative value starts with a zero bit, and is stored with its bits inverted. */
    const uint64_t rest = reader->bits << symbol.code_bits, negative = (rest >> 63) - 1;
    const uint64_t magnitude = (rest ^ negative) >> 1 >> (63 - symbol.size);
    *value = (int32_t)((magnitude ^ negative) - negative);
    reader->bits <<= symbol.total_bits;
    reader->count -= symbol.total_bits;
    return symbol.run;
}

ALWAYS_INLINE bool read_block(struct scan *scan, struct bit_reader *reader, int component, JCOEF *block) {
    const struct table *ac_table = scan->ac_tables[component];
    int32_t value;
    if (read_symbol(reader, scan->dc_tables[component], &value))
        return false;
    value = scan->last_dc[component] += value;
    if (value < INT16_MIN || value > INT16_MAX)
        return false;
    block[0] = (JCOEF)value;
    for (int position = 1; position < DCTSIZE2; position++) {
        position += read_symbol(reader, ac_table, &value);
        if (position >= DCTSIZE2)
            return position > RUN_END_OF_BLOCK;
        block[jpeg_natural_order[position]] = (JCOEF)value;
    }
    return true;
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
static bool read_mcu(struct scan *scan, j_decompress_ptr info, JBLOCKROW *blocks) {
    struct bit_reader reader = scan->reader;
    JBLOCK unwanted;
    for (int index = 0; index < info->blocks_in_MCU; index++)
        if (!read_block(scan, &reader, info->MCU_membership[index], blocks ? *blocks[index] : unwanted))
            return false;
    scan->reader = reader;
    return bits_left(scan) >= 0;
}

static boolean decode_mcu(j_decompress_ptr info, JBLOCKROW *blocks) {
    struct scan *scan = (struct scan *)info->entropy;
    if (prepare_mcu(scan, info->restart_interval) && read_mcu(scan, info, blocks)) {
        scan->mcus++;
        return TRUE;
    }
    info->entropy = scan->original;
    for (int index = 0; blocks && index < info->blocks_in_MCU; index++)
        memset(blocks[index], 0, sizeof(JBLOCK));
    for (uint32_t mcu = 0; mcu < scan->mcus; mcu++)
        info->entropy->decode_mcu(info, NULL);
    return info->entropy->decode_mcu(info, blocks);
}

void jpeg_huffman_take_over(j_decompress_ptr info) {
    /* A lossless scan has a predictor here. */
    if (info->Ss)
        return;
    struct scan *scan = info->mem->alloc_large((j_common_ptr)info, JPOOL_IMAGE, sizeof *scan);
    const struct table *dc_tables[NUM_HUFF_TBLS] = {0}, *ac_tables[NUM_HUFF_TBLS] = {0};
    for (int component = 0; component < info->comps_in_scan; component++) {
        const int dc = info->cur_comp_info[component]->dc_tbl_no,
                  ac = info->cur_comp_info[component]->ac_tbl_no;
        if (!dc_tables[dc])
            dc_tables[dc] = make_table(info, info->dc_huff_tbl_ptrs[dc], true);
        if (!ac_tables[ac])
            ac_tables[ac] = make_table(info, info->ac_huff_tbl_ptrs[ac], false);
        scan->dc_tables[component] = dc_tables[dc];
        scan->ac_tables[component] = ac_tables[ac];
    }
    scan->hook = *(scan->original = info->entropy);
    scan->hook.decode_mcu = decode_mcu;
    scan->mcus = 0;
    scan->input = info->src->next_input_byte;
    scan->input_end = scan->input + info->src->bytes_in_buffer;
    info->entropy = &scan->hook;
}
#else
void jpeg_huffman_take_over(j_decompress_ptr info) {
}
#endif
