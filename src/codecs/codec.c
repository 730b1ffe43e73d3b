#include "codecs/codec.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/limits.h"
#include "codecs/icc/srgb.h"
#include "codecs/optional.h"
#include "codecs/unread.h"

const struct name format_names[] = {NAMES_OF(EACH_FORMAT){NULL, 0}};
const struct name image_format_names[] = {NAMES_OF(EACH_IMAGE_FORMAT){NULL, 0}};

const struct name layout_names[] = {
    {"hwc", LAYOUT_HWC}, {"chw", LAYOUT_CHW}, {"nhwc", LAYOUT_HWC}, {"nchw", LAYOUT_CHW}, {NULL, 0}};

#define CODEC_OF_ROW(id, codec, name) [id] = &(codec),
static const struct codec no_codec = {.title = "an unknown format"};
static const struct codec *const codecs[] = {[FORMAT_UNKNOWN] = &no_codec,
                                             EACH_FORMAT(CODEC_OF_ROW, NO_SYNONYM)};

const struct codec *codec_of(enum format format) {
    return codecs[format];
}

enum format format_of_path(const char *path) {
    const char *dot = strrchr(path, '.');
    int format;
    return dot && name_find(format_names, dot + 1, &format) ? (enum format)format : FORMAT_UNKNOWN;
}

enum format format_of_content(const uint8_t *bytes, size_t size) {
    for (enum format format = FORMAT_UNKNOWN; format < FORMAT_COUNT; format++)
        if (codecs[format]->probe && codecs[format]->probe(bytes, size))
            return format;
    return FORMAT_UNKNOWN;
}

static const struct {
    const char *notice, *refusal;
} surpluses[] = {
    [FURTHER_FRAMES] =
        {"only the first frame of an animation is read; a GIF, PNG, WebP or AVIF output keeps them all",
         "it is an animation, and this output holds only its first frame; write GIF, PNG, WebP or AVIF "
         "files"},
    [FURTHER_PAGES] =
        {"only the first page of a TIFF is read; to keep the others, split it into files first, as tiffsplit "
         "does",
         "the TIFF has further pages, which would be lost; split it into files first, as tiffsplit does"},
    [FURTHER_VIEWS] =
        {"only the first of a file's several pictures is read; to keep the others, split it into files first",
         "the file holds several pictures, and only the first would be kept; split it into files first"},
    [SECOND_IMAGE] = {"a second image follows the first in one stream, and is not read; give each as a file "
                      "of its own, or send them as a tar",
                      "a second image follows the first, and would be lost; give each as a file of its own, "
                      "or send them as a tar"},
};

void decoder_leave_out(struct decoder *decoder, enum surplus surplus) {
    decoder->surplus = surplus;
    notices_add(&decoder->notices, surpluses[surplus].notice);
}

bool decoder_keeps_frames(const struct decoder *decoder, const struct decode_options *options) {
    if (options->output_format == FORMAT_NPY)
        return options->arrays_keep_frames;
    return options->output_format ? codec_of(options->output_format)->holds_frames
                                  : options->must_be_whole && decoder->codec->holds_frames;
}

/* Frames and pages are held together, so the limit is on all of them. */
static bool check_total(const struct decoder *decoder, int64_t max_pixels, samepix_error *error) {
    const struct picture *picture = &decoder->image.picture;
    const int64_t count =
        picture->bands.are_pages ? DIVIDE_UP(picture->shape.channels, 4) : decoder->image.count;
    return !decoder->codec->is_picture ||
           count <= max_pixels / ((int64_t)picture->shape.width * picture->shape.height) ||
           fail(error, SAMEPIX_TOO_LARGE,
                "its frames or pages together are past the limit of %" PRId64
                " pixels; raise --max-pixels to allow it",
                max_pixels);
}

static bool check_whole(const struct decoder *decoder, samepix_error *error) {
    return !decoder->must_be_whole || !decoder->surplus ||
           fail(error, SAMEPIX_BAD_INPUT, "%s", surpluses[decoder->surplus].refusal);
}

static bool open_codec(struct decoder **result, struct source *source, const struct decode_options *options,
                       samepix_error *error) {
    if (!source_fill(source, FORMAT_MAGIC_BYTES, error))
        return false;
    const enum format format = format_of_content(source->next, source->available);
    if (!format)
        return fail_unread(source->next, source->available, error);
    if (!codecs[format]->open)
        return fail_not_built(error, codecs[format]->title, codecs[format]->library);
    struct decoder *decoder = *result = calloc(1, codecs[format]->decoder_bytes);
    if (!decoder)
        return fail_memory(error);
    *decoder = (struct decoder){.codec = codecs[format],
                                .format = format,
                                .image = {.count = 1, .rank = 3},
                                .must_be_whole = options->must_be_whole};
    struct picture *picture = &decoder->image.picture;
    if (!decoder->codec->open(decoder, source, options, error) || !check_whole(decoder, error))
        return false;
    picture->orientation = picture->orientations[options->orientation_reader];
    return check_pixel_count(picture->shape.width, picture->shape.height, options->max_pixels, "the image",
                             error) &&
           check_shape(picture->shape, "the image", error) &&
           check_total(decoder, options->max_pixels, error) &&
           ((!options->to_srgb && picture->model != MODEL_LAB) ||
            decoder_convert_to_srgb(result, options->to_8_bits, error));
}

struct decoder *decoder_open(struct source *source, const struct decode_options *options,
                             samepix_error *error) {
    struct decoder *decoder = NULL;
    if (open_codec(&decoder, source, options, error))
        return decoder;
    decoder_close(decoder);
    return NULL;
}

bool decoder_shrink(struct decoder *decoder, int denominator, samepix_error *error) {
    return !decoder->codec->shrink || decoder->codec->shrink(decoder, denominator, error);
}

bool decoder_start(struct decoder *decoder, samepix_window window, samepix_error *error) {
    return decoder->codec->start(decoder, window, error) && check_whole(decoder, error);
}

const uint8_t *decoder_read(struct decoder *decoder, int32_t y, uint8_t *room, samepix_error *error) {
    return decoder->codec->read(decoder, y, room, error);
}

bool decoder_finish(struct decoder *decoder, uint8_t *room, samepix_error *error) {
    return decoder->image.pixels || !decoder->codec->finish ||
           (decoder->codec->finish(decoder, room, error) && check_whole(decoder, error));
}

bool decoder_read_whole(struct decoder *decoder, struct buffer *storage, samepix_error *error) {
    const samepix_shape shape = decoder->image.picture.shape;
    if (!decoder_start(decoder, (samepix_window){0, 0, shape.width, shape.height}, error))
        return false;
    if (decoder->image.pixels)
        return true;
    for (int32_t y = 0; y < shape.height; y++) {
        /* Grown as rows arrive, so that a header alone cannot claim much memory. */
        size_t end = (size_t)(y + 1) * row_bytes(shape);
        if ((end > storage->capacity &&
             !buffer_reserve(storage, MIN(4 * end + (16 << 20), image_bytes(shape)), error)) ||
            !decoder_read(decoder, y, storage->data + end - row_bytes(shape), error))
            return false;
    }
    if (!decoder_finish(decoder, storage->data + image_bytes(shape) - row_bytes(shape), error))
        return false;
    decoder->image.pixels = storage->data;
    return true;
}

void decoder_close(struct decoder *decoder) {
    if (!decoder)
        return;
    decoder->codec->close(decoder);
    free(decoder->held);
    buffer_free(&decoder->durations);
    free(decoder);
}

bool decoder_forgive_truncation(struct decoder *decoder, bool allow_truncated, samepix_error *error) {
    decoder->warning = allow_truncated ? FILLED_IN_WARNING : NULL;
    return allow_truncated || fail(error, SAMEPIX_BAD_INPUT, TRUNCATED_MESSAGE);
}

bool source_fill_within_limit(struct source *source, const char *title, samepix_error *error) {
    enum { MAX_FILE_BYTES = INT32_MAX };
    const bool is_too_long = source_length(source) >= MAX_FILE_BYTES;
    if (!is_too_long && !source_fill(source, MAX_FILE_BYTES, error))
        return false;
    return (!is_too_long && source->available < MAX_FILE_BYTES) ||
           fail(error, SAMEPIX_TOO_LARGE, "the %s is larger than the limit of 2 GiB", title);
}

void decoder_note_sequel(struct decoder *decoder, const uint8_t *bytes, size_t size) {
    if (format_of_content(bytes, size))
        decoder_leave_out(decoder, SECOND_IMAGE);
}

struct tensor image_tensor(const struct image *image) {
    const samepix_shape shape = image->picture.shape;
    struct tensor tensor = {.type = shape.type, .data = (void *)image->pixels};
    if (image->rank == 4)
        tensor.dims[tensor.rank++] = image->count;
    if (image->rank > 2 && image->planar)
        tensor.dims[tensor.rank++] = shape.channels;
    tensor.dims[tensor.rank++] = shape.height;
    tensor.dims[tensor.rank++] = shape.width;
    if (image->rank > 2 && !image->planar)
        tensor.dims[tensor.rank++] = shape.channels;
    return tensor;
}

bool image_encode(const struct image *image, enum format format, const struct encode_options *options,
                  struct buffer *output, samepix_error *error) {
    const struct codec *codec = codec_of(format);
    const struct tensor tensor = image_tensor(image);
    if (codec->encode)
        return codec->encode(image, options, output, error);
    if (codec->written_as)
        return fail(error, SAMEPIX_BAD_REQUEST,
                    "samepix reads %s, and does not write it; write JPEG, AVIF or PNG", codec->title);
    if (codec->library)
        return fail_not_built(error, codec->title, codec->library);
    return codec->write_header(&tensor, output, error) &&
           buffer_append(output, image->pixels, image_total_bytes(image), error);
}
