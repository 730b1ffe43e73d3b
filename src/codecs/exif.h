/* The orientation tag, which is the only metadata that changes where pixels belong. */
#ifndef CODECS_EXIF_H
#define CODECS_EXIF_H

#include "base/bytes.h"
#include "codecs/picture.h"

#define EXIF_PREFIX "Exif\0\0"
#define XMP_PREFIX "http://ns.adobe.com/xap/1.0/"
enum { EXIF_PREFIX_BYTES = 6, EXIF_BLOCK_BYTES = 26, NO_TAG = -1 };

/* The number in a tag of a TIFF structure's first directory, as `reader` takes it, or NO_TAG. */
int64_t exif_number(struct bytes block, int tag, enum orientation_reader reader);
struct bytes exif_without_prefix(struct bytes block);
/* Both give 1 to 8, 0 for another value, or NO_TAG. */
int exif_orientation(struct bytes block, enum orientation_reader reader);
int xmp_orientation(struct bytes text);

/* The blocks of one file that each library looks at. Any may be empty. */
struct orientation_blocks {
    struct bytes pillow_exif, opencv_exif, torchvision_exif;
    struct bytes xmp; /* Pillow's, where its EXIF has no tag */
};

void picture_find_orientations(struct picture *picture, const struct orientation_blocks *blocks);

/* A TIFF structure, and an XMP packet, with just that tag. */
void exif_write(int orientation, uint8_t block[EXIF_BLOCK_BYTES]);
struct xmp_packet {
    char text[256];
} xmp_write(int orientation);

/* A JPEG segment whose body is `head` and then `tail`. */
bool jpeg_append_segment(int code, struct bytes head, struct bytes tail, struct buffer *output,
                         samepix_error *error);
/* The APP1 segments for the picture's orientation, if it has one. */
bool jpeg_append_orientation(const struct picture *picture, struct buffer *output, samepix_error *error);

#endif
