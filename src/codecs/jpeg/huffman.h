/* Most of the time for a small JPEG goes to Huffman decoding, so this takes that one step over from libjpeg.
 * It reads sound scans only. At anything else libjpeg gets the scan back, and its own ways with damage apply.
 */
#ifndef CODECS_JPEG_HUFFMAN_H
#define CODECS_JPEG_HUFFMAN_H

#include "codecs/jpeg/errors.h"

/* For a started, single-scan Huffman file whose remaining bytes are all in the source manager's buffer. It
 * allocates from libjpeg's pool, and so may escape. `info->progress` becomes a copy, and must then be left
 * alone. */
void jpeg_huffman_take_over(j_decompress_ptr info);
/* False before that, and once libjpeg has the scan back. */
bool jpeg_huffman_is_in_charge(j_decompress_ptr info);

#endif
