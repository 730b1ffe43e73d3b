/* Ordinary JPEGs go to samepix's own decoder, and all others to libjpeg. So does a file in which ours meets
 * anything odd, even after some rows: those were libjpeg's too, and it skips them. */
#include <unistd.h>

#include "base/parallel.h"
#include "codecs/jpeg/baseline.h"
#include "codecs/jpeg/header.h"
#include "codecs/jpeg/libjpeg.h"
#include "codecs/jpeg/sequel.h"

/* Most headers and small files fit. Our decoder fetches the rest of a file as it goes. */
enum { FIRST_BYTES = 256 << 10 };
/* A smaller image is done before another thread is of use. */
enum { SHARED_PIXELS = 1 << 20 };

struct jpeg_decoder {
    struct decoder decoder;
    struct source *source;
    struct decode_options options;
    samepix_shape stored_shape;
    samepix_window window;
    struct buffer icc;
    struct image_group group;

    const struct jpeg_kernels *kernels; /* NULL once libjpeg has the file */
    struct frame frame;
    size_t header_bytes;
    struct baseline *baseline;

    struct libjpeg libjpeg;
};

/* Our decoder must leave the bytes for libjpeg, so it takes a pipe only if all of that is in memory. */
static bool read_own_header(struct jpeg_decoder *jpeg, struct segments *segments, samepix_error *error) {
    struct source *source = jpeg->source;
    enum header_kind kind = HEADER_UNFINISHED;
    for (size_t bytes = FIRST_BYTES; kind == HEADER_UNFINISHED && bytes <= WHOLE_JPEG_BYTES; bytes *= 4) {
        if (!source_fill(source, bytes, error) ||
            (source_length(source) < 0 && !source_fill(source, WHOLE_JPEG_BYTES, error)))
            return false;
        kind = header_read((struct bytes){source->next, source->available}, &jpeg->frame, segments,
                           &jpeg->header_bytes);
    }
    if (kind == HEADER_ORDINARY && source_length(source) >= 0)
        jpeg->kernels = jpeg_kernels_for(jpeg->options.isa);
    return true;
}

static bool open_libjpeg(struct jpeg_decoder *jpeg, struct segments *segments, samepix_error *error) {
    baseline_free(jpeg->baseline);
    jpeg->baseline = NULL;
    jpeg->kernels = NULL;
    return libjpeg_open(&jpeg->libjpeg, &jpeg->decoder, jpeg->source, &jpeg->options, segments, error);
}

static bool open_jpeg(struct decoder *decoder, struct source *source, const struct decode_options *options,
                      samepix_error *error) {
    struct jpeg_decoder *jpeg = (struct jpeg_decoder *)decoder;
    const struct frame *frame = &jpeg->frame;
    const struct jpeg_decompress_struct *info = &jpeg->libjpeg.info;
    struct picture *picture = &decoder->image.picture;
    struct segments segments;
    jpeg->source = source;
    jpeg->options = *options;
    if ((options->dct == DCT_ACCURATE && !read_own_header(jpeg, &segments, error)) ||
        (!jpeg->kernels && !open_libjpeg(jpeg, &segments, error)))
        return false;
    picture->shape = jpeg->stored_shape =
        jpeg->kernels ? (samepix_shape){frame->width, frame->height, frame->component_count, SAMEPIX_U8}
                      : (samepix_shape){(int32_t)info->image_width, (int32_t)info->image_height,
                                        info->num_components, SAMEPIX_U8};
    picture->model = picture->shape.channels == 4 ? MODEL_CMYK : model_for_channels(picture->shape.channels);
    jpeg->group = segments.group;
    return segments_describe(&segments, picture, &jpeg->icc, error);
}

static bool shrink_jpeg(struct decoder *decoder, int denominator, samepix_error *error) {
    struct jpeg_decoder *jpeg = (struct jpeg_decoder *)decoder;
    struct segments known;
    if ((jpeg->kernels && !open_libjpeg(jpeg, &known, error)) ||
        !libjpeg_shrink(&jpeg->libjpeg, denominator, error))
        return false;
    decoder->image.picture.shape.width = (int32_t)jpeg->libjpeg.info.output_width;
    decoder->image.picture.shape.height = (int32_t)jpeg->libjpeg.info.output_height;
    return true;
}

static bool start_jpeg(struct decoder *decoder, samepix_window window, samepix_error *error) {
    struct jpeg_decoder *jpeg = (struct jpeg_decoder *)decoder;
    jpeg->window = window;
    if (!jpeg->kernels)
        return libjpeg_start(&jpeg->libjpeg, window, error);
    const bool is_large = (int64_t)window.width * window.height >= SHARED_PIXELS;
    jpeg->baseline =
        baseline_start(&jpeg->frame, jpeg->source, jpeg->header_bytes, window, jpeg->kernels->decoding,
                       is_large ? MAX(parallel_idle() - decoder->reserved_threads, 0) : 0);
    return jpeg->baseline || fail_memory(error);
}

static bool hand_back(struct jpeg_decoder *jpeg, samepix_error *error) {
    struct segments known;
    return open_libjpeg(jpeg, &known, error) && libjpeg_start(&jpeg->libjpeg, jpeg->window, error);
}

static const uint8_t *read_jpeg_row(struct decoder *decoder, int32_t y, uint8_t *room, samepix_error *error) {
    struct jpeg_decoder *jpeg = (struct jpeg_decoder *)decoder;
    const uint8_t *row = jpeg->kernels ? baseline_read(jpeg->baseline, y, room) : NULL;
    if (row || (jpeg->kernels && !hand_back(jpeg, error)))
        return row;
    return libjpeg_read(&jpeg->libjpeg, y, room, error);
}

static bool skip_source(struct source *source, uint64_t count, samepix_error *error) {
    const size_t at_hand = (size_t)MIN(count, source->available);
    source_skip(source, at_hand);
    return count == at_hand || lseek(source->descriptor, (off_t)(count - at_hand), SEEK_CUR) >= 0 ||
           fail_errno(error, "cannot read");
}

static bool finish_jpeg(struct decoder *decoder, uint8_t *room, samepix_error *error) {
    struct jpeg_decoder *jpeg = (struct jpeg_decoder *)decoder;
    int marker = MARKER_END_OF_IMAGE;
    uint64_t end = 0;
    if (jpeg->kernels && !baseline_finish(jpeg->baseline, &end) && !hand_back(jpeg, error))
        return false;
    return (jpeg->kernels ? skip_source(jpeg->source, end, error)
                          : libjpeg_finish(&jpeg->libjpeg, room, &marker, error)) &&
           jpeg_note_sequel(jpeg->source, marker, &jpeg->group, jpeg->stored_shape, decoder, error);
}

static void close_jpeg(struct decoder *decoder) {
    struct jpeg_decoder *jpeg = (struct jpeg_decoder *)decoder;
    baseline_free(jpeg->baseline);
    libjpeg_close(&jpeg->libjpeg);
    buffer_free(&jpeg->icc);
}

static bool is_jpeg(const uint8_t *bytes, size_t size) {
    return has_magic(bytes, size, 0, "\377\330\377");
}

static void name_pillow_arguments(const struct encode_options *options, char *text, size_t capacity) {
    static const char *const names[] = {
        [SUBSAMPLING_420] = "4:2:0", [SUBSAMPLING_422] = "4:2:2", [SUBSAMPLING_444] = "4:4:4"};
    snprintf(text, capacity, "\"JPEG\", quality=%d, subsampling=\"%s\"", options->quality,
             names[options->subsampling]);
}

const struct codec jpeg_codec = {
    .title = "JPEG",
    .extension = "jpg",
    .library = "libjpeg-turbo",
    .find_release = libjpeg_find_release,
    .is_picture = true,
    .is_lossy = true,
    .types = TYPE_BIT(SAMEPIX_U8),
    .has_dct = true,
    .pillow_arguments = name_pillow_arguments,
    .probe = is_jpeg,
    .decoder_bytes = sizeof(struct jpeg_decoder),
    .open = open_jpeg,
    .shrink = shrink_jpeg,
    .start = start_jpeg,
    .read = read_jpeg_row,
    .finish = finish_jpeg,
    .close = close_jpeg,
    .encode = jpeg_encode,
};
