#include "codecs/jpeg/sequel.h"

#include "codecs/jpeg/frame.h"

static bool discard(struct source *source, size_t count, samepix_error *error) {
    if (!source_fill(source, count, error))
        return false;
    source_skip(source, MIN(count, source->available));
    return true;
}

/* Gives the code of the next marker, or MARKER_END_OF_IMAGE at the end of the file. */
static bool find_marker(struct source *source, int *code, samepix_error *error) {
    for (*code = 0; !*code;) {
        if (source->available < 2 && !source_fill(source, 2, error))
            return false;
        if (source->available < 2) {
            *code = MARKER_END_OF_IMAGE;
            break;
        }
        const uint8_t *found = memchr(source->next, 0xff, source->available - 1);
        *code = found && found[1] != 0xff ? found[1] : 0;
        source_skip(source, found ? (size_t)(found - source->next) + (*code ? 2 : 1) : source->available - 1);
    }
    return true;
}

static bool skip_segment(struct source *source, int marker, samepix_shape *shape, samepix_error *error) {
    enum { FRAME_BYTES = 8, PROGRESSIVE_FRAME = 0xc2 };
    if (!source_fill(source, FRAME_BYTES, error))
        return false;
    const uint8_t *bytes = source->next;
    if (marker <= PROGRESSIVE_FRAME && source->available >= FRAME_BYTES)
        *shape = (samepix_shape){two_bytes(bytes + 5), two_bytes(bytes + 3), bytes[7]};
    return discard(source, source->available < 2 ? 0 : (size_t)two_bytes(bytes), error);
}

/* `code` is a marker that has just been read, or 0. Gives the shape of a frame on the way. */
static bool skip_to_end(struct source *source, int code, samepix_shape *shape, samepix_error *error) {
    while (code != MARKER_END_OF_IMAGE) {
        const bool has_length =
            code >= MARKER_BASELINE_FRAME && (code < MARKER_RESTART_0 || code > MARKER_START_OF_IMAGE);
        if ((has_length && !skip_segment(source, code, shape, error)) || !find_marker(source, &code, error))
            return false;
    }
    return true;
}

static bool skip_padding(struct source *source, samepix_error *error) {
    enum { MAX_PADDING = 1 << 16 };
    if (!source_fill(source, MAX_PADDING + FORMAT_MAGIC_BYTES, error))
        return false;
    for (int count = 0; count < MAX_PADDING && source->available && !*source->next; count++)
        source_skip(source, 1);
    return true;
}

bool jpeg_note_sequel(struct source *source, int marker, const struct image_group *group, samepix_shape first,
                      struct decoder *decoder, samepix_error *error) {
    for (int64_t image = 1;; image++, marker = 0) {
        samepix_shape shape = {0};
        if (!skip_to_end(source, marker, &shape, error) || !skip_padding(source, error))
            return false;
        const bool is_like_first =
            shape.width == first.width && shape.height == first.height && shape.channels == first.channels;
        if (image > 1 && (group->has_views || (group->has_untyped && !group->names_maps && is_like_first)))
            decoder_leave_out(decoder, FURTHER_VIEWS);
        if (image >= group->count || !jpeg_codec.probe(source->next, source->available))
            break;
    }
    decoder_note_sequel(decoder, source->next, source->available);
    return true;
}
