/* A window on a scan's bytes, without the zero that is stuffed after each 0xff. It consumes nothing of the
 * source, so that libjpeg can still start from the beginning.
 *
 * In place of each marker the window has a fence of one bits, which no code matches. So the Huffman decoder
 * needs no test for markers in its loop, and it can run past the end. */
#ifndef CODECS_JPEG_SCAN_BYTES_H
#define CODECS_JPEG_SCAN_BYTES_H

#include "base/io/source.h"

/* A symbol takes at most 26 bits of a fence, which leaves more than the longest code. */
enum { FENCE_BYTES = 6 };
/* The most that is asked for at once, and how much can be read after that. */
enum { WINDOW_BYTES = 64 << 10, WINDOW_MARGIN = 4 << 10 };
enum { WINDOW_ROOM = WINDOW_BYTES + 2 * WINDOW_MARGIN + 4 * FENCE_BYTES, CHUNK_BYTES = 64 << 10 };

struct scan_bytes {
    const struct source *source;
    const uint8_t *next, *end; /* of the input at hand */
    uint64_t offset;           /* in the source, of `end` */
    bool has_restarts, has_ended;
    unsigned restarts;

    size_t size;
    size_t fence_count;
    uint32_t fences[WINDOW_ROOM / FENCE_BYTES]; /* where each starts */
    uint8_t window[WINDOW_ROOM];
    uint8_t chunk[CHUNK_BYTES];
};

/* The source must be in memory, or of known length. The scan starts `offset` past its next byte. */
void scan_bytes_open(struct scan_bytes *bytes, const struct source *source, size_t offset, bool has_restarts);

/* The functions below fail if the scan does not end with the image, or has a marker out of place. */

/* Drops `used` bytes, and fills the window to `wanted` and the margin, or else with ones after the end. */
bool scan_bytes_advance(struct scan_bytes *bytes, size_t used, size_t wanted);
/* Gives the offset in the source of what follows the image. */
bool scan_bytes_find_end(struct scan_bytes *bytes, uint64_t *offset);

/* The first bit of the first fence that ends after `bit`, or SIZE_MAX. */
size_t scan_bytes_next_fence(const struct scan_bytes *bytes, size_t bit);

#endif
