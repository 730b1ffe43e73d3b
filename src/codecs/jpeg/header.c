#include "codecs/jpeg/header.h"

enum { TABLES = 4, NO_TRANSFORM = -1, ADOBE_YCBCR = 1, LARGEST_DC_SYMBOL = 15 };
/* libjpeg does not interpolate chroma of fewer than three samples. */
enum { NARROWEST_SUBSAMPLED = 5 };

/* What the segments before the scan have defined. */
struct definitions {
    const uint8_t *quantizers[TABLES]; /* from the byte that gives their width */
    const uint8_t *codes[2][TABLES];   /* DC, AC */
    const uint8_t *components;         /* for each: its name, its sampling and its quantizers */
    bool is_jfif;
    int adobe_transform;
};

static bool read_quantizers(struct definitions *defined, struct bytes body) {
    for (size_t at = 0; at < body.size;) {
        const uint8_t *table = body.data + at;
        at += *table >> 4 ? 1 + 2 * BLOCK_SIZE : 1 + BLOCK_SIZE;
        if (at > body.size || (*table & 15) >= TABLES)
            return false;
        defined->quantizers[*table & 15] = table;
    }
    return true;
}

static bool read_codes(struct definitions *defined, struct bytes body) {
    for (size_t at = 0; at < body.size;) {
        const uint8_t *table = body.data + at;
        at += 1 + LONGEST_CODE;
        if (at > body.size || *table >> 4 > 1 || (*table & 15) >= TABLES)
            return false;
        const size_t count = count_codes(table + 1);
        at += count;
        if (count > 256 || at > body.size)
            return false;
        defined->codes[*table >> 4][*table & 15] = table + 1;
    }
    return true;
}

static bool read_frame(struct definitions *defined, struct bytes body, struct frame *frame) {
    if (defined->components || body.size < 9 || body.data[0] != 8)
        return false;
    const uint8_t *components = defined->components = body.data + 6;
    frame->height = two_bytes(body.data + 1);
    frame->width = two_bytes(body.data + 3);
    frame->component_count = body.data[5];
    const int across = components[1] >> 4, down = components[1] & 15;
    if (body.size != 6 + 3 * (size_t)frame->component_count || !MIN(frame->width, frame->height) ||
        MAX(frame->width, frame->height) > MAX_JPEG_SIDE || !MIN(across, down) || MAX(across, down) > 2)
        return false;
    /* A lone component has MCUs of one block, whatever it says. */
    frame->across = frame->component_count == 1 ? 1 : across;
    frame->down = frame->component_count == 1 ? 1 : down;
    frame->rows_at_once = frame->component_count == 1 ? down * BLOCK_SIDE : down;
    return frame->component_count == 1 ||
           (frame->component_count == 3 && down <= across && components[4] == 0x11 && components[7] == 0x11 &&
            (across == 1 || frame->width >= NARROWEST_SUBSAMPLED));
}

/* No code may be all ones. */
static bool are_sound(const uint8_t *codes, bool are_dc) {
    if (!codes)
        return false;
    for (int32_t length = 1, next = 0; length <= LONGEST_CODE; length++, next *= 2)
        if ((next += codes[length - 1]) >= 1 << length)
            return false;
    for (size_t left = are_dc ? count_codes(codes) : 0; left; left--)
        if (codes[LONGEST_CODE + left - 1] > LARGEST_DC_SYMBOL)
            return false;
    return true;
}

/* By libjpeg's rules. */
static bool is_ycbcr(const struct definitions *defined) {
    const uint8_t first = defined->components[0], second = defined->components[3],
                  third = defined->components[6];
    if (first == second || second == third || third == first)
        return false;
    return defined->is_jfif ||
           (defined->adobe_transform == NO_TRANSFORM ? first != 'R'
                                                     : defined->adobe_transform == ADOBE_YCBCR);
}

static bool read_scan(const struct definitions *defined, struct bytes body, struct frame *frame) {
    static const uint8_t whole_blocks[] = {0, BLOCK_SIZE - 1, 0};
    const size_t count = (size_t)frame->component_count;
    if (!defined->components || body.size != 1 + 2 * count + sizeof whole_blocks || body.data[0] != count ||
        memcmp(body.data + 1 + 2 * count, whole_blocks, sizeof whole_blocks) != 0)
        return false;
    for (size_t index = 0; index < count; index++) {
        const uint8_t *in_frame = defined->components + 3 * index, *in_scan = body.data + 1 + 2 * index;
        const int dc = in_scan[1] >> 4, ac = in_scan[1] & 15;
        if (in_scan[0] != in_frame[0] || MAX(dc, ac) >= TABLES || in_frame[2] >= TABLES)
            return false;
        const uint8_t *table = defined->quantizers[in_frame[2]];
        struct component *component = &frame->components[index];
        component->dc_codes = defined->codes[0][dc];
        component->ac_codes = defined->codes[1][ac];
        if (!table || !are_sound(component->dc_codes, true) || !are_sound(component->ac_codes, false))
            return false;
        for (size_t place = 0; place < BLOCK_SIZE; place++)
            component->quantizers[place] =
                (uint16_t)(*table >> 4 ? two_bytes(table + 1 + 2 * place) : table[1 + place]);
    }
    return count == 1 || is_ycbcr(defined);
}

static bool read_segment(struct definitions *defined, int marker, struct bytes body, struct frame *frame) {
    switch (marker) {
    case MARKER_BASELINE_FRAME:
    case MARKER_EXTENDED_FRAME: return read_frame(defined, body, frame);
    case MARKER_HUFFMAN_TABLES: return read_codes(defined, body);
    case MARKER_QUANTIZERS: return read_quantizers(defined, body);
    case MARKER_START_OF_SCAN: return read_scan(defined, body, frame);
    case MARKER_RESTART_INTERVAL:
        frame->restart_interval = body.size == 2 ? two_bytes(body.data) : 0;
        return body.size == 2;
    case MARKER_APP_0: defined->is_jfif |= body.size >= 14 && !memcmp(body.data, "JFIF", 5); return true;
    case MARKER_APP_0 + 14:
        if (body.size >= 12 && !memcmp(body.data, "Adobe", 5))
            defined->adobe_transform = body.data[11];
        return true;
    default: return marker == MARKER_COMMENT || (marker & 0xf0) == MARKER_APP_0;
    }
}

enum header_kind header_read(struct bytes file, struct frame *frame, struct segments *segments,
                             size_t *size) {
    struct definitions defined = {.adobe_transform = NO_TRANSFORM};
    *frame = (struct frame){0};
    segments_init(segments);
    for (size_t at = 2; at + 4 <= file.size;) {
        const uint8_t *start = file.data + at;
        const size_t length = (size_t)two_bytes(start + 2);
        if (start[0] != 0xff || length < 2)
            return HEADER_OTHER;
        at += 2 + length;
        if (at > file.size)
            break;
        const struct bytes body = {start + 4, length - 2};
        if (!read_segment(&defined, start[1], body, frame))
            return HEADER_OTHER;
        segments_add(segments, start[1], body);
        *size = at;
        if (start[1] == MARKER_START_OF_SCAN)
            return HEADER_ORDINARY;
    }
    return HEADER_UNFINISHED;
}
