/* Pages that are alike are one image: bands if each has one sample, and else frames. */
#include "codecs/tiff/tiff.h"

#ifdef HAVE_TIFF
/* The levels of a pyramid, previews and masks are no further pages. */
static bool is_page(const struct tiff_file *file) {
    return !(tiff_long(file, TIFFTAG_SUBFILETYPE) & (FILETYPE_REDUCEDIMAGE | FILETYPE_MASK));
}

static bool are_alike(const struct tiff_file *a, const struct tiff_file *b) {
    static const uint32_t shorts[] = {TIFFTAG_BITSPERSAMPLE, TIFFTAG_SAMPLESPERPIXEL, TIFFTAG_SAMPLEFORMAT,
                                      TIFFTAG_PHOTOMETRIC,   TIFFTAG_PLANARCONFIG,    TIFFTAG_ORIENTATION};
    for (size_t index = 0; index < COUNT_OF(shorts); index++)
        if (tiff_short(a, shorts[index], 0) != tiff_short(b, shorts[index], 0))
            return false;
    return tiff_long(a, TIFFTAG_IMAGEWIDTH) == tiff_long(b, TIFFTAG_IMAGEWIDTH) &&
           tiff_long(a, TIFFTAG_IMAGELENGTH) == tiff_long(b, TIFFTAG_IMAGELENGTH) &&
           tiff_short(a, TIFFTAG_PHOTOMETRIC, 0) != PHOTOMETRIC_PALETTE;
}

/* ImageJ writes a large stack with only its first directory. */
static bool is_bare_stack(const struct tiff_file *file) {
    const char *description;
    return libtiff.TIFFGetField(file->handle, TIFFTAG_IMAGEDESCRIPTION, &description) &&
           !strncmp(description, "ImageJ=", 7) && strstr(description, "\nimages=") &&
           !strstr(description, "\nimages=1\n");
}

bool tiff_count_pages(const struct tiff_file *first, int32_t *count, samepix_error *error) {
    enum { MOST_DIRECTORIES = UINT16_MAX };
    *count = !is_bare_stack(first) || !libtiff.TIFFLastDirectory(first->handle);
    if (libtiff.TIFFLastDirectory(first->handle))
        return true;
    struct tiff_file file = {.source = first->source, .memory_limit = first->memory_limit};
    if (!tiff_file_open(&file, "rcO", error))
        return false;
    for (int directories = 2; *count && libtiff.TIFFReadDirectory(file.handle); directories++)
        if (is_page(&file) || directories > MOST_DIRECTORIES)
            *count = are_alike(first, &file) && directories <= MOST_DIRECTORIES ? *count + 1 : 0;
    /* A directory that cannot be read may have been a page. */
    if (file.first_error.status)
        *count = 0;
    tiff_file_close(&file);
    return file.first_error.status != SAMEPIX_NO_MEMORY || fail_memory(error);
}

bool tiff_next_page(struct tiff_decoder *tiff, samepix_error *error) {
    tiff_blocks_free(&tiff->blocks);
    tiff->blocks = (struct tiff_blocks){0};
    do
        if (!libtiff.TIFFReadDirectory(tiff->file.handle))
            return tiff_fail(&tiff->file, error);
    while (!is_page(&tiff->file));
    return true;
}
#endif
