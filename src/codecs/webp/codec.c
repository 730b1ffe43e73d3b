#include <stdio.h>

#include "codecs/webp/webp.h"

#ifdef HAVE_WEBP
/* Both bring libwebp itself with them. */
DEFINE_LIBRARY(webp_reading, EACH_WEBP_READING_CALL, "libwebpdemux.so.2")
DEFINE_LIBRARY(webp_writing, EACH_WEBP_WRITING_CALL, "libwebpmux.so.3")

static bool find_release(char *text, size_t capacity) {
    samepix_error unread;
    if (!webp_reading_load(&unread))
        return false;
    const int number = webp_reading.WebPGetDecoderVersion();
    return snprintf(text, capacity, "%d.%d.%d", number >> 16, number >> 8 & 0xff, number & 0xff) > 0;
}
#endif

static bool is_webp(const uint8_t *bytes, size_t size) {
    return has_magic(bytes, size, 0, "RIFF") && has_magic(bytes, size, 8, "WEBP");
}

static void name_pillow_arguments(const struct encode_options *options, char *text, size_t capacity) {
    if (options->lossless == SAMEPIX_ON)
        snprintf(text, capacity, "\"WEBP\", lossless=True, exact=True");
    else
        snprintf(text, capacity, "\"WEBP\", quality=%d", options->quality);
}

const struct codec webp_codec = {
    .title = "WebP",
    .extension = "webp",
    .library = "libwebp",
    .is_picture = true,
    .is_lossy = true,
    .types = TYPE_BIT(SAMEPIX_U8),
    .holds_alpha = true,
    .holds_frames = true,
    .pillow_arguments = name_pillow_arguments,
    .probe = is_webp,
#ifdef HAVE_WEBP
    .find_release = find_release,
    .decoder_bytes = sizeof(struct webp_decoder),
    .open = webp_open,
    .start = webp_start,
    .read = webp_read,
    .close = webp_close,
    .encode = webp_encode,
#endif
};
