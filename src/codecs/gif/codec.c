#include <stdio.h>

#include "codecs/gif/gif.h"

#ifdef HAVE_GIF
DEFINE_LIBRARY(giflib, EACH_GIF_CALL, "libgif.so.7")

/* The library has no call that tells, so this is the header's. */
static bool find_release(char *text, size_t capacity) {
    samepix_error unread;
    return giflib_load(&unread) && snprintf(text, capacity, "%d.%d", GIFLIB_MAJOR, GIFLIB_MINOR) > 0;
}
#endif

static bool is_gif(const uint8_t *bytes, size_t size) {
    return has_magic(bytes, size, 0, "GIF87a") || has_magic(bytes, size, 0, "GIF89a");
}

static void name_pillow_arguments(const struct encode_options *options, char *text, size_t capacity) {
    snprintf(text, capacity, "\"GIF\", optimize=False");
}

const struct codec gif_codec = {
    .title = "GIF",
    .extension = "gif",
    .library = "giflib",
    .is_picture = true,
    .types = TYPE_BIT(SAMEPIX_U8),
    .holds_alpha = true,
    .holds_palette = true,
    .holds_frames = true,
    .lacks_metadata = true,
    .pillow_arguments = name_pillow_arguments,
    .probe = is_gif,
#ifdef HAVE_GIF
    .find_release = find_release,
    .decoder_bytes = sizeof(struct gif_decoder),
    .open = gif_open,
    .start = gif_start,
    .close = gif_close,
    .encode = gif_encode,
#endif
};
