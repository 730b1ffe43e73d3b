/* What a TIFF's first directory says about its image. What is not understood is refused by name. */
#include "base/limits.h"
#include "codecs/exif.h"
#include "codecs/tiff/tiff.h"

#ifdef HAVE_TIFF
#define fail_unsupported(error, format, ...)                                                                 \
    fail(error, SAMEPIX_UNAVAILABLE, "TIFF with " format " is not supported", __VA_ARGS__)

static bool check_kind(const struct tiff_file *file, samepix_error *error) {
    const uint16_t compression = tiff_short(file, TIFFTAG_COMPRESSION, COMPRESSION_NONE);
    uint16_t count;
    void *values;
    /* Such a file starts with a preview, and has the sensor's values elsewhere. */
    if (has_magic(file->source->next, file->source->available, 8, "CR\2") ||
        libtiff.TIFFGetField(file->handle, TIFFTAG_DNGVERSION, &values) ||
        (tiff_long(file, TIFFTAG_SUBFILETYPE) & FILETYPE_REDUCEDIMAGE &&
         libtiff.TIFFGetField(file->handle, TIFFTAG_SUBIFD, &count, &values)))
        return fail_unsupported(error, "%s", "a camera's raw image");
    if (tiff_long(file, TIFFTAG_IMAGEDEPTH) > 1)
        return fail_unsupported(error, "a volume of depth %u", tiff_long(file, TIFFTAG_IMAGEDEPTH));
    if (libtiff.TIFFIsCODECConfigured(compression))
        return true;
    static const struct name others[] = {{"JPEG 2000", 33003}, {"JPEG 2000", 33005}, {"JPEG 2000", 34712},
                                         {"PNG", 34933},       {"JPEG XR", 34934},   {"JPEG XR", 22610},
                                         {"JPEG XL", 50002},   {"JPEG XL", 52546},   {NULL, 0}};
    const TIFFCodec *known = libtiff.TIFFFindCODEC(compression);
    const char *name = known ? known->name : name_of(others, compression);
    return fail_unsupported(error, "compression %d (%s)", compression, name ? name : "unknown");
}

/* Signed samples widen to 32 bits, as in Pillow. */
static bool read_type(const struct tiff_file *file, struct tiff_samples *samples, samepix_error *error) {
    const int bits = samples->bits = tiff_short(file, TIFFTAG_BITSPERSAMPLE, 1);
    const int format = tiff_short(file, TIFFTAG_SAMPLEFORMAT, SAMPLEFORMAT_UINT);
    samples->is_signed = format == SAMPLEFORMAT_INT;
    if (format > SAMPLEFORMAT_VOID)
        return fail_unsupported(error, "%s", "complex samples");
    if (format == SAMPLEFORMAT_IEEEFP)
        samples->type = bits == 16   ? SAMEPIX_F16
                        : bits == 32 ? SAMEPIX_F32
                        : bits == 64 ? SAMEPIX_F64
                                     : SAMEPIX_TYPE_DEFAULT;
    else if (bits == 32 || bits == 64 || (samples->is_signed && (bits == 8 || bits == 16)))
        samples->type = bits == 64 ? SAMEPIX_I64 : SAMEPIX_I32;
    else if (!samples->is_signed && bits && bits <= 16)
        samples->type = bits <= 8 ? SAMEPIX_U8 : SAMEPIX_U16;
    return samples->type || fail_unsupported(error, "%d-bit %s samples", bits,
                                             format == SAMPLEFORMAT_IEEEFP ? "floating-point"
                                             : samples->is_signed          ? "signed"
                                                                           : "unsigned");
}

static bool read_palette(const struct tiff_file *file, int bits, struct picture *picture,
                         samepix_error *error) {
    uint16_t *colors[3];
    if (!libtiff.TIFFGetField(file->handle, TIFFTAG_COLORMAP, &colors[0], &colors[1], &colors[2]))
        return fail(error, SAMEPIX_BAD_INPUT, "the TIFF lacks its palette");
    picture->palette_size = 1 << bits;
    for (int index = 0; index < 256; index++) {
        for (int channel = 0; channel < 3 && index < picture->palette_size; channel++)
            picture->palette[index][channel] = (uint8_t)(colors[channel][index] >> 8);
        picture->palette[index][3] = 255;
    }
    return true;
}

static bool has_whole_bytes(const struct tiff_samples *samples) {
    return !samples->is_signed && type_is_integer(samples->type) &&
           (samples->bits == 8 || samples->bits == 16);
}

/* The model of the colour samples alone. */
static bool read_photometric(struct tiff_decoder *tiff, enum color_model *model, samepix_error *error) {
    static const struct name others[] = {{"a transparency mask", PHOTOMETRIC_MASK},
                                         {"ICC L*a*b* colour", PHOTOMETRIC_ICCLAB},
                                         {"ITU L*a*b* colour", PHOTOMETRIC_ITULAB},
                                         {"a camera's raw image", PHOTOMETRIC_CFA},
                                         {"LogL values", PHOTOMETRIC_LOGL},
                                         {"LogLuv colour", PHOTOMETRIC_LOGLUV},
                                         {NULL, 0}};
    struct tiff_samples *samples = &tiff->samples;
    const int photometric = tiff_short(&tiff->file, TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISWHITE);
    const bool is_byte = samples->bits == 8 && samples->type == SAMEPIX_U8;
    *model = MODEL_GRAY;
    switch (photometric) {
    case PHOTOMETRIC_MINISWHITE:
        samples->inverts = samples->stored == 1 && samples->type == SAMEPIX_U8 && 8 % samples->bits == 0;
        if (!samples->inverts)
            notices_add(&tiff->decoder.notices,
                        "a deep or many-band TIFF that has white as 0 keeps its values, as in Pillow and "
                        "tifffile, and so looks like a negative");
        return true;
    case PHOTOMETRIC_MINISBLACK: return true;
    case PHOTOMETRIC_RGB: *model = MODEL_RGB; return true;
    case PHOTOMETRIC_YCBCR:
        samples->is_ycbcr = samples->stored > 1;
        *model = samples->is_ycbcr ? MODEL_RGB : MODEL_GRAY;
        return !samples->is_ycbcr || (is_byte && samples->stored == 3) ||
               fail_unsupported(error, "YCbCr in %d samples of %d bits", samples->stored, samples->bits);
    case PHOTOMETRIC_PALETTE:
        *model = MODEL_PALETTE;
        return samples->type == SAMEPIX_U8
                   ? read_palette(&tiff->file, samples->bits, &tiff->decoder.image.picture, error)
                   : fail_unsupported(error, "a palette of %d bits", samples->bits);
    case PHOTOMETRIC_SEPARATED:
        *model = MODEL_CMYK;
        return (has_whole_bytes(samples) &&
                tiff_short(&tiff->file, TIFFTAG_INKSET, INKSET_CMYK) == INKSET_CMYK) ||
               fail_unsupported(error, "%s", "inks other than CMYK of 8 or 16 bits");
    case PHOTOMETRIC_CIELAB:
        *model = MODEL_LAB;
        return is_byte || fail_unsupported(error, "L*a*b* colour of %d bits", samples->bits);
    default:
        return name_of(others, photometric)
                   ? fail_unsupported(error, "%s", name_of(others, photometric))
                   : fail_unsupported(error, "photometric interpretation %d", photometric);
    }
}

/* What the first sample after the colour is. */
static int first_extra_sample(const struct tiff_decoder *tiff, enum color_model model) {
    uint16_t count = 0, *kinds = NULL;
    if (tiff->file.lacks_extra_samples_tag)
        return model == MODEL_RGB && tiff->samples.stored == 4 ? EXTRASAMPLE_UNASSALPHA
                                                               : EXTRASAMPLE_UNSPECIFIED;
    libtiff.TIFFGetField(tiff->file.handle, TIFFTAG_EXTRASAMPLES, &count, &kinds);
    return count ? kinds[0] : EXTRASAMPLE_UNSPECIFIED;
}

/* Every band is kept, as in tifffile, unless a picture is wanted or the colour has to be converted. */
static bool choose_bands(struct tiff_decoder *tiff, enum color_model model, bool color_only,
                         samepix_error *error) {
    struct tiff_samples *samples = &tiff->samples;
    struct picture *picture = &tiff->decoder.image.picture;
    struct notices *notices = &tiff->decoder.notices;
    const int32_t colors = model == MODEL_CMYK ? 4 : model == MODEL_RGB || model == MODEL_LAB ? 3 : 1;
    if (samples->stored < colors)
        return fail(error, SAMEPIX_BAD_INPUT, "the TIFF's colour needs %d samples a pixel, and it has %d",
                    colors, samples->stored);
    const int extra = samples->stored > colors ? first_extra_sample(tiff, model) : EXTRASAMPLE_UNSPECIFIED;
    const bool is_direct = model == MODEL_GRAY || model == MODEL_RGB;
    const bool has_alpha = extra && (is_direct || (model == MODEL_PALETTE && samples->bits == 8));
    const bool is_premultiplied = has_alpha && extra == EXTRASAMPLE_ASSOCALPHA;
    samples->kept = colors + has_alpha;
    if (model == MODEL_GRAY && !has_alpha && samples->stored == 3) {
        samples->kept = 3;
        picture->model = MODEL_RGB;
    } else if (is_direct && !color_only &&
               (samples->kept < samples->stored || (is_premultiplied && samples->bits != 8))) {
        samples->kept = samples->stored;
        picture->model = MODEL_CHANNELS;
        if (is_premultiplied)
            notices_add(notices, "a TIFF's premultiplied colour is kept as stored, in plain channels; add "
                                 "--color rgba for ordinary alpha");
    } else if (model == MODEL_GRAY && !has_alpha && samples->stored > 3) {
        return fail(error, SAMEPIX_BAD_INPUT,
                    "the TIFF has %d bands, and does not say which are colour; give --color keep, and write "
                    ".npy or TIFF",
                    samples->stored);
    } else if (is_premultiplied && (!has_whole_bytes(samples) || !is_direct)) {
        return fail_unsupported(error, "%s", "premultiplied alpha, but for colour of 8 or 16 bits,");
    } else {
        samples->is_premultiplied = is_premultiplied;
        samples->has_palette_and_alpha = has_alpha && !is_direct;
        picture->model = !has_alpha ? model : model == MODEL_GRAY ? MODEL_GRAY_ALPHA : MODEL_RGBA;
        if (is_premultiplied && samples->bits > 8)
            notices_add(notices, "a TIFF's premultiplied colour is cut to 8 bits, as in Pillow; --color keep "
                                 "to .npy or TIFF keeps all 16");
    }
    if (samples->kept < samples->stored)
        notices_add(notices, is_direct
                                 ? "a TIFF's bands beyond colour and alpha are dropped, as in Pillow; "
                                   "--color keep to .npy or TIFF keeps them"
                                 : "a TIFF's bands beyond its palette, CMYK or L*a*b* colour are dropped");
    return true;
}

/* Pillow and OpenCV both turn a TIFF as they load it, so here too the orientation is no choice. */
static void read_metadata(struct tiff_decoder *tiff, enum orientation_reader reader) {
    struct picture *picture = &tiff->decoder.image.picture;
    uint16_t orientation;
    uint32_t size;
    const uint8_t *bytes;
    if (libtiff.TIFFGetField(tiff->file.handle, TIFFTAG_ORIENTATION, &orientation))
        tiff->orientation = orientation <= 8 ? orientation : 0;
    else if (reader != READER_OPENCV &&
             libtiff.TIFFGetField(tiff->file.handle, TIFFTAG_XMLPACKET, &size, &bytes))
        tiff->orientation = xmp_orientation((struct bytes){bytes, size});
    if (libtiff.TIFFGetField(tiff->file.handle, TIFFTAG_ICCPROFILE, &size, &picture->icc))
        picture->icc_size = size;
}

/* The levels of a pyramid and the masks of an image are no further pages. */
static bool has_more_pages(const struct tiff_file *first) {
    enum { MAX_LEVELS = 64 };
    const char *description;
    /* ImageJ writes a large stack with only its first directory. */
    if (libtiff.TIFFGetField(first->handle, TIFFTAG_IMAGEDESCRIPTION, &description) &&
        !strncmp(description, "ImageJ=", 7) && strstr(description, "\nimages=") &&
        !strstr(description, "\nimages=1\n"))
        return true;
    if (libtiff.TIFFLastDirectory(first->handle))
        return false;
    struct tiff_file file = {.source = first->source, .memory_limit = first->memory_limit};
    samepix_error unread;
    bool found = !tiff_file_open(&file, "rcO", &unread);
    for (int level = 0; !found && libtiff.TIFFReadDirectory(file.handle); level++)
        found = level == MAX_LEVELS ||
                !(tiff_long(&file, TIFFTAG_SUBFILETYPE) & (FILETYPE_REDUCEDIMAGE | FILETYPE_MASK));
    tiff_file_close(&file);
    return found;
}

bool tiff_read_tags(struct tiff_decoder *tiff, const struct decode_options *options, samepix_error *error) {
    const struct tiff_file *file = &tiff->file;
    struct tiff_samples *samples = &tiff->samples;
    struct picture *picture = &tiff->decoder.image.picture;
    enum color_model model;
    samples->stored = tiff_short(file, TIFFTAG_SAMPLESPERPIXEL, 1);
    samples->is_planar = samples->stored > 1 &&
                         tiff_short(file, TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG) == PLANARCONFIG_SEPARATE;
    if (!check_kind(file, error) || !read_type(file, samples, error) ||
        !read_photometric(tiff, &model, error) || !choose_bands(tiff, model, options->color_only, error))
        return false;
    samples->fills_byte = picture->model == MODEL_GRAY && samples->bits < 8 && 8 % samples->bits == 0;
    if (samples->fills_byte && samples->bits == 1)
        picture->model = MODEL_BILEVEL;
    read_metadata(tiff, options->orientation_reader);
    if (has_more_pages(file))
        decoder_leave_out(&tiff->decoder, FURTHER_PAGES);
    tiff->width = side_from_real(tiff_long(file, TIFFTAG_IMAGEWIDTH));
    tiff->height = side_from_real(tiff_long(file, TIFFTAG_IMAGELENGTH));
    const bool swaps = tiff->orientation >= ORIENTATION_LEFTTOP;
    picture->shape = (samepix_shape){swaps ? tiff->height : tiff->width, swaps ? tiff->width : tiff->height,
                                     samples->has_palette_and_alpha ? 4 : samples->kept, samples->type};
    return true;
}
#endif
