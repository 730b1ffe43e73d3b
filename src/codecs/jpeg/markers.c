#include "codecs/jpeg/markers.h"

#include "codecs/exif.h"

enum { APP1 = JPEG_APP0 + 1, APP2 = JPEG_APP0 + 2, START_OF_IMAGE = 0xd8, IMAGE_COUNT_TAG = 0xb001 };

/* What follows `prefix` and its NUL, if the marker starts with that. */
static struct bytes body_of(jpeg_saved_marker_ptr marker, int code, const char *prefix, size_t prefix_bytes) {
    if (marker->marker != code || marker->data_length < prefix_bytes ||
        memcmp(marker->data, prefix, prefix_bytes) != 0)
        return (struct bytes){0};
    return (struct bytes){marker->data + prefix_bytes, marker->data_length - prefix_bytes};
}

void jpeg_find_orientations(const struct jpeg_decompress_struct *info, struct picture *picture) {
    struct orientation_blocks blocks = {0};
    for (jpeg_saved_marker_ptr marker = info->marker_list; marker; marker = marker->next) {
        const struct bytes exif = body_of(marker, APP1, EXIF_PREFIX, EXIF_PREFIX_BYTES),
                           xmp = body_of(marker, APP1, XMP_PREFIX, sizeof XMP_PREFIX);
        /* torchvision takes the first APP1 to be EXIF, whatever it starts with. */
        if (marker->marker == APP1 && !blocks.torchvision_exif.data &&
            marker->data_length >= EXIF_PREFIX_BYTES)
            blocks.torchvision_exif =
                (struct bytes){marker->data + EXIF_PREFIX_BYTES, marker->data_length - EXIF_PREFIX_BYTES};
        if (!blocks.pillow_exif.data)
            blocks.pillow_exif = exif;
        if (!blocks.opencv_exif.data && exif_orientation(exif, READER_OPENCV) != NO_TAG)
            blocks.opencv_exif = exif;
        if (xmp.data)
            blocks.xmp = xmp;
    }
    picture_find_orientations(picture, &blocks);
}

static bool mentions(struct bytes text, const char *word) {
    return text.size && memmem(text.data, text.size, word, strlen(word));
}

/* An MPO's index counts its frames, previews and gain maps. Google's cameras list theirs in XMP. */
static int64_t images_of_its_own(const struct jpeg_decompress_struct *info) {
    int64_t count = 1;
    for (jpeg_saved_marker_ptr marker = info->marker_list; marker; marker = marker->next) {
        const int64_t listed = exif_number(body_of(marker, APP2, "MPF", 4), IMAGE_COUNT_TAG, READER_PILLOW);
        const struct bytes xmp = body_of(marker, APP1, XMP_PREFIX, sizeof XMP_PREFIX);
        if (listed != NO_TAG)
            return listed;
        if (mentions(xmp, "Container:Directory") || mentions(xmp, "hdrgm:"))
            count = INT64_MAX;
    }
    return count;
}

static bool discard(struct source *source, size_t count, samepix_error *error) {
    if (!source_fill(source, count, error))
        return false;
    source_skip(source, MIN(count, source->available));
    return true;
}

/* Gives the code of the next marker, or JPEG_EOI at the end of the file. */
static bool find_marker(struct source *source, int *code, samepix_error *error) {
    for (*code = 0; !*code;) {
        if (source->available < 2 && !source_fill(source, 2, error))
            return false;
        if (source->available < 2) {
            *code = JPEG_EOI;
            break;
        }
        const uint8_t *found = memchr(source->next, 0xff, source->available - 1);
        *code = found && found[1] != 0xff ? found[1] : 0;
        source_skip(source, found ? (size_t)(found - source->next) + (*code ? 2 : 1) : source->available - 1);
    }
    return true;
}

/* `code` is a marker that has just been read, or 0. */
static bool skip_to_end(struct source *source, int code, samepix_error *error) {
    while (code != JPEG_EOI) {
        const bool has_length = code >= 0xc0 && (code < JPEG_RST0 || code > START_OF_IMAGE);
        if (has_length &&
            (!source_fill(source, 2, error) ||
             !discard(source, source->available < 2 ? 0 : (size_t)(source->next[0] << 8 | source->next[1]),
                      error)))
            return false;
        if (!find_marker(source, &code, error))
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

bool jpeg_note_sequel(struct jpeg_decompress_struct *info, struct source *source, struct decoder *decoder,
                      samepix_error *error) {
    source->next = info->src->next_input_byte;
    source->available = info->src->bytes_in_buffer;
    int code = jpeg_input_complete(info) ? JPEG_EOI : info->unread_marker;
    for (int64_t left = images_of_its_own(info);; code = 0) {
        if (!skip_to_end(source, code, error) || !skip_padding(source, error))
            return false;
        if (--left <= 0 || !jpeg_codec.probe(source->next, source->available))
            break;
    }
    decoder_note_sequel(decoder, source->next, source->available);
    return true;
}
