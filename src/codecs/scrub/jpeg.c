#include "codecs/exif.h"
#include "codecs/scrub/scrub.h"

enum { FIRST_FRAME = 0xc0, RESTART = 0xd0, START = 0xd8, END = 0xd9, SCAN = 0xda, RESTART_INTERVAL = 0xdd };
enum { APP0 = 0xe0, APP2 = 0xe2, APP14 = 0xee, APP15 = 0xef, COMMENT = 0xfe };
/* The bodies that say how colour is coded. A JFIF one goes on with the size of a thumbnail, and its pixels.
 */
enum { JFIF_BYTES = 12, JFIF_THUMBNAIL_SIZE_BYTES = 2, ADOBE_BYTES = 12 };

struct segment {
    int code;
    struct bytes body;
};

/* The place of the next marker's last 0xff, or the file's size. */
static size_t find_marker(struct bytes file, size_t at) {
    for (const uint8_t *found;
         at + 1 < file.size && (found = memchr(file.data + at, 0xff, file.size - at - 1));) {
        at = (size_t)(found - file.data) + 1;
        if (found[1] && found[1] != 0xff)
            return at - 1;
    }
    return file.size;
}

static size_t find_end_of_scan(struct bytes file, size_t at) {
    while ((at = find_marker(file, at)) < file.size && (file.data[at + 1] & ~7) == RESTART)
        at += 2;
    return at;
}

static bool read_segment(struct bytes file, size_t at, struct segment *segment) {
    const size_t length = file.size - at >= 4 ? (size_t)(file.data[at + 2] << 8 | file.data[at + 3]) : 0;
    if (length < 2 || length > file.size - at - 2)
        return false;
    *segment = (struct segment){file.data[at + 1], {file.data + at + 4, length - 2}};
    return true;
}

static bool is_called(struct segment segment, int code, const char *name, size_t least_bytes) {
    return segment.code == code && segment.body.size >= least_bytes &&
           !memcmp(segment.body.data, name, strlen(name) + (code != APP14));
}

static bool copy_metadata(struct segment segment, const struct picture *kept, struct buffer *output,
                          samepix_error *error) {
    const struct bytes none = {0}, body = segment.body;
    if (is_called(segment, APP0, "JFIF", JFIF_BYTES + JFIF_THUMBNAIL_SIZE_BYTES))
        return jpeg_append_segment(APP0, (struct bytes){body.data, JFIF_BYTES},
                                   (struct bytes){(const uint8_t *)"\0", JFIF_THUMBNAIL_SIZE_BYTES}, output,
                                   error);
    if (is_called(segment, APP14, "Adobe", ADOBE_BYTES))
        return jpeg_append_segment(APP14, (struct bytes){body.data, ADOBE_BYTES}, none, output, error);
    return !kept->icc_size || !is_called(segment, APP2, "ICC_PROFILE", sizeof "ICC_PROFILE" + 2) ||
           jpeg_append_segment(APP2, body, none, output, error);
}

bool scrub_jpeg(struct bytes file, const struct picture *kept, struct buffer *output, samepix_error *error) {
    bool is_past_header = false, has_orientation = false;
    if (!buffer_append(output, file.data, 2, error))
        return false;
    for (size_t at = 2; (at = find_marker(file, at)) < file.size;) {
        struct segment segment;
        if (file.data[at + 1] == END)
            return buffer_append(output, file.data + at, 2, error);
        if (!read_segment(file, at, &segment))
            break;
        const bool is_metadata = (segment.code >= APP0 && segment.code <= APP15) || segment.code == COMMENT;
        if (!is_metadata && (segment.code < FIRST_FRAME || segment.code > RESTART_INTERVAL ||
                             (segment.code >= RESTART && segment.code <= START)))
            break;
        if (!has_orientation && segment.code != APP0) {
            if (!jpeg_append_orientation(kept, output, error))
                return false;
            has_orientation = true;
        }
        size_t end = at + 4 + segment.body.size;
        if (segment.code == SCAN)
            end = find_end_of_scan(file, end);
        if (is_metadata ? !is_past_header && !copy_metadata(segment, kept, output, error)
                        : !buffer_append(output, file.data + at, end - at, error))
            return false;
        is_past_header |= segment.code == SCAN;
        /* Among the scans, bytes that belong to no segment are pixel data that damage has parted. */
        if (is_past_header && find_marker(file, end) != end)
            break;
        at = end;
    }
    return fail_in_doubt(error);
}
