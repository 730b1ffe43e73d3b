#include <stdio.h>

#include "codecs/avif/avif.h"
#include "codecs/brands.h"

#ifdef HAVE_AVIF
DEFINE_LIBRARY(libavif, EACH_AVIF_CALL, AVIF_VERSION_MAJOR ? "libavif.so.16" : "libavif.so.15")

const struct avif_turn avif_turns[9] = {[2] = {0, 2}, {2, 0}, {0, 1}, {1, 1}, {3, 0}, {3, 1}, {1, 0}};

bool avif_check(avifResult result, const char *action, samepix_error *error) {
    switch (result) {
    case AVIF_RESULT_OK: return true;
    case AVIF_RESULT_OUT_OF_MEMORY: return fail_memory(error);
    case AVIF_RESULT_TRUNCATED_DATA: return fail(error, SAMEPIX_BAD_INPUT, "the file is truncated");
    case AVIF_RESULT_NO_CODEC_AVAILABLE:
        return fail(error, SAMEPIX_UNAVAILABLE,
                    "cannot %s AVIF: this libavif was built with no codec for that", action);
    default:
        return fail(error, SAMEPIX_BAD_INPUT, "cannot %s AVIF: %s", action,
                    libavif.avifResultToString(result));
    }
}

static bool find_release(char *text, size_t capacity) {
    samepix_error unread;
    return libavif_load(&unread) && snprintf(text, capacity, "%s", libavif.avifVersion()) > 0;
}
#endif

static void name_pillow_arguments(const struct encode_options *options, char *text, size_t capacity) {
    snprintf(text, capacity, "\"AVIF\", quality=%d", options->quality);
}

const struct codec avif_codec = {
    .title = "AVIF",
    .extension = "avif",
    .library = "libavif",
    .is_picture = true,
    .is_lossy = true,
    .types = TYPE_BIT(SAMEPIX_U8),
    .holds_alpha = true,
    .holds_frames = true,
    .pillow_arguments = name_pillow_arguments,
    .probe = is_avif,
#ifdef HAVE_AVIF
    .find_release = find_release,
    .decoder_bytes = sizeof(struct avif_decoder),
    .open = avif_open,
    .start = avif_start,
    .close = avif_close,
    .encode = avif_encode,
#endif
};
