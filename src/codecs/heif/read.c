/* HEIC through libheif, as pillow-heif reads it: the primary image, upright, in 8 bits. */
#include <stdio.h>

#include "base/limits.h"
#include "codecs/brands.h"
#include "codecs/frames.h"
#include "codecs/metadata.h"
#include "codecs/optional.h"

#ifdef HAVE_HEIF
#include <libheif/heif.h>

/* clang-format off */
#define EACH_HEIF_CALL(CALL) \
    CALL(heif_get_version) CALL(heif_init) CALL(heif_context_alloc) CALL(heif_context_free) \
    CALL(heif_context_set_max_decoding_threads) CALL(heif_context_read_from_memory_without_copy) \
    CALL(heif_context_get_number_of_top_level_images) CALL(heif_context_get_primary_image_handle) \
    CALL(heif_image_handle_release) CALL(heif_image_handle_get_width) CALL(heif_image_handle_get_height) \
    CALL(heif_image_handle_has_alpha_channel) CALL(heif_image_handle_get_raw_color_profile_size) \
    CALL(heif_image_handle_get_raw_color_profile) CALL(heif_image_handle_get_nclx_color_profile) \
    CALL(heif_nclx_color_profile_free) CALL(heif_decoding_options_alloc) CALL(heif_decoding_options_free) \
    CALL(heif_decode_image) CALL(heif_image_release) CALL(heif_image_get_width) CALL(heif_image_get_height) \
    CALL(heif_image_get_plane_readonly)
/* clang-format on */

extern struct libheif { EACH_HEIF_CALL(POINTER_TO) } libheif;
bool libheif_load(samepix_error *error);
DEFINE_LIBRARY(libheif, EACH_HEIF_CALL, "libheif.so.1")

struct heic_decoder {
    struct decoder decoder;
    struct heif_context *context;
    struct heif_image_handle *handle;
    struct heif_image *decoded;
    const uint8_t *first; /* pixel of the window */
    int stride;
    samepix_window window;
    struct buffer icc;
};

static bool check(struct heif_error result, samepix_error *error) {
    if (result.code == heif_error_Ok)
        return true;
    if (result.subcode == heif_suberror_End_of_data)
        return fail(error, SAMEPIX_BAD_INPUT, "the file is truncated");
    const bool is_unsupported =
        result.code == heif_error_Unsupported_feature || result.code == heif_error_Plugin_loading_error;
    return fail(error,
                result.subcode == heif_suberror_Security_limit_exceeded ? SAMEPIX_TOO_LARGE
                : is_unsupported                                        ? SAMEPIX_UNAVAILABLE
                                                                        : SAMEPIX_BAD_INPUT,
                "cannot decode HEIC: %.*s", (int)MIN(strcspn(result.message, "\n"), 160), result.message);
}

/* The library counts these calls, and keeps its decoders for as long as one is not undone. */
static bool load(samepix_error *error) {
    return libheif_load(error) && check(libheif.heif_init(NULL), error);
}

static bool read_color(struct heic_decoder *heif, samepix_error *error) {
    struct picture *picture = &heif->decoder.image.picture;
    struct heif_color_profile_nclx *points = NULL;
    picture->icc_size = libheif.heif_image_handle_get_raw_color_profile_size(heif->handle);
    if (picture->icc_size &&
        !(buffer_reserve(&heif->icc, picture->icc_size, error) &&
          check(libheif.heif_image_handle_get_raw_color_profile(heif->handle, heif->icc.data), error)))
        return false;
    picture->icc = heif->icc.data;
    if (libheif.heif_image_handle_get_nclx_color_profile(heif->handle, &points).code == heif_error_Ok &&
        points) {
        picture_note_code_points(picture, points->color_primaries, points->transfer_characteristics);
        libheif.heif_nclx_color_profile_free(points);
    }
    return true;
}

static bool open_heif(struct decoder *decoder, struct source *source, const struct decode_options *options,
                      samepix_error *error) {
    struct heic_decoder *heif = (struct heic_decoder *)decoder;
    struct picture *picture = &decoder->image.picture;
    if (!load(error) || !source_fill_within_limit(source, "HEIC", error))
        return false;
    if (!(heif->context = libheif.heif_context_alloc()))
        return fail_memory(error);
    libheif.heif_context_set_max_decoding_threads(heif->context, 0);
    if (!check(libheif.heif_context_read_from_memory_without_copy(heif->context, source->next,
                                                                  source->available, NULL),
               error) ||
        !check(libheif.heif_context_get_primary_image_handle(heif->context, &heif->handle), error))
        return false;
    if (libheif.heif_context_get_number_of_top_level_images(heif->context) > 1)
        decoder_leave_out(decoder, FURTHER_VIEWS);
    picture->shape = (samepix_shape){
        libheif.heif_image_handle_get_width(heif->handle), libheif.heif_image_handle_get_height(heif->handle),
        libheif.heif_image_handle_has_alpha_channel(heif->handle) ? 4 : 3, SAMEPIX_U8};
    picture->model = model_for_channels(picture->shape.channels);
    return read_color(heif, error);
}

static bool start_heif(struct decoder *decoder, samepix_window window, samepix_error *error) {
    struct heic_decoder *heif = (struct heic_decoder *)decoder;
    const samepix_shape shape = decoder->image.picture.shape;
    struct heif_decoding_options *options = libheif.heif_decoding_options_alloc();
    if (!options)
        return fail_memory(error);
    options->convert_hdr_to_8bit = true;
    const bool done =
        check(libheif.heif_decode_image(
                  heif->handle, &heif->decoded, heif_colorspace_RGB,
                  shape.channels == 4 ? heif_chroma_interleaved_RGBA : heif_chroma_interleaved_RGB, options),
              error);
    libheif.heif_decoding_options_free(options);
    if (!done)
        return false;
    heif->window = window;
    heif->first =
        libheif.heif_image_get_plane_readonly(heif->decoded, heif_channel_interleaved, &heif->stride);
    if (!heif->first ||
        libheif.heif_image_get_width(heif->decoded, heif_channel_interleaved) != shape.width ||
        libheif.heif_image_get_height(heif->decoded, heif_channel_interleaved) != shape.height)
        return fail(error, SAMEPIX_BAD_INPUT,
                    "cannot decode HEIC: the image has another size than its header says");
    heif->first += (size_t)window.x * pixel_bytes(shape);
    return true;
}

static const uint8_t *read_heif_row(struct decoder *decoder, int32_t y, uint8_t *room, samepix_error *error) {
    const struct heic_decoder *heif = (struct heic_decoder *)decoder;
    return memcpy(room, heif->first + (size_t)y * (size_t)heif->stride,
                  (size_t)heif->window.width * pixel_bytes(decoder->image.picture.shape));
}

static void close_heif(struct decoder *decoder) {
    struct heic_decoder *heif = (struct heic_decoder *)decoder;
    if (heif->decoded)
        libheif.heif_image_release(heif->decoded);
    if (heif->handle)
        libheif.heif_image_handle_release(heif->handle);
    if (heif->context)
        libheif.heif_context_free(heif->context);
    buffer_free(&heif->icc);
}

static bool find_release(char *text, size_t capacity) {
    samepix_error unread;
    return libheif_load(&unread) && snprintf(text, capacity, "%s", libheif.heif_get_version()) > 0;
}
#endif

const struct codec heic_codec = {
    .title = "HEIC",
    .extension = "heic",
    .library = "libheif",
    .is_picture = true,
    .is_lossy = true,
    .types = TYPE_BIT(SAMEPIX_U8),
    .holds_alpha = true,
    .written_as = FORMAT_JPEG,
    .probe = is_heic,
#ifdef HAVE_HEIF
    .find_release = find_release,
    .decoder_bytes = sizeof(struct heic_decoder),
    .open = open_heif,
    .start = start_heif,
    .read = read_heif_row,
    .close = close_heif,
#endif
};
