/* A handle of libtiff on a source or a buffer, which keeps its messages to itself. */
#ifndef CODECS_TIFF_FILE_H
#define CODECS_TIFF_FILE_H

#include "base/io/source.h"
#include "codecs/optional.h"

#ifdef HAVE_TIFF
#include <tiffio.h>

/* clang-format off */
#define EACH_TIFF_CALL(CALL) \
    CALL(TIFFGetVersion) CALL(TIFFOpenOptionsAlloc) CALL(TIFFOpenOptionsFree) CALL(TIFFOpenOptionsSetMaxSingleMemAlloc) \
    CALL(TIFFOpenOptionsSetErrorHandlerExtR) CALL(TIFFOpenOptionsSetWarningHandlerExtR) CALL(TIFFClientOpenExt) \
    CALL(TIFFClose) CALL(TIFFGetField) CALL(TIFFGetFieldDefaulted) CALL(TIFFSetField) CALL(TIFFIsTiled) \
    CALL(TIFFIsByteSwapped) CALL(TIFFIsCODECConfigured) CALL(TIFFFindCODEC) CALL(TIFFLastDirectory) \
    CALL(TIFFReadDirectory) CALL(TIFFGetStrileOffset) CALL(TIFFGetStrileByteCount) CALL(TIFFReadEncodedStrip) \
    CALL(TIFFReadEncodedTile) CALL(TIFFReadFromUserBuffer) CALL(TIFFReadScanline) CALL(TIFFScanlineSize64) \
    CALL(TIFFTileRowSize64) CALL(TIFFReverseBits) CALL(TIFFSwabArrayOfShort) CALL(TIFFSwabArrayOfLong) \
    CALL(TIFFSwabArrayOfLong8) CALL(TIFFRGBAImageBegin) CALL(TIFFRGBAImageGet) CALL(TIFFRGBAImageEnd) \
    CALL(TIFFWriteEncodedStrip) CALL(TIFFWriteDirectory) CALL(TIFFCurrentDirOffset) CALL(TIFFSetSubDirectory) \
    CALL(TIFFIsBigTIFF)
/* clang-format on */

extern struct libtiff { EACH_TIFF_CALL(POINTER_TO) } libtiff;
bool libtiff_load(samepix_error *error);

struct tiff_file {
    /* Set before opening: a source of known length, or an output. */
    const struct source *source;
    struct buffer *output;
    int64_t memory_limit; /* for one allocation of libtiff's */

    TIFF *handle;
    uint64_t start, position, size; /* `start` is where the file begins in `output` */
    samepix_error first_error;      /* since tiff_forget_errors() */
    bool saw_damage;
    bool lacks_extra_samples_tag;
};

/* The struct must stay where it is until it is closed. */
bool tiff_file_open(struct tiff_file *file, const char *mode, samepix_error *error);
void tiff_file_close(struct tiff_file *file);
void tiff_forget_errors(struct tiff_file *file);
/* Reports why a call of libtiff has failed. */
bool tiff_fail(const struct tiff_file *file, samepix_error *error);

/* A tag of one number, or its default, or `fallback` where the standard gives none. */
uint16_t tiff_short(const struct tiff_file *file, uint32_t tag, uint16_t fallback);
uint32_t tiff_long(const struct tiff_file *file, uint32_t tag);
/* The bytes of a tag as the file has them, for one that libtiff drops or that its releases give in different
 * ways. `value` stays as it is if there is none, or if it takes more than `capacity`. */
bool tiff_raw_tag(const struct tiff_file *file, uint16_t tag, void *value, size_t capacity,
                  samepix_error *error);
#endif

#endif
