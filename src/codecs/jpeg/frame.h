/* The JPEGs that samepix decodes and encodes itself: 8 bits, Huffman codes and one scan, in grey or in YCbCr
 * at 4:4:4, 4:2:2 or 4:2:0. */
#ifndef CODECS_JPEG_FRAME_H
#define CODECS_JPEG_FRAME_H

#include "base/common.h"

enum { BLOCK_SIDE = 8, BLOCK_SIZE = 64, MAX_COMPONENTS = 3, MAX_MCU_BLOCKS = 6, LONGEST_CODE = 16 };
/* libjpeg's limit. */
enum { MAX_JPEG_SIDE = 65500 };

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
    struct component components[MAX_COMPONENTS];
    int32_t restart_interval; /* in MCUs, or 0 */
    int32_t rows_at_once; /* libjpeg sees damage in a row as far as in the last of these, and so must we */
};

static inline int32_t frame_mcus_across(const struct frame *frame) {
    return DIVIDE_UP(frame->width, BLOCK_SIDE * frame->across);
}

static inline int32_t frame_mcus_down(const struct frame *frame) {
    return DIVIDE_UP(frame->height, BLOCK_SIDE * frame->down);
}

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
