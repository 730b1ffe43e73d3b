#include "codecs/png/chunks.h"
#include "codecs/scrub/scrub.h"

static bool holds_pixels(const struct chunk *chunk) {
    static const char *const types[] = {"IHDR", "PLTE", "tRNS", "IDAT", "acTL", "fcTL", "fdAT"};
    for (size_t index = 0; index < COUNT_OF(types); index++)
        if (chunk_is(chunk, types[index]))
            return true;
    return false;
}

bool scrub_png(struct bytes file, const struct picture *kept, struct buffer *output, samepix_error *error) {
    const bool is_late = kept->orientation_place == PLACE_LATE_EXIF;
    bool has_data = false, follows_data = false;
    struct chunk chunk = {0};
    if (!buffer_append(output, file.data, PNG_SIGNATURE_BYTES, error))
        return false;
    for (bool is_first = true; next_chunk((struct png_file){file.data, file.size}, &chunk);
         is_first = false) {
        const bool is_data = chunk_is(&chunk, "IDAT"), is_ancillary = chunk.type[0] & 0x20;
        if ((is_data && has_data && !follows_data) || (!holds_pixels(&chunk) && !is_ancillary) ||
            is_first != chunk_is(&chunk, "IHDR"))
            return fail_in_doubt(error);
        if ((is_data && !has_data && !is_late && !png_append_orientation(kept, output, error)) ||
            (holds_pixels(&chunk) &&
             !buffer_append(output, chunk.type - 4, chunk.size + CHUNK_FRAME_BYTES, error)) ||
            (is_first && !png_append_color(kept, output, error)))
            return false;
        has_data |= follows_data = is_data;
    }
    if (!has_data || !chunk_is(&chunk, "IEND"))
        return fail_in_doubt(error);
    return (!is_late || png_append_orientation(kept, output, error)) &&
           png_append_chunk("IEND", (struct bytes){0}, (struct bytes){0}, output, error);
}
