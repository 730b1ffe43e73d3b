#include "codecs/metadata.h"

#include <stdlib.h>

bool profile_describes(const struct picture *picture, enum color_model model) {
    enum { HEADER_BYTES = 128, SPACE_OFFSET = 16, SIGNATURE_OFFSET = 36 };
    const char *space = model_is_gray(model) ? "GRAY" : model == MODEL_CMYK ? "CMYK" : "RGB ";
    return picture->icc_size > HEADER_BYTES && model != MODEL_BGR && model != MODEL_CHANNELS &&
           !memcmp(picture->icc + SIGNATURE_OFFSET, "acsp", 4) &&
           !memcmp(picture->icc + SPACE_OFFSET, space, 4);
}

/* Encoders round these numbers, which are in units of 0.00001, in different ways. */
static bool are_near(const struct color_chunk *chunk, const int32_t *usual, size_t count) {
    enum { TOLERANCE = 500 };
    for (size_t index = 0; index < count && 4 * index < chunk->size; index++)
        if (llabs((int64_t)__builtin_bswap32(READ_AS(uint32_t, chunk->data + 4 * index)) - usual[index]) >
            TOLERANCE)
            return false;
    return true;
}

/* In the order of precedence that the standard gives. */
bool has_unusual_color_chunks(const struct picture *picture) {
    static const int32_t gamma[] = {45455},
                         primaries[] = {31270, 32900, 64000, 33000, 30000, 60000, 15000, 6000};
    const struct color_chunk *chunks = picture->color_chunks;
    if (chunks[CHUNK_CICP].size)
        return memcmp(chunks[CHUNK_CICP].data, "\1\15\0\1", 4) != 0;
    return !picture->icc_size && !chunks[CHUNK_SRGB].size &&
           !(are_near(&chunks[CHUNK_GAMA], gamma, COUNT_OF(gamma)) &&
             are_near(&chunks[CHUNK_CHRM], primaries, COUNT_OF(primaries)));
}

void picture_note_code_points(struct picture *picture, unsigned primaries, unsigned transfer) {
    enum { BT709 = 1, UNSPECIFIED = 2, BT601 = 6, SRGB = 13 };
    primaries = !primaries || primaries == UNSPECIFIED || primaries == BT601 ? BT709 : primaries;
    transfer = transfer <= UNSPECIFIED || transfer == BT601 ? SRGB : transfer;
    if (!picture->icc_size && (primaries != BT709 || transfer != SRGB))
        picture->color_chunks[CHUNK_CICP] =
            (struct color_chunk){4, {(uint8_t)primaries, (uint8_t)transfer, 0, 1}};
}

bool picture_is_shown_turned(const struct picture *picture) {
    for (int reader = 0; reader < READER_COUNT; reader++)
        if (picture->orientations[reader] > 1)
            return true;
    return false;
}

/* Each place is read by fewer libraries than the one before, so one of them suits any ordinary file. */
static const char *keep_orientation(const struct picture *source, struct picture *result) {
    int seen[READER_COUNT];
    for (int reader = 0; reader < READER_COUNT; reader++)
        seen[reader] = MAX(source->orientations[reader], 1);
    const int value = result->orientation =
        seen[READER_PILLOW] > 1 ? seen[READER_PILLOW] : seen[READER_OPENCV];
    result->orientation_place = seen[READER_OPENCV] == 1        ? PLACE_XMP
                                : seen[READER_TORCHVISION] == 1 ? PLACE_LATE_EXIF
                                                                : PLACE_EXIF;
    const bool agree = seen[READER_PILLOW] == value && seen[READER_PILLOW_13] == value &&
                       (result->orientation_place == PLACE_XMP || seen[READER_OPENCV] == value) &&
                       seen[READER_TORCHVISION] == (result->orientation_place == PLACE_EXIF ? value : 1);
    return agree ? NULL
                 : "libraries read a malformed orientation tag in different ways, and the output has only "
                   "one of "
                   "them; add --exif apply to turn the pixels instead";
}

static const char *lost_color(const struct picture *source, const struct picture *result,
                              enum format format) {
    if (source->model == MODEL_CMYK && profile_describes(source, MODEL_CMYK))
        return "CMYK becomes RGB without its ICC profile, as in Pillow; add --to-srgb to keep its look";
    if (codec_of(format)->lacks_metadata && result->icc_size)
        return "the format has no place for an ICC profile; add --to-srgb to keep the look";
    if (!codec_of(format)->holds_color_chunks && has_unusual_color_chunks(result) &&
        !(format == FORMAT_AVIF && result->color_chunks[CHUNK_CICP].size))
        return "an image's own gamma or primaries are dropped, so it may display otherwise; add --format png "
               "to keep them";
    return NULL;
}

bool picture_keep_metadata(const struct picture *source, struct picture *result,
                           struct metadata_policy policy, struct buffer *icc, struct notices *notices,
                           samepix_error *error) {
    const bool is_picture = format_is_picture(policy.format);
    const bool was_turned = policy.applies_orientation && source->orientation > 1;
    if (is_picture && source->bands.have_white_as_zero && !codec_of(policy.format)->holds_many_channels)
        return fail(error, SAMEPIX_BAD_INPUT,
                    "the TIFF has white as 0, so its values would be a negative in %s; write TIFF or .npy",
                    codec_of(policy.format)->title);
    result->bands = source->bands;
    result->orientation = 0;
    result->is_lossless_by_choice = source->is_lossless_by_choice;
    const char *disagreement = was_turned ? NULL : keep_orientation(source, result);
    if (policy.strip || result->orientation == 1)
        result->orientation = 0;
    for (int reader = 0; reader < READER_COUNT; reader++)
        result->orientations[reader] = result->orientation ? source->orientations[reader] : 0;

    const size_t timing_bytes = (size_t)source->timing.count * sizeof(uint32_t);
    result->icc_size = !policy.strip && profile_describes(source, result->model) ? source->icc_size : 0;
    icc->size = 0;
    if ((timing_bytes && !buffer_append(icc, source->timing.milliseconds, timing_bytes, error)) ||
        (result->icc_size && !buffer_append(icc, source->icc, source->icc_size, error)))
        return false;
    result->timing = (struct timing){source->timing.count, (const uint32_t *)icc->data, source->timing.plays};
    result->icc = result->icc_size ? icc->data + timing_bytes : NULL;
    const bool keeps_chunks = !policy.strip && result->model != MODEL_BGR &&
                              model_is_gray(result->model) == model_is_gray(source->model);
    for (int chunk = 0; chunk < COLOR_CHUNKS; chunk++)
        result->color_chunks[chunk] = keeps_chunks ? source->color_chunks[chunk] : (struct color_chunk){0};
    if (is_picture && !policy.strip) {
        notices_add(notices, disagreement);
        notices_add(notices, lost_color(source, result, policy.format));
    }
    return true;
}
