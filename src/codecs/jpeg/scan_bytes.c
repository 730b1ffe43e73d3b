#include "codecs/jpeg/scan_bytes.h"

#include <string.h>

#include "codecs/jpeg/frame.h"

void scan_bytes_open(struct scan_bytes *bytes, const struct source *source, size_t offset,
                     bool has_restarts) {
    memset(bytes, 0, offsetof(struct scan_bytes, fences));
    bytes->source = source;
    bytes->next = source->next + offset;
    bytes->end = source->next + source->available;
    bytes->offset = source->available;
    bytes->has_restarts = has_restarts;
}

/* Makes sure of two bytes, which tell a marker from data. If the file cannot be read, libjpeg will say why.
 */
static bool have_input(struct scan_bytes *bytes) {
    if (bytes->end - bytes->next >= 2)
        return true;
    const uint64_t offset = bytes->offset - (uint64_t)(bytes->end - bytes->next);
    size_t count = CHUNK_BYTES;
    samepix_error unread;
    if (!source_read_at(bytes->source, offset, bytes->chunk, &count, &unread))
        return false;
    bytes->next = bytes->chunk;
    bytes->end = bytes->chunk + count;
    bytes->offset = offset + count;
    return count >= 2;
}

static bool take_marker(struct scan_bytes *bytes, int marker) {
    bytes->has_ended = marker == MARKER_END_OF_IMAGE;
    return bytes->has_ended ||
           (bytes->has_restarts && marker == MARKER_RESTART_0 + (int)(bytes->restarts++ % 8));
}

static bool follows_fence(const struct scan_bytes *bytes) {
    return !bytes->size ||
           (bytes->fence_count && bytes->fences[bytes->fence_count - 1] + FENCE_BYTES == bytes->size);
}

static bool add_fence(struct scan_bytes *bytes) {
    /* Two in a row would pass for one. */
    if (follows_fence(bytes))
        return bytes->has_ended && bytes->size;
    bytes->fences[bytes->fence_count++] = (uint32_t)bytes->size;
    memset(bytes->window + bytes->size, 0xff, FENCE_BYTES);
    bytes->size += FENCE_BYTES;
    return true;
}

static bool fill(struct scan_bytes *bytes, size_t wanted) {
    while (bytes->size < wanted && !bytes->has_ended) {
        if (!have_input(bytes))
            return false;
        const size_t most = MIN(wanted - bytes->size, (size_t)(bytes->end - bytes->next) - 1);
        const uint8_t *found = memchr(bytes->next, 0xff, most);
        const size_t count = found ? (size_t)(found - bytes->next) + !found[1] : most;
        memcpy(bytes->window + bytes->size, bytes->next, count);
        bytes->size += count;
        bytes->next = found ? found + 2 : bytes->next + most;
        if (found && found[1] && !(take_marker(bytes, found[1]) && add_fence(bytes)))
            return false;
    }
    return true;
}

/* The number of fences that end at or before this byte. */
static size_t fences_before(const struct scan_bytes *bytes, size_t byte) {
    size_t low = 0, high = bytes->fence_count;
    while (low < high) {
        const size_t middle = (low + high) / 2;
        if (bytes->fences[middle] + FENCE_BYTES <= byte)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

bool scan_bytes_advance(struct scan_bytes *bytes, size_t used, size_t wanted) {
    const size_t passed = fences_before(bytes, used);
    if (used && (used >= bytes->size || (passed < bytes->fence_count && bytes->fences[passed] < used)))
        return false;
    bytes->fence_count -= passed;
    for (size_t index = 0; index < bytes->fence_count; index++)
        bytes->fences[index] = bytes->fences[passed + index] - (uint32_t)used;
    bytes->size -= used;
    memmove(bytes->window, bytes->window + used, bytes->size);
    if (!fill(bytes, wanted + WINDOW_MARGIN))
        return false;
    if (bytes->has_ended)
        memset(bytes->window + bytes->size, 0xff, WINDOW_MARGIN);
    return true;
}

bool scan_bytes_find_end(struct scan_bytes *bytes, uint64_t *offset) {
    while (!bytes->has_ended) {
        if (!have_input(bytes))
            return false;
        const uint8_t *found = memchr(bytes->next, 0xff, (size_t)(bytes->end - bytes->next) - 1);
        bytes->next = found ? found + 2 : bytes->end - 1;
        if (found && found[1] && !take_marker(bytes, found[1]))
            return false;
    }
    *offset = bytes->offset - (uint64_t)(bytes->end - bytes->next);
    return true;
}

size_t scan_bytes_next_fence(const struct scan_bytes *bytes, size_t bit) {
    const size_t index = fences_before(bytes, bit / 8);
    return index < bytes->fence_count ? 8 * (size_t)bytes->fences[index] : SIZE_MAX;
}
