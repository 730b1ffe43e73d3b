#include "codecs/exif.h"
#include "codecs/scrub/scrub.h"

enum { CHUNK_HEADER_BYTES = 8, FILE_HEADER_BYTES = 12, FEATURES_BYTES = 10, FRAME_HEADER_BYTES = 16 };
enum { HAS_XMP = 0x04, HAS_EXIF = 0x08, HAS_PROFILE = 0x20 };

struct riff_chunk {
    const uint8_t *type;
    struct bytes body;
};

static bool take_chunk(struct bytes *rest, struct riff_chunk *chunk) {
    if (rest->size < CHUNK_HEADER_BYTES ||
        READ_AS(uint32_t, rest->data + 4) > rest->size - CHUNK_HEADER_BYTES)
        return false;
    *chunk =
        (struct riff_chunk){rest->data, {rest->data + CHUNK_HEADER_BYTES, READ_AS(uint32_t, rest->data + 4)}};
    const size_t taken = MIN(CHUNK_HEADER_BYTES + ROUND_UP(chunk->body.size, 2), rest->size);
    *rest = (struct bytes){rest->data + taken, rest->size - taken};
    return true;
}

static bool is_of_type(struct riff_chunk chunk, const char *type) {
    return !memcmp(chunk.type, type, 4);
}

static bool holds_pixels(struct riff_chunk chunk) {
    return is_of_type(chunk, "VP8 ") || is_of_type(chunk, "VP8L") || is_of_type(chunk, "ALPH");
}

static bool append_chunk(const void *type, struct bytes body, struct buffer *output, samepix_error *error) {
    const uint32_t size = (uint32_t)body.size;
    return buffer_append(output, type, 4, error) && buffer_append(output, &size, sizeof size, error) &&
           buffer_append(output, body.data, body.size, error) &&
           buffer_append(output, (const uint8_t *)"", body.size % 2, error);
}

/* A frame may carry chunks of its own. */
static bool has_only_pixels(struct bytes frame) {
    if (frame.size < FRAME_HEADER_BYTES)
        return false;
    struct bytes rest = {frame.data + FRAME_HEADER_BYTES, frame.size - FRAME_HEADER_BYTES};
    for (struct riff_chunk chunk; take_chunk(&rest, &chunk);)
        if (!holds_pixels(chunk))
            return false;
    return !rest.size;
}

static bool copy_extended(struct bytes features, struct bytes rest, const struct picture *kept,
                          struct buffer *output, samepix_error *error) {
    const bool is_turned = kept->orientation > 1, is_in_xmp = kept->orientation_place == PLACE_XMP;
    uint8_t flags[FEATURES_BYTES], exif[EXIF_BLOCK_BYTES];
    if (features.size != sizeof flags)
        return fail_in_doubt(error);
    memcpy(flags, features.data, sizeof flags);
    flags[0] &= (uint8_t) ~(HAS_XMP | HAS_EXIF | HAS_PROFILE);
    flags[0] |= (uint8_t)((kept->icc_size ? HAS_PROFILE : 0) | (!is_turned  ? 0
                                                                : is_in_xmp ? HAS_XMP
                                                                            : HAS_EXIF));
    if (!append_chunk("VP8X", (struct bytes){flags, sizeof flags}, output, error) ||
        (kept->icc_size && !append_chunk("ICCP", (struct bytes){kept->icc, kept->icc_size}, output, error)))
        return false;
    for (struct riff_chunk chunk; take_chunk(&rest, &chunk);) {
        if (is_of_type(chunk, "ANMF") && !has_only_pixels(chunk.body))
            return fail_in_doubt(error);
        if ((holds_pixels(chunk) || is_of_type(chunk, "ANIM") || is_of_type(chunk, "ANMF")) &&
            !append_chunk(chunk.type, chunk.body, output, error))
            return false;
    }
    if (rest.size)
        return fail_in_doubt(error);
    const struct xmp_packet packet = xmp_write(kept->orientation);
    exif_write(kept->orientation, exif);
    return !is_turned || (is_in_xmp ? append_chunk("XMP ", bytes_of_text(packet.text), output, error)
                                    : append_chunk("EXIF", (struct bytes){exif, sizeof exif}, output, error));
}

bool scrub_webp(struct bytes file, const struct picture *kept, struct buffer *output, samepix_error *error) {
    const size_t start = output->size;
    struct riff_chunk whole, first;
    if (!take_chunk(&file, &whole) || whole.body.size < 4)
        return fail_in_doubt(error);
    struct bytes rest = {whole.body.data + 4, whole.body.size - 4};
    if (!take_chunk(&rest, &first) || is_of_type(first, "ALPH"))
        return fail_in_doubt(error);
    /* A simple file is one chunk of pixels, and readers look no further. */
    if (!buffer_append(output, whole.type, FILE_HEADER_BYTES, error) ||
        !(holds_pixels(first) ? append_chunk(first.type, first.body, output, error)
                              : copy_extended(first.body, rest, kept, output, error)))
        return false;
    WRITE_AS(uint32_t, output->data + start + 4, output->size - start - CHUNK_HEADER_BYTES);
    return true;
}
