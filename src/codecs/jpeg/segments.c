#include "codecs/jpeg/segments.h"

#include "codecs/jpeg/frame.h"

enum { APP1 = MARKER_APP_0 + 1, APP2 = MARKER_APP_0 + 2, IMAGE_COUNT_TAG = 0xb001 };

/* What follows `prefix`, if the body starts with that. */
static struct bytes after(struct bytes body, const char *prefix, size_t prefix_bytes) {
    if (body.size < prefix_bytes || memcmp(body.data, prefix, prefix_bytes) != 0)
        return (struct bytes){0};
    return (struct bytes){body.data + prefix_bytes, body.size - prefix_bytes};
}

static bool mentions(struct bytes text, const char *word) {
    return text.size && memmem(text.data, text.size, word, strlen(word));
}

static void add_app1(struct segments *segments, struct bytes body) {
    struct orientation_blocks *blocks = &segments->orientations;
    const struct bytes exif = after(body, EXIF_PREFIX, EXIF_PREFIX_BYTES),
                       xmp = after(body, XMP_PREFIX, sizeof XMP_PREFIX);
    /* torchvision takes the first APP1 to be EXIF, whatever it starts with. */
    if (!blocks->torchvision_exif.data && body.size >= EXIF_PREFIX_BYTES)
        blocks->torchvision_exif =
            (struct bytes){body.data + EXIF_PREFIX_BYTES, body.size - EXIF_PREFIX_BYTES};
    if (!blocks->pillow_exif.data)
        blocks->pillow_exif = exif;
    if (!blocks->opencv_exif.data && exif_orientation(exif, READER_OPENCV) != NO_TAG)
        blocks->opencv_exif = exif;
    if (xmp.data)
        blocks->xmp = xmp;
    /* Google's cameras list their further images here. */
    segments->group.names_maps |= mentions(xmp, "Container:Directory") || mentions(xmp, "hdrgm:");
    if (segments->group.names_maps && !segments->has_image_index)
        segments->group.count = INT64_MAX;
}

/* A piece starts with its number, from 1, and the count of all. */
static void add_icc_piece(struct segments *segments, struct bytes piece) {
    const int number = piece.data[0], count = piece.data[1];
    if (!segments->icc_count) {
        segments->icc_count = count;
        memset(segments->icc_pieces, 0, (size_t)count * sizeof *segments->icc_pieces);
    }
    if (count != segments->icc_count || !number || number > count || segments->icc_pieces[number - 1].data)
        segments->has_broken_icc = true;
    else
        segments->icc_pieces[number - 1] = (struct bytes){piece.data + 2, piece.size - 2};
}

/* The index is a TIFF structure. One of its tags points to an entry for each image. */
static void read_image_types(struct image_group *group, struct bytes index) {
    enum { TAG_BYTES = 12, ENTRY_BYTES = 16, VIEW_CLASS = 2 };
    if (!index.data)
        return;
    const bool is_big_endian = index.data[0] == 'M';
    const uint8_t *tag = memmem(index.data, index.size, is_big_endian ? "\xb0\2\0\7" : "\2\xb0\7\0", 4);
    if (!tag || tag + TAG_BYTES > index.data + index.size)
        return;
    size_t at = (size_t)(is_big_endian ? tag[10] << 8 | tag[11] : tag[9] << 8 | tag[8]) + ENTRY_BYTES;
    for (int64_t image = 1; image < group->count && at + ENTRY_BYTES <= index.size;
         image++, at += ENTRY_BYTES) {
        const int type_class = index.data[at + (is_big_endian ? 1 : 2)];
        group->has_views |= type_class == VIEW_CLASS;
        group->has_untyped |= !type_class;
    }
}

static void add_app2(struct segments *segments, struct bytes body) {
    const struct bytes piece = after(body, ICC_PREFIX, sizeof ICC_PREFIX), index = after(body, "MPF", 4);
    const int64_t listed = exif_number(index, IMAGE_COUNT_TAG, READER_PILLOW);
    if (piece.size >= 2)
        add_icc_piece(segments, piece);
    if (listed != NO_TAG && !segments->has_image_index) {
        segments->group.count = listed;
        read_image_types(&segments->group, index);
        segments->has_image_index = true;
    }
}

void segments_init(struct segments *segments) {
    memset(segments, 0, offsetof(struct segments, icc_pieces));
    segments->group.count = 1;
}

void segments_add(struct segments *segments, int marker, struct bytes body) {
    if (marker == APP1)
        add_app1(segments, body);
    if (marker == APP2)
        add_app2(segments, body);
}

bool segments_describe(const struct segments *segments, struct picture *picture, struct buffer *icc,
                       samepix_error *error) {
    picture_find_orientations(picture, &segments->orientations);
    bool is_whole = !segments->has_broken_icc;
    for (int index = 0; index < segments->icc_count; index++)
        is_whole &= segments->icc_pieces[index].data != NULL;
    for (int index = 0; is_whole && index < segments->icc_count; index++)
        if (!buffer_append(icc, segments->icc_pieces[index].data, segments->icc_pieces[index].size, error))
            return false;
    picture->icc = icc->size ? icc->data : NULL;
    picture->icc_size = icc->size;
    return true;
}
