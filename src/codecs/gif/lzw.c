#include "codecs/gif/lzw.h"

#include "base/sample.h"

enum { MOST_BITS = 12, MOST_CODES = 1 << MOST_BITS };

/* Each string has been written before, so the table only says where. */
struct string {
    const uint8_t *start;
    size_t length;
};

bool lzw_decode(struct bytes codes, unsigned bits, uint8_t *indices, size_t count) {
    if (bits < 2 || bits > 8)
        return false;
    const uint32_t clear = 1U << bits, first_string = clear + 2;
    struct string table[MOST_CODES + 1];
    uint8_t letters[256 + LZW_SLACK] = {0}, *const end = indices + count;
    for (uint32_t code = 0; code < clear; code++) {
        letters[code] = (uint8_t)code;
        table[code] = (struct string){letters + code, 1};
    }
    /* Entry `open` is the last string and the first index of the next. After a clear code there is none. */
    uint32_t open = first_string - 1, width = bits + 1;
    for (size_t at = 0; indices < end;) {
        if (at + width > 8 * codes.size)
            return false;
        const uint32_t code = READ_AS(uint32_t, codes.data + at / 8) >> at % 8 & ((1U << width) - 1);
        at += width;
        if (code == clear) {
            open = first_string - 1;
            width = bits + 1;
            continue;
        }
        if (code > open || code == clear + 1 || table[code].length > (size_t)(end - indices))
            return false;
        const struct string string = table[code];
        for (size_t done = 0; done < string.length; done += LZW_SLACK) {
            uint8_t piece[LZW_SLACK];
            memcpy(indices + done, memcpy(piece, string.start + done, sizeof piece), sizeof piece);
        }
        /* The open entry ends with its own first index, which was not there to be copied. */
        if (code == open)
            indices[string.length - 1] = *indices;
        open += open < MOST_CODES;
        width += open >> width && width < MOST_BITS;
        table[open] = (struct string){indices, string.length + 1};
        indices += string.length;
    }
    return true;
}
