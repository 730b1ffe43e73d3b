/* The orientation tag, which is the only metadata that changes where pixels belong. */
#ifndef CODECS_EXIF_H
#define CODECS_EXIF_H

#include "base/common.h"

#define EXIF_PREFIX "Exif\0\0"
enum { EXIF_PREFIX_BYTES = 6, EXIF_BLOCK_BYTES = 26 };

/* Both give 1 to 8, or 0 if the tag is missing or invalid. EXIF_PREFIX before the TIFF structure is optional.
 */
int exif_orientation(const uint8_t *bytes, size_t size);
int xmp_orientation(const uint8_t *bytes, size_t size);

/* A TIFF structure with just that tag. */
void exif_write(int orientation, uint8_t block[EXIF_BLOCK_BYTES]);

#endif
