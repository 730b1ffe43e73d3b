#include "tools/check/inspection.h"

#include <stdio.h>

#include "pipeline/label_probe.h"
#include "recipe/options.h"

/* Image.MAX_IMAGE_PIXELS. */
enum { PILLOW_WARNING_PIXELS = 89478485 };

const struct name finding_names[] = {
    {"broken", FINDING_BROKEN},
    {"unchecked", FINDING_UNCHECKED},
    {"damaged", FINDING_DAMAGED},
    {"wrong-extension", FINDING_WRONG_EXTENSION},
    {"exif-rotation", FINDING_EXIF_ROTATION},
    {"cmyk", FINDING_CMYK},
    {"16-bit", FINDING_16_BIT},
    {"1-bit", FINDING_1_BIT},
    {"palette", FINDING_PALETTE},
    {"alpha", FINDING_ALPHA},
    {"huge", FINDING_HUGE},
    {"label-map", FINDING_LABEL_MAP},
    {"packing", FINDING_PACKING},
    {"unpaired", FINDING_UNPAIRED},
    {"bad-part", FINDING_BAD_PART},
    {"bare", FINDING_BARE},
    {NULL, 0},
};

const char *const finding_consequences[FINDING_KINDS] = {
    [FINDING_BROKEN] = "cannot be read; some loaders stop, others fill in grey",
    [FINDING_UNCHECKED] = "may be sound, but of a kind or size that samepix does not read",
    [FINDING_DAMAGED] = "Pillow reads through the damage without a word",
    [FINDING_WRONG_EXTENSION] = "loaders that go by the name fail",
    [FINDING_EXIF_ROTATION] = "OpenCV turns them, Pillow and torchvision do not; see --exif",
    [FINDING_CMYK] = "Pillow gives four channels, and conversions to RGB disagree; see --color",
    [FINDING_16_BIT] = "OpenCV scales to 8 bits, Pillow clips 16-bit grey to white; see --color",
    [FINDING_1_BIT] = "Pillow gives booleans and resizes with nearest, OpenCV 0 and 255; see --color",
    [FINDING_PALETTE] = "Pillow gives indices and resizes with nearest, OpenCV colours; see --color",
    [FINDING_ALPHA] = "Pillow keeps it, OpenCV drops it and shows what is hidden; see --background",
    [FINDING_HUGE] = "Pillow warns, and refuses at twice the size",
    [FINDING_LABEL_MAP] = "any filter but nearest blends their classes; see --mask",
    [FINDING_PACKING] = "loaders lose samples or fields of these archives without a word",
    [FINDING_UNPAIRED] =
        "an image without its mask or annotations is skipped, and those without an image are left out",
    [FINDING_BAD_PART] = "a mask or annotations that are broken or do not fit; the whole sample is skipped",
    [FINDING_BARE] =
        "converted all the same, with no companion or, if it lacks a label file, as a background",
};

static unsigned findings_in_header(const struct picture *picture) {
    const bool holds[FINDING_KINDS] = {
        [FINDING_EXIF_ROTATION] = picture->orientation > 1,
        [FINDING_CMYK] = picture->model == MODEL_CMYK,
        [FINDING_16_BIT] = picture->shape.type == SAMEPIX_U16,
        [FINDING_1_BIT] = picture->model == MODEL_BILEVEL,
        [FINDING_PALETTE] = picture->model == MODEL_PALETTE,
        [FINDING_ALPHA] = picture_has_transparency(picture) || picture->has_key,
        [FINDING_HUGE] = (int64_t)picture->shape.width * picture->shape.height > PILLOW_WARNING_PIXELS,
    };
    unsigned findings = 0;
    for (int finding = 0; finding < FINDING_KINDS; finding++)
        findings |= holds[finding] ? FINDING_BIT(finding) : 0;
    return findings;
}

/* Asking for the last pixel alone has the decoder go through all the data with the least work. */
static bool read_to_end(struct decoder *decoder, struct buffer *row, struct label_probe *probe,
                        samepix_error *error) {
    const samepix_shape shape = decoder->image.picture.shape;
    label_probe_start(probe, &decoder->image.picture, decoder->format);
    const samepix_window window = probe->pixel_bytes
                                      ? (samepix_window){0, 0, shape.width, shape.height}
                                      : (samepix_window){shape.width - 1, shape.height - 1, 1, 1};
    if (!buffer_reserve(row, row_bytes(shape), error) || !decoder_start(decoder, window, error))
        return false;
    if (decoder->image.pixels)
        label_probe_image(probe, &decoder->image);
    for (int32_t y = window.y; !decoder->image.pixels && y < shape.height; y++) {
        const uint8_t *pixels = decoder_read(decoder, y, row->data, error);
        if (!pixels)
            return false;
        label_probe_row(probe, y, pixels, shape.width);
    }
    return decoder_finish(decoder, row->data, error);
}

/* People delete what is called broken, so a file that other programs may read is not. */
static enum finding finding_for_failure(const struct inspection *inspection, bool has_foreign_name) {
    const samepix_status status = inspection->error.status;
    return status == SAMEPIX_UNAVAILABLE || status == SAMEPIX_TOO_LARGE || status == SAMEPIX_NO_MEMORY ||
                   (has_foreign_name && !inspection->format)
               ? FINDING_UNCHECKED
               : FINDING_BROKEN;
}

bool survey_open(struct survey *survey, struct dataset *dataset, const struct whole_options *options,
                 int64_t max_pixels, samepix_error *error) {
    const struct layout_wishes wishes = {.recognises = true,
                                         .finds_masks = true,
                                         .mirrors = true,
                                         .misses_tables = options->companions != SAMEPIX_OFF};
    struct options nothing;
    options_init(&nothing);
    nothing.decode.max_pixels = max_pixels;
    if (!options_finish(&nothing, error) || !recipe_from_options(&survey->recipe, &nothing, error))
        return false;
    mask_recipes_init(&survey->mask_recipes, &survey->recipe, 0);
    return pairing_open(&survey->pairing, dataset, options, wishes, error);
}

/* `picture` is NULL if the image cannot be read. */
static unsigned try_parts(struct inspector *inspector, const struct survey *survey, size_t index,
                          const struct picture *picture, samepix_error *cause) {
    const struct pairing *pairing = &survey->pairing;
    struct parts *parts = &inspector->parts;
    size_t count;
    if (!pairing_check(pairing, index, cause))
        return FINDING_BIT(FINDING_UNPAIRED);
    if (!picture)
        return 0;
    if (!parts->follower.pairing)
        parts_init(parts, pairing, &survey->recipe, &survey->mask_recipes);
    const struct framing framing = {{picture->shape.width, picture->shape.height},
                                    picture->orientation > 1 ? picture->orientation : 0};
    const struct part_request request = {index,
                                         framing,
                                         FORMAT_RAW,
                                         FORMAT_RAW,
                                         pairing->options->companions == SAMEPIX_OFF ? CARRIES_GEOMETRY
                                                                                     : CARRIES_ALL,
                                         .copies_files = true};
    if (!parts_convert(parts, &request, &inspector->reader.fields, cause))
        return FINDING_BIT(parts->lacks_keyed_part ? FINDING_UNPAIRED : FINDING_BAD_PART);
    const bool lacks_companion = pairing->options->companions == SAMEPIX_ON &&
                                 dataset_is_file(pairing->dataset, index) &&
                                 !dataset_sides(pairing->dataset, index, &count);
    error_set(cause, SAMEPIX_BAD_INPUT, "it has no %s", lacks_companion ? "companion" : "label file");
    return parts->lacks_label_file || lacks_companion ? FINDING_BIT(FINDING_BARE) : 0;
}

static void inspect_parts(struct inspector *inspector, const struct survey *survey, size_t index,
                          const struct picture *picture, struct inspection *inspection) {
    const bool is_waived = survey->pairing.options->companions == SAMEPIX_OFF;
    const unsigned findings = try_parts(inspector, survey, index, picture, &inspection->part_error);
    inspection->findings |= findings;
    if (!dataset_note_fields(survey->pairing.dataset, index, &inspector->reader.fields,
                             (struct carriage){picture && !is_waived, .is_waived = is_waived},
                             &inspection->notes, &inspection->error))
        inspection->findings |= FINDING_BIT(FINDING_UNCHECKED);
}

void inspect_sample(struct turn *turn, const struct survey *survey, const struct decode_options *options) {
    struct inspector *inspector = turn->worker;
    struct inspection *inspection = turn->product;
    const size_t index = turn->index;
    const struct dataset *dataset = survey->pairing.dataset;
    samepix_error *error = &inspection->error;
    struct source *source = &inspector->reader.source;
    *inspection = (struct inspection){0};
    turn_take_file(turn, dataset_sample_bytes(dataset, index));
    if (!dataset_read(dataset, index, &inspector->reader, error) ||
        !source_fill(source, FORMAT_MAGIC_BYTES, error)) {
        inspection->findings = FINDING_BIT(dataset_blames_system(dataset, index, error)
                                               ? FINDING_UNCHECKED
                                               : finding_for_failure(inspection, false));
        return;
    }
    const char *extension = extension_of(dataset_file_name(dataset, index));
    /* An MPO file is a JPEG with more frames after it. */
    const enum format named = format_of_path(strcasecmp(extension, ".mpo") != 0 ? extension : ".jpg");
    const bool has_foreign_name = !named && is_image_extension(extension) && source->available;
    inspection->format = format_of_content(source->next, source->available);

    struct decoder *decoder = decoder_open(source, options, error);
    struct label_probe probe;
    if (decoder)
        turn_take_pixels(turn, &decoder->image, 0);
    const bool is_read = decoder && read_to_end(decoder, &inspector->row, &probe, error);
    if (!is_read && decoder && decoder->warning)
        inspection->findings = FINDING_BIT(FINDING_DAMAGED);
    else if (!is_read)
        inspection->findings = FINDING_BIT(finding_for_failure(inspection, has_foreign_name));
    else if (label_probe_found(&probe))
        inspection->findings = FINDING_BIT(FINDING_LABEL_MAP);
    const bool is_image = inspection->format || error->status == SAMEPIX_UNAVAILABLE;
    if (is_image && *extension && named != inspection->format)
        inspection->findings |= FINDING_BIT(FINDING_WRONG_EXTENSION);
    if (decoder && format_is_picture(decoder->format)) {
        const struct picture *picture = &decoder->image.picture;
        inspection->shape = picture->shape;
        inspection->orientation = picture->orientation;
        inspection->findings |=
            findings_in_header(picture) | (is_read && decoder->warning ? FINDING_BIT(FINDING_DAMAGED) : 0);
    }
    inspect_parts(inspector, survey, index, decoder ? &decoder->image.picture : NULL, inspection);
    decoder_close(decoder);
}

void inspector_free(struct inspector *inspector) {
    dataset_reader_free(&inspector->reader);
    parts_free(&inspector->parts);
    buffer_free(&inspector->row);
}

const char *finding_text(const struct inspection *inspection, enum finding finding,
                         char text[FINDING_TEXT_SIZE]) {
    static const char *const fixed[FINDING_KINDS] = {
        [FINDING_DAMAGED] = "the compressed data is damaged or ends early",
        [FINDING_CMYK] = "stored as CMYK",
        [FINDING_16_BIT] = "16 bits a sample",
        [FINDING_1_BIT] = "1 bit a sample",
        [FINDING_PALETTE] = "stored as indices into a palette",
        [FINDING_ALPHA] = "has transparency",
        [FINDING_LABEL_MAP] = "few values in flat areas, as in a mask",
    };
    if (finding == FINDING_WRONG_EXTENSION)
        snprintf(text, FINDING_TEXT_SIZE, "the content is %s",
                 inspection->format ? name_of(format_names, (int)inspection->format) : "of another format");
    else if (finding == FINDING_EXIF_ROTATION)
        snprintf(text, FINDING_TEXT_SIZE, "EXIF orientation %d", inspection->orientation);
    else if (finding == FINDING_HUGE)
        snprintf(text, FINDING_TEXT_SIZE, "%dx%d pixels", inspection->shape.width, inspection->shape.height);
    else if (finding >= FINDING_UNPAIRED)
        return inspection->part_error.message;
    else
        return fixed[finding] ? fixed[finding] : inspection->error.message;
    return text;
}
