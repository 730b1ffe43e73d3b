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
    else if (bits == 32 || bits == 64)
        samples->type = bits == 64 ? SAMEPIX_I64 : samples->is_signed ? SAMEPIX_I32 : SAMEPIX_U32;
    else if (samples->is_signed && (bits == 8 || bits == 16))
        samples->type = bits == 8 ? SAMEPIX_I8 : SAMEPIX_I16;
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

/* Neither compressed nor subsampled, and with JPEG's full range. */
static bool is_plain_ycbcr(const struct tiff_file *file) {
    static const float full_range[] = {0, 255, 128, 255, 128, 255};
    uint16_t across = 0, down = 0;
    const float *range = full_range;
    libtiff.TIFFGetFieldDefaulted(file->handle, TIFFTAG_YCBCRSUBSAMPLING, &across, &down);
    libtiff.TIFFGetField(file->handle, TIFFTAG_REFERENCEBLACKWHITE, &range);
    for (size_t index = 0; index < COUNT_OF(full_range); index++)
        if (range[index] != full_range[index])
            return false;
    return across == 1 && down == 1 && tiff_short(file, TIFFTAG_COMPRESSION, 0) == COMPRESSION_NONE;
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
        tiff->decoder.image.picture.bands.have_white_as_zero = !samples->inverts;
        return true;
    case PHOTOMETRIC_MINISBLACK: return true;
    case PHOTOMETRIC_RGB: *model = MODEL_RGB; return true;
    case PHOTOMETRIC_YCBCR:
        samples->is_ycbcr = samples->stored > 1;
        *model = samples->is_ycbcr ? MODEL_RGB : MODEL_GRAY;
        if (samples->is_ycbcr && (!is_byte || samples->stored != 3))
            return fail_unsupported(error, "YCbCr in %d samples of %d bits", samples->stored, samples->bits);
        samples->converts_ycbcr = samples->is_ycbcr && is_plain_ycbcr(&tiff->file);
        samples->is_ycbcr &= !samples->converts_ycbcr;
        return true;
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

static bool wants_picture(const struct decode_options *options) {
    const struct codec *output = codec_of(options->output_format);
    return options->color_only || (output->is_picture && !output->holds_many_channels);
}

/* Every band is kept, as in tifffile. Only --color drops any. */
static bool choose_bands(struct tiff_decoder *tiff, enum color_model model,
                         const struct decode_options *options, samepix_error *error) {
    struct tiff_samples *samples = &tiff->samples;
    struct picture *picture = &tiff->decoder.image.picture;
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
    } else if (is_direct && !wants_picture(options) &&
               (samples->kept < samples->stored || (is_premultiplied && samples->bits != 8))) {
        samples->kept = samples->stored;
        picture->model = MODEL_CHANNELS;
        picture->bands.start_with_rgb = model == MODEL_RGB;
        picture->bands.first_extra = (uint8_t)extra;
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
        samples->narrows = options->to_8_bits;
    }
    return samples->kept == samples->stored || options->color_only ||
           fail(error, SAMEPIX_BAD_INPUT,
                "the TIFF has bands beyond its colour, which would be lost; %sadd --color %s to drop them",
                is_direct ? "write .npy or TIFF, or " : "", has_alpha ? "rgba" : "rgb");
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

static bool choose_pages(struct tiff_decoder *tiff, const struct decode_options *options,
                         samepix_error *error) {
    struct image *image = &tiff->decoder.image;
    if (!tiff_count_pages(&tiff->file, &tiff->pages, error))
        return false;
    if (tiff->pages > 1 && tiff->samples.stored == 1 && !wants_picture(options)) {
        image->picture.bands.are_pages = true;
        image->picture.model = MODEL_CHANNELS;
        image->picture.shape.channels = tiff->pages;
    } else if (tiff->pages > 1 && decoder_keeps_frames(&tiff->decoder, options)) {
        image->count = tiff->pages;
        image->rank = 4;
    } else if (tiff->pages != 1) {
        decoder_leave_out(&tiff->decoder, FURTHER_PAGES);
        tiff->pages = 1;
    }
    return true;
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
        !read_photometric(tiff, &model, error) || !choose_bands(tiff, model, options, error))
        return false;
    samples->fills_byte = picture->model == MODEL_GRAY && samples->bits < 8 && 8 % samples->bits == 0;
    if (samples->fills_byte && samples->bits == 1)
        picture->model = MODEL_BILEVEL;
    read_metadata(tiff, options->orientation_reader);
    tiff->width = side_from_real(tiff_long(file, TIFFTAG_IMAGEWIDTH));
    tiff->height = side_from_real(tiff_long(file, TIFFTAG_IMAGELENGTH));
    const bool swaps = tiff->orientation >= ORIENTATION_LEFTTOP;
    picture->shape = (samepix_shape){swaps ? tiff->height : tiff->width, swaps ? tiff->width : tiff->height,
                                     samples->has_palette_and_alpha ? 4 : samples->kept, samples->type};
    return choose_pages(tiff, options, error);
}
#endif
