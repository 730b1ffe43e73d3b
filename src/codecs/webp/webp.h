/* WebP through libwebp. */
#ifndef CODECS_WEBP_WEBP_H
#define CODECS_WEBP_WEBP_H

#include "codecs/frames.h"
#include "codecs/optional.h"

#ifdef HAVE_WEBP
#include <webp/demux.h>
#include <webp/encode.h>
#include <webp/mux.h>

/* clang-format off */
#define EACH_WEBP_READING_CALL(CALL) \
    CALL(WebPGetDecoderVersion) CALL(WebPGetFeaturesInternal) CALL(WebPInitDecoderConfigInternal) CALL(WebPDecode) \
    CALL(WebPIDecode) CALL(WebPIUpdate) CALL(WebPIDelete) CALL(WebPDemuxInternal) CALL(WebPDemuxDelete) \
    CALL(WebPDemuxGetI) CALL(WebPDemuxGetFrame) CALL(WebPDemuxGetChunk) CALL(WebPAnimDecoderNewInternal) \
    CALL(WebPAnimDecoderGetNext) CALL(WebPAnimDecoderDelete)
#define EACH_WEBP_WRITING_CALL(CALL) \
    CALL(WebPConfigInitInternal) CALL(WebPPictureInitInternal) CALL(WebPEncode) CALL(WebPPictureFree) \
    CALL(WebPMuxSetImage) CALL(WebPMuxSetChunk) CALL(WebPMuxAssemble) CALL(WebPMuxDelete) CALL(WebPFree) \
    CALL(WebPNewInternal) CALL(WebPMuxPushFrame) CALL(WebPMuxSetAnimationParams)
/* clang-format on */

extern struct webp_reading { EACH_WEBP_READING_CALL(POINTER_TO) } webp_reading;
extern struct webp_writing { EACH_WEBP_WRITING_CALL(POINTER_TO) } webp_writing;
bool webp_reading_load(samepix_error *error);
bool webp_writing_load(samepix_error *error);

struct webp_decoder {
    struct decoder decoder;
    WebPData file;
    WebPDemuxer *chunks;
    WebPIterator frame;
    bool is_truncated;
    samepix_window window, region; /* `region` is the part of the canvas that `pixels` holds */
    struct buffer pixels;
};

bool webp_open(struct decoder *decoder, struct source *source, const struct decode_options *options,
               samepix_error *error);
bool webp_start(struct decoder *decoder, samepix_window window, samepix_error *error);
const uint8_t *webp_read(struct decoder *decoder, int32_t y, uint8_t *room, samepix_error *error);
void webp_close(struct decoder *decoder);
bool webp_encode(const struct image *image, const struct encode_options *options, struct buffer *output,
                 samepix_error *error);
#endif

#endif
