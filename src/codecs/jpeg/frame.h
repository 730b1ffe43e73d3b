/* The JPEGs that samepix decodes and encodes itself: 8 bits, Huffman codes and one scan, in grey or in YCbCr
 * at 4:4:4, 4:2:2 or 4:2:0. */
#ifndef CODECS_JPEG_FRAME_H
#define CODECS_JPEG_FRAME_H

#include "base/common.h"

enum { BLOCK_SIDE = 8, BLOCK_SIZE = 64, COMPONENTS = 3, MAX_MCU_BLOCKS = 6, LONGEST_CODE = 16 };
/* In a sound file of 8 bits. */
enum { LONGEST_DC_VALUE = 11, LONGEST_AC_VALUE = 10 };
/* libjpeg's limit. */
enum { MAX_JPEG_SIDE = 65500 };

enum { CACHE_LINE = 64 };

/* Given a count, Clang unrolls before it has inlined, and then leaves arrays of vectors in memory. */
#if defined(__clang__) && defined(__OPTIMIZE__)
#pragma clang diagnostic ignored "-Wpass-failed"
#undef UNROLLED
#define UNROLLED _Pragma("clang loop unroll(full)")
#endif

enum marker {
    MARKER_BASELINE_FRAME = 0xc0,
    MARKER_EXTENDED_FRAME = 0xc1,
    MARKER_HUFFMAN_TABLES = 0xc4,
    MARKER_RESTART_0 = 0xd0,
    MARKER_START_OF_IMAGE = 0xd8,
    MARKER_END_OF_IMAGE = 0xd9,
    MARKER_START_OF_SCAN = 0xda,
    MARKER_QUANTIZERS = 0xdb,
    MARKER_RESTART_INTERVAL = 0xdd,
    MARKER_APP_0 = 0xe0,
    MARKER_COMMENT = 0xfe,
};

struct component {
    uint16_t quantizers[BLOCK_SIZE]; /* along the zigzag */
    /* As in a file: the number of codes of each length, and then their symbols. */
    const uint8_t *dc_codes, *ac_codes;
};

struct frame {
    int32_t width, height;
    int component_count;
    int across, down; /* luma blocks in an MCU, which has one block of each chroma */
    struct component components[COMPONENTS];
    int32_t restart_interval; /* in MCUs, or 0 */
    int32_t rows_at_once; /* libjpeg sees damage in a row as far as in the last of these, and so must we */
};

static inline int32_t frame_mcus_across(const struct frame *frame) {
    return DIVIDE_UP(frame->width, BLOCK_SIDE * frame->across);
}

static inline int32_t frame_mcus_down(const struct frame *frame) {
    return DIVIDE_UP(frame->height, BLOCK_SIDE * frame->down);
}

/* Where along the zigzag each coefficient of a block stands, row by row. */
static const uint8_t zigzag_places[BLOCK_SIDE][BLOCK_SIDE] = {
    {0, 1, 5, 6, 14, 15, 27, 28},     {2, 4, 7, 13, 16, 26, 29, 42},    {3, 8, 12, 17, 25, 30, 41, 43},
    {9, 11, 18, 24, 31, 40, 44, 53},  {10, 19, 23, 32, 39, 45, 52, 54}, {20, 22, 33, 38, 46, 51, 55, 60},
    {21, 34, 37, 47, 50, 56, 59, 61}, {35, 36, 48, 49, 57, 58, 62, 63}};

/* The other way: 8 times the row plus the column, for each place. */
static const uint8_t zigzag_order[BLOCK_SIZE] = {
    0,  1,  8,  16, 9,  2,  3,  10, 17, 24, 32, 25, 18, 11, 4,  5,  12, 19, 26, 33, 40, 48,
    41, 34, 27, 20, 13, 6,  7,  14, 21, 28, 35, 42, 49, 56, 57, 50, 43, 36, 29, 22, 15, 23,
    30, 37, 44, 51, 58, 59, 52, 45, 38, 31, 39, 46, 53, 60, 61, 54, 47, 55, 62, 63};

static inline int32_t two_bytes(const uint8_t *bytes) {
    return bytes[0] << 8 | bytes[1];
}

static inline size_t count_codes(const uint8_t *codes) {
    size_t count = 0;
    for (int length = 0; length < LONGEST_CODE; length++)
        count += codes[length];
    return count;
}

#endif
