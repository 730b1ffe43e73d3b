#include "codecs/scrub/scrub.h"

#include "base/limits.h"
#include "codecs/metadata.h"

static scrubber *const scrubbers[FORMAT_COUNT] = {[FORMAT_JPEG] = scrub_jpeg,
                                                  [FORMAT_PNG] = scrub_png,
                                                  [FORMAT_WEBP] = scrub_webp,
                                                  [FORMAT_GIF] = scrub_gif};

static bool scrub_opened(struct bytes file, const struct decoder *decoder, bool strip, struct buffer *output,
                         samepix_error *error) {
    const struct picture *source = &decoder->image.picture;
    struct picture kept = *source;
    struct buffer icc = {0};
    struct notices unsaid = {0};
    if (strip && picture_is_shown_turned(source))
        return fail_in_doubt(error);
    const bool done = picture_keep_metadata(source, &kept, (struct metadata_policy){decoder->format, strip},
                                            &icc, &unsaid, error) &&
                      scrubbers[decoder->format](file, &kept, output, error);
    buffer_free(&icc);
    return done;
}

bool image_scrub(struct bytes file, bool strip, struct buffer *output, bool *is_cut, samepix_error *error) {
    *is_cut = false;
    if (!scrubbers[format_of_content(file.data, file.size)])
        return true;
    const size_t start = output->size;
    struct source source = {0};
    samepix_error cause;
    source_open_memory(&source, file.data, file.size);
    struct decoder *decoder =
        decoder_open(&source, &(struct decode_options){.max_pixels = HIGHEST_MAX_PIXELS}, &cause);
    *is_cut = decoder && buffer_reserve(output, start + file.size, &cause) &&
              scrub_opened(file, decoder, strip, output, &cause);
    decoder_close(decoder);
    source_free(&source);
    if (!*is_cut)
        output->size = start;
    return *is_cut || cause.status != SAMEPIX_NO_MEMORY || fail_memory(error);
}
