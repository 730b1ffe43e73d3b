/* Frames on a transparent black canvas, as Pillow reads it. */
#include <errno.h>

#include "codecs/exif.h"
#include "codecs/webp/webp.h"

#ifdef HAVE_WEBP
/* Chroma upsampling treats the edge of a decoded region as the image's, so regions get this margin. */
enum { REGION_MARGIN = 4 };
enum { RIFF_HEADER_BYTES = 8, LOSSLESS_FORMAT = 2 };

/* From release 1.4, libwebp blames memory for a damaged alpha header too, and then no allocation has failed.
 */
static bool fail_status(VP8StatusCode status, samepix_error *error) {
    if (status == VP8_STATUS_OUT_OF_MEMORY && errno == ENOMEM)
        return fail_memory(error);
    return fail(error, SAMEPIX_BAD_INPUT, "cannot decode WebP: the compressed data is damaged");
}

static struct bytes chunk_called(const struct webp_decoder *webp, const char *name) {
    WebPChunkIterator found;
    return webp_reading.WebPDemuxGetChunk(webp->chunks, name, 1, &found)
               ? (struct bytes){found.chunk.bytes, found.chunk.size}
               : (struct bytes){0};
}

static void read_metadata(struct webp_decoder *webp) {
    struct picture *picture = &webp->decoder.image.picture;
    const struct bytes icc = chunk_called(webp, "ICCP"), exif = chunk_called(webp, "EXIF");
    picture->icc = icc.data;
    picture->icc_size = icc.size;
    picture_find_orientations(picture, &(struct orientation_blocks){.pillow_exif = exif_without_prefix(exif),
                                                                    .opencv_exif = exif,
                                                                    .xmp = chunk_called(webp, "XMP ")});
}

static bool list_frames(struct webp_decoder *webp, const struct decode_options *options,
                        samepix_error *error) {
    struct decoder *decoder = &webp->decoder;
    struct timing *timing = &decoder->image.picture.timing;
    const uint32_t count = webp_reading.WebPDemuxGetI(webp->chunks, WEBP_FF_FRAME_COUNT);
    /* libwebp draws only whole animations. */
    if (webp->is_truncated && count > 1)
        decoder_leave_out(decoder, FURTHER_FRAMES);
    if (!decoder_offer_frames(decoder, options, count, error))
        return false;
    timing->plays = webp_reading.WebPDemuxGetI(webp->chunks, WEBP_FF_LOOP_COUNT);
    WebPIterator frame;
    for (int index = 0; index < timing->count; index++)
        decoder_durations(decoder)[index] =
            webp_reading.WebPDemuxGetFrame(webp->chunks, index + 1, &frame) ? (uint32_t)frame.duration : 0;
    return true;
}

bool webp_open(struct decoder *decoder, struct source *source, const struct decode_options *options,
               samepix_error *error) {
    struct webp_decoder *webp = (struct webp_decoder *)decoder;
    const size_t length = RIFF_HEADER_BYTES + (size_t)READ_AS(uint32_t, source->next + 4);
    if (!webp_reading_load(error) || !source_fill(source, length + FORMAT_MAGIC_BYTES, error))
        return false;
    webp->is_truncated = source->available < length;
    if (!webp->is_truncated)
        decoder_note_sequel(decoder, source->next + length, source->available - length);
    const WebPData file = webp->file = (WebPData){source->next, MIN(source->available, length)};
    WebPBitstreamFeatures whole, first;
    webp->chunks = webp_reading.WebPDemuxInternal(&file, webp->is_truncated, NULL, WEBP_DEMUX_ABI_VERSION);
    if (!webp->chunks || !webp_reading.WebPDemuxGetFrame(webp->chunks, 1, &webp->frame) ||
        webp_reading.WebPGetFeaturesInternal(file.bytes, file.size, &whole, WEBP_DECODER_ABI_VERSION) ||
        webp_reading.WebPGetFeaturesInternal(webp->frame.fragment.bytes, webp->frame.fragment.size, &first,
                                             WEBP_DECODER_ABI_VERSION))
        return fail(error, SAMEPIX_BAD_INPUT,
                    webp->is_truncated ? "the file is truncated inside its header"
                                       : "cannot decode WebP: its header is damaged");
    if (webp->is_truncated && !decoder_forgive_truncation(decoder, options->allow_truncated, error))
        return false;

    struct picture *picture = &decoder->image.picture;
    picture->shape = (samepix_shape){(int32_t)webp_reading.WebPDemuxGetI(webp->chunks, WEBP_FF_CANVAS_WIDTH),
                                     (int32_t)webp_reading.WebPDemuxGetI(webp->chunks, WEBP_FF_CANVAS_HEIGHT),
                                     whole.has_alpha ? 4 : 3, SAMEPIX_U8};
    picture->model = model_for_channels(picture->shape.channels);
    picture->is_lossless_by_choice = first.format == LOSSLESS_FORMAT;
    read_metadata(webp);
    return list_frames(webp, options, error);
}

/* The incremental decoder keeps the rows that it got to. */
static VP8StatusCode decode_truncated(WebPData data, WebPDecoderConfig *config) {
    WebPIDecoder *partial = webp_reading.WebPIDecode(NULL, 0, config);
    const VP8StatusCode status =
        partial ? webp_reading.WebPIUpdate(partial, data.bytes, data.size) : VP8_STATUS_OUT_OF_MEMORY;
    webp_reading.WebPIDelete(partial);
    return status == VP8_STATUS_SUSPENDED ? VP8_STATUS_OK : status;
}

/* libwebp starts regions at even places. */
static samepix_window region_around(samepix_window window, samepix_shape shape) {
    const int32_t x = MAX(window.x - REGION_MARGIN, 0) & ~1, y = MAX(window.y - REGION_MARGIN, 0) & ~1;
    return (samepix_window){x, y, MIN(window.x + window.width + REGION_MARGIN, shape.width) - x,
                            MIN(window.y + window.height + REGION_MARGIN, shape.height) - y};
}

static bool read_frames(struct webp_decoder *webp, samepix_error *error) {
    const struct image *image = &webp->decoder.image;
    const size_t channels = (size_t)image->picture.shape.channels,
                 count = image_bytes(image->picture.shape) / channels;
    uint8_t *pixels = decoder_allocate(&webp->decoder, error), *rgba;
    if (!pixels)
        return false;
    errno = 0;
    WebPAnimDecoder *player =
        webp_reading.WebPAnimDecoderNewInternal(&webp->file, NULL, WEBP_DEMUX_ABI_VERSION);
    int64_t done = 0;
    for (int time; player && done < image->count && webp_reading.WebPAnimDecoderGetNext(player, &rgba, &time);
         done++)
        for (size_t at = 0; at < count; at++, pixels += channels)
            channels == 4 ? memcpy(pixels, rgba + 4 * at, 4) : memcpy(pixels, rgba + 4 * at, 3);
    /* It gives no cause. */
    const bool is_whole = done == image->count || fail_status(VP8_STATUS_OUT_OF_MEMORY, error);
    webp_reading.WebPAnimDecoderDelete(player);
    return is_whole;
}

bool webp_start(struct decoder *decoder, samepix_window window, samepix_error *error) {
    struct webp_decoder *webp = (struct webp_decoder *)decoder;
    const samepix_shape shape = decoder->image.picture.shape;
    if (decoder->image.count > 1)
        return read_frames(webp, error);
    const WebPIterator *frame = &webp->frame;
    const bool is_plain = !webp->is_truncated && frame->width == shape.width && frame->height == shape.height;
    const samepix_window region =
        is_plain ? region_around(window, shape) : (samepix_window){0, 0, shape.width, shape.height};
    const size_t stride = (size_t)region.width * pixel_bytes(shape), bytes = stride * (size_t)region.height;
    const size_t offset = (size_t)frame->y_offset * stride + (size_t)frame->x_offset * pixel_bytes(shape);
    if (offset >= bytes)
        return fail_status(VP8_STATUS_BITSTREAM_ERROR, error);
    if (!buffer_reserve(&webp->pixels, bytes, error))
        return false;
    if (!is_plain)
        memset(webp->pixels.data, 0, bytes);
    webp->window = window;
    webp->region = region;

    WebPDecoderConfig config;
    webp_reading.WebPInitDecoderConfigInternal(&config, WEBP_DECODER_ABI_VERSION);
    config.options = (WebPDecoderOptions){.use_cropping = bytes < image_bytes(shape),
                                          .crop_left = region.x,
                                          .crop_top = region.y,
                                          .crop_width = region.width,
                                          .crop_height = region.height};
    config.output.colorspace = shape.channels == 4 ? MODE_RGBA : MODE_RGB;
    config.output.is_external_memory = 1;
    config.output.u.RGBA = (WebPRGBABuffer){webp->pixels.data + offset, (int)stride, bytes - offset};
    errno = 0;
    const VP8StatusCode status =
        webp->is_truncated ? decode_truncated(frame->fragment, &config)
                           : webp_reading.WebPDecode(frame->fragment.bytes, frame->fragment.size, &config);
    if (!config.options.use_cropping)
        decoder->image.pixels = webp->pixels.data;
    return status == VP8_STATUS_OK || fail_status(status, error);
}

const uint8_t *webp_read(struct decoder *decoder, int32_t y, uint8_t *room, samepix_error *error) {
    const struct webp_decoder *webp = (struct webp_decoder *)decoder;
    const size_t pixel = pixel_bytes(decoder->image.picture.shape);
    const size_t first =
        (size_t)(y - webp->region.y) * (size_t)webp->region.width + (size_t)(webp->window.x - webp->region.x);
    return memcpy(room, webp->pixels.data + first * pixel, (size_t)webp->window.width * pixel);
}

void webp_close(struct decoder *decoder) {
    struct webp_decoder *webp = (struct webp_decoder *)decoder;
    if (webp->chunks)
        webp_reading.WebPDemuxDelete(webp->chunks);
    buffer_free(&webp->pixels);
}
#endif
