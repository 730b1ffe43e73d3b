#include "codecs/exif.h"

#include <string.h>

enum { ORIENTATION_TAG = 0x0112, TYPE_SHORT = 3, TYPE_LONG = 4, ENTRY_BYTES = 12 };

static uint32_t read_number(const uint8_t *bytes, int size, bool big_endian) {
    uint32_t value = 0;
    for (int i = 0; i < size; i++)
        value = value << 8 | bytes[big_endian ? i : size - 1 - i];
    return value;
}

int exif_orientation(const uint8_t *bytes, size_t size) {
    for (; size >= EXIF_PREFIX_BYTES && !memcmp(bytes, EXIF_PREFIX, EXIF_PREFIX_BYTES);
         size -= EXIF_PREFIX_BYTES)
        bytes += EXIF_PREFIX_BYTES;
    if (size < 8 || bytes[0] != bytes[1] || (bytes[0] != 'M' && bytes[0] != 'I'))
        return 0;
    const bool big_endian = bytes[0] == 'M';
    size_t at = read_number(bytes + 4, 4, big_endian);
    if (at > size - 2)
        return 0;
    uint32_t entries = read_number(bytes + at, 2, big_endian);
    for (at += 2; entries-- && size - at >= ENTRY_BYTES; at += ENTRY_BYTES) {
        uint32_t type = read_number(bytes + at + 2, 2, big_endian);
        if (read_number(bytes + at, 2, big_endian) != ORIENTATION_TAG ||
            (type != TYPE_SHORT && type != TYPE_LONG))
            continue;
        uint32_t value = read_number(bytes + at + 8, type == TYPE_SHORT ? 2 : 4, big_endian);
        return value <= 8 ? (int)value : 0;
    }
    return 0;
}

int xmp_orientation(const uint8_t *bytes, size_t size) {
    static const char name[] = "tiff:Orientation";
    const uint8_t *found = memmem(bytes, size, name, sizeof name - 1);
    if (!found || (size_t)(bytes + size - found) < sizeof name + 2)
        return 0;
    /* An attribute, name="6", or an element, <name>6. */
    found += sizeof name - 1;
    int digit = found[0] == '>' ? found[1] : found[0] == '=' && found[1] == '"' ? found[2] : 0;
    return digit >= '1' && digit <= '8' ? digit - '0' : 0;
}

void exif_write(int orientation, uint8_t block[EXIF_BLOCK_BYTES]) {
    /* Header; one entry of one short; no further directory. */
    memcpy(block,
           "MM\0*\0\0\0\10"
           "\0\1"
           "\1\22\0\3\0\0\0\1\0\0\0\0"
           "\0\0\0\0",
           EXIF_BLOCK_BYTES);
    block[19] = (uint8_t)orientation;
}
