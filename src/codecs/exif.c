#include "codecs/exif.h"

#include <stdio.h>

enum { ORIENTATION_TAG = 0x0112, TYPE_SHORT = 3, TYPE_LONG = 4, ENTRY_BYTES = 12 };

static uint32_t read_number(const uint8_t *bytes, int size, bool big_endian) {
    uint32_t value = 0;
    for (int i = 0; i < size; i++)
        value = value << 8 | bytes[big_endian ? i : size - 1 - i];
    return value;
}

static bool is_pillow(enum orientation_reader reader) {
    return reader == READER_PILLOW || reader == READER_PILLOW_13;
}

int64_t exif_number(struct bytes block, int tag, enum orientation_reader reader) {
    const uint8_t *bytes = block.data;
    if (block.size < 8 || bytes[0] != bytes[1] || (bytes[0] != 'M' && bytes[0] != 'I'))
        return NO_TAG;
    const bool big_endian = bytes[0] == 'M';
    size_t at = read_number(bytes + 4, 4, big_endian);
    if (at > block.size - 2)
        return NO_TAG;
    int64_t value = NO_TAG;
    uint32_t entries = read_number(bytes + at, 2, big_endian);
    for (at += 2; entries-- && block.size - at >= ENTRY_BYTES; at += ENTRY_BYTES) {
        /* Only Pillow heeds the type. */
        const uint32_t type = is_pillow(reader) ? read_number(bytes + at + 2, 2, big_endian) : TYPE_SHORT;
        if (read_number(bytes + at, 2, big_endian) != (uint32_t)tag ||
            (type != TYPE_SHORT && type != TYPE_LONG))
            continue;
        value = read_number(bytes + at + 8, type == TYPE_SHORT ? 2 : 4, big_endian);
        /* Before release 13, Pillow takes the last of several entries. */
        if (reader != READER_PILLOW)
            break;
    }
    return value;
}

struct bytes exif_without_prefix(struct bytes block) {
    if (block.size < EXIF_PREFIX_BYTES || memcmp(block.data, EXIF_PREFIX, EXIF_PREFIX_BYTES) != 0)
        return block;
    return (struct bytes){block.data + EXIF_PREFIX_BYTES, block.size - EXIF_PREFIX_BYTES};
}

int exif_orientation(struct bytes block, enum orientation_reader reader) {
    /* Pillow passes over a prefix that was written once too often, and before release 13 over any number. */
    if (is_pillow(reader))
        block = exif_without_prefix(block);
    while (reader == READER_PILLOW && exif_without_prefix(block).size != block.size)
        block = exif_without_prefix(block);
    const int64_t value = exif_number(block, ORIENTATION_TAG, reader);
    return value <= 8 ? (int)value : 0;
}

int xmp_orientation(struct bytes text) {
    static const char name[] = "tiff:Orientation";
    for (size_t at = 0; at < text.size;) {
        const uint8_t *found = memmem(text.data + at, text.size - at, name, sizeof name - 1);
        if (!found)
            break;
        at = (size_t)(found - text.data) + sizeof name - 1;
        /* An attribute, name="6", or an element, <name>6. */
        const uint8_t *rest = text.data + at;
        const int digit = text.size - at >= 2 && rest[0] == '>'                     ? rest[1]
                          : text.size - at >= 3 && rest[0] == '=' && rest[1] == '"' ? rest[2]
                                                                                    : 0;
        if (digit >= '0' && digit <= '9')
            return digit == '9' ? 0 : digit - '0';
    }
    return NO_TAG;
}

void picture_find_orientations(struct picture *picture, const struct orientation_blocks *blocks) {
    const int from_xmp = xmp_orientation(blocks->xmp);
    for (enum orientation_reader reader = 0; reader < READER_COUNT; reader++) {
        const int value = exif_orientation(is_pillow(reader)         ? blocks->pillow_exif
                                           : reader == READER_OPENCV ? blocks->opencv_exif
                                                                     : blocks->torchvision_exif,
                                           reader);
        picture->orientations[reader] =
            (uint8_t)MAX(value == NO_TAG && is_pillow(reader) ? from_xmp : value, 0);
    }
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

struct xmp_packet xmp_write(int orientation) {
    struct xmp_packet packet;
    snprintf(packet.text, sizeof packet.text,
             "<x:xmpmeta xmlns:x=\"adobe:ns:meta/\">"
             "<rdf:RDF xmlns:rdf=\"http://www.w3.org/1999/02/22-rdf-syntax-ns#\">"
             "<rdf:Description rdf:about=\"\" xmlns:tiff=\"http://ns.adobe.com/tiff/1.0/\" "
             "tiff:Orientation=\"%c\"/></rdf:RDF></x:xmpmeta>",
             '0' + orientation);
    return packet;
}

bool jpeg_append_segment(int code, struct bytes head, struct bytes tail, struct buffer *output,
                         samepix_error *error) {
    const size_t length = 2 + head.size + tail.size;
    const uint8_t marker[] = {0xff, (uint8_t)code, (uint8_t)(length >> 8), (uint8_t)length};
    return buffer_append(output, marker, sizeof marker, error) &&
           buffer_append(output, head.data, head.size, error) &&
           buffer_append(output, tail.data, tail.size, error);
}

bool jpeg_append_orientation(const struct picture *picture, struct buffer *output, samepix_error *error) {
    enum { APP1 = 0xe1 };
    if (picture->orientation <= 1)
        return true;
    const struct xmp_packet packet = xmp_write(picture->orientation);
    uint8_t block[EXIF_BLOCK_BYTES];
    exif_write(picture->orientation, block);
    /* torchvision looks no further than the first APP1 segment. */
    return (picture->orientation_place == PLACE_EXIF ||
            jpeg_append_segment(APP1, (struct bytes){(const uint8_t *)XMP_PREFIX, sizeof XMP_PREFIX},
                                bytes_of_text(packet.text), output, error)) &&
           (picture->orientation_place == PLACE_XMP ||
            jpeg_append_segment(APP1, (struct bytes){(const uint8_t *)EXIF_PREFIX, EXIF_PREFIX_BYTES},
                                (struct bytes){block, sizeof block}, output, error));
}
