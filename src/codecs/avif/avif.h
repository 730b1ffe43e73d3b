/* AVIF through libavif 0.11 or later. */
#ifndef CODECS_AVIF_AVIF_H
#define CODECS_AVIF_AVIF_H

#include "codecs/frames.h"
#include "codecs/optional.h"

#ifdef HAVE_AVIF
#include <avif/avif.h>

/* clang-format off */
#define EACH_AVIF_CALL(CALL) \
    CALL(avifVersion) CALL(avifResultToString) CALL(avifDecoderCreate) CALL(avifDecoderDestroy) \
    CALL(avifDecoderSetIOMemory) CALL(avifDecoderParse) CALL(avifDecoderNextImage) CALL(avifDecoderNthImageTiming) \
    CALL(avifRGBImageSetDefaults) CALL(avifImageYUVToRGB) CALL(avifImageRGBToYUV) CALL(avifImageCreate) \
    CALL(avifImageDestroy) CALL(avifEncoderCreate) CALL(avifEncoderDestroy) CALL(avifEncoderAddImage) \
    CALL(avifEncoderFinish) CALL(avifRWDataFree)
/* clang-format on */

extern struct libavif { EACH_AVIF_CALL(POINTER_TO) } libavif;
bool libavif_load(samepix_error *error);
/* `action` is "decode" or "encode". */
bool avif_check(avifResult result, const char *action, samepix_error *error);

/* For each orientation, the quarter turns anticlockwise and then the mirror: 0 for none, 1 for top and
 * bottom, 2 for left and right. Release 1.0 renamed the one field of that. */
extern const struct avif_turn { uint8_t angle, mirror; } avif_turns[9];
#define AVIF_MIRROR_AXIS(image) (*(uint8_t *)&(image)->imir)

struct avif_decoder {
    struct decoder decoder;
    avifDecoder *handle;
    struct buffer icc, rgb;
};

bool avif_open(struct decoder *decoder, struct source *source, const struct decode_options *options,
               samepix_error *error);
bool avif_start(struct decoder *decoder, samepix_window window, samepix_error *error);
void avif_close(struct decoder *decoder);
bool avif_encode(const struct image *image, const struct encode_options *options, struct buffer *output,
                 samepix_error *error);
#endif

#endif
