#include "codecs/tiff/file.h"

#ifdef HAVE_TIFF
#include <errno.h>
#include <string.h>

DEFINE_LIBRARY(libtiff, EACH_TIFF_CALL, "libtiff.so.6")

static tmsize_t read_bytes(thandle_t context, void *target, tmsize_t wanted) {
    struct tiff_file *file = context;
    size_t count = (size_t)wanted;
    /* To add a page, libtiff reads the one before. */
    const struct source written = {file->output && file->size ? file->output->data + file->start : NULL,
                                   file->size, -1};
    if (!source_read_at(file->source ? file->source : &written, file->position, target, &count,
                        &file->first_error))
        return -1;
    file->position += count;
    return (tmsize_t)count;
}

static tmsize_t write_bytes(thandle_t context, void *bytes, tmsize_t count) {
    struct tiff_file *file = context;
    struct buffer *output = file->output;
    const size_t at = file->start + file->position, end = at + (size_t)count;
    if (!output || (end > output->capacity && !buffer_reserve(output, 2 * end, &file->first_error)))
        return -1;
    if (at > output->size)
        memset(output->data + output->size, 0, at - output->size);
    if (count)
        memcpy(output->data + at, bytes, (size_t)count);
    output->size = MAX(output->size, end);
    file->position += (uint64_t)count;
    file->size = output->size - file->start;
    return count;
}

static toff_t seek(thandle_t context, toff_t offset, int whence) {
    struct tiff_file *file = context;
    return file->position = offset + (whence == SEEK_CUR   ? file->position
                                      : whence == SEEK_END ? file->size
                                                           : 0);
}

static int close_nothing(thandle_t context) {
    return 0;
}

static toff_t size_of(thandle_t context) {
    return ((struct tiff_file *)context)->size;
}

/* A file that is in memory already need not be copied. */
static int lend_memory(thandle_t context, void **bytes, toff_t *size) {
    const struct tiff_file *file = context;
    if (!file->source || file->source->available != file->size)
        return 0;
    *bytes = (void *)file->source->next;
    *size = file->size;
    return 1;
}

static void return_nothing(thandle_t context, void *bytes, toff_t size) {
}

/* Both handlers return 1, which keeps libtiff's global ones from printing. */
__attribute__((format(printf, 4, 0))) static int note_error(TIFF *handle, void *context, const char *module,
                                                            const char *format, va_list arguments) {
    struct tiff_file *file = context;
    char text[160];
    file->saw_damage = true;
    if (file->first_error.status)
        return 1;
    /* An allocation that succeeds may leave this in errno too, so the text has to agree. */
    const bool may_lack_memory = errno == ENOMEM;
    vsnprintf(text, sizeof text, format, arguments);
    text[strcspn(text, "\n")] = '\0';
    if (may_lack_memory &&
        (strcasestr(text, "memory") || strcasestr(text, "space") || strcasestr(text, "alloc")))
        (void)fail_memory(&file->first_error);
    else if (strstr(text, "Can not read TIFF directory") || strstr(text, "Cannot read TIFF header"))
        error_set(&file->first_error, SAMEPIX_BAD_INPUT,
                  "the file is truncated before the end of its header");
    else
        error_set(&file->first_error, SAMEPIX_BAD_INPUT, "cannot %s TIFF: %s",
                  file->output ? "encode" : "decode", text + strspn(text, ": "));
    return 1;
}

static int note_warning(TIFF *handle, void *context, const char *module, const char *format,
                        va_list arguments) {
    struct tiff_file *file = context;
    file->lacks_extra_samples_tag |= strstr(format, "Sum of Photometric") != NULL;
    /* Other decoders warn only of things that are unusual. */
    file->saw_damage |=
        module && (strstr(module, "JPEGLib") || strstr(module, "Fax") || strstr(module, "PackBits"));
    return 1;
}

void tiff_forget_errors(struct tiff_file *file) {
    file->first_error.status = SAMEPIX_OK;
    errno = 0;
}

bool tiff_file_open(struct tiff_file *file, const char *mode, samepix_error *error) {
    if (!libtiff_load(error))
        return false;
    TIFFOpenOptions *options = libtiff.TIFFOpenOptionsAlloc();
    if (!options)
        return fail_memory(error);
    file->start = file->output ? file->output->size : 0;
    file->size = file->source ? (uint64_t)MAX(source_length(file->source), 0) : 0;
    libtiff.TIFFOpenOptionsSetMaxSingleMemAlloc(options, file->memory_limit + (int64_t)file->size);
    libtiff.TIFFOpenOptionsSetErrorHandlerExtR(options, note_error, file);
    libtiff.TIFFOpenOptionsSetWarningHandlerExtR(options, note_warning, file);
    tiff_forget_errors(file);
    file->handle = libtiff.TIFFClientOpenExt("", mode, file, read_bytes, write_bytes, seek, close_nothing,
                                             size_of, lend_memory, return_nothing, options);
    libtiff.TIFFOpenOptionsFree(options);
    if (!file->handle)
        return tiff_fail(file, error);
    tiff_forget_errors(file);
    file->saw_damage = false;
    return true;
}

void tiff_file_close(struct tiff_file *file) {
    if (file->handle)
        libtiff.TIFFClose(file->handle);
    file->handle = NULL;
}

bool tiff_fail(const struct tiff_file *file, samepix_error *error) {
    if (!file->first_error.status)
        return fail(error, SAMEPIX_BAD_INPUT,
                    file->output ? "cannot encode TIFF" : "cannot decode TIFF: it is damaged");
    *error = file->first_error;
    return false;
}

uint16_t tiff_short(const struct tiff_file *file, uint32_t tag, uint16_t fallback) {
    libtiff.TIFFGetFieldDefaulted(file->handle, tag, &fallback);
    return fallback;
}

uint32_t tiff_long(const struct tiff_file *file, uint32_t tag) {
    uint32_t value = 0;
    libtiff.TIFFGetFieldDefaulted(file->handle, tag, &value);
    return value;
}

static uint64_t number_at(const struct tiff_file *file, const uint8_t *bytes, size_t size) {
    uint64_t number = 0;
    memcpy(&number, bytes, size);
    return libtiff.TIFFIsByteSwapped(file->handle) ? __builtin_bswap64(number) >> (64 - 8 * size) : number;
}

bool tiff_raw_tag(const struct tiff_file *file, uint16_t tag, void *value, size_t capacity,
                  samepix_error *error) {
    const size_t word = libtiff.TIFFIsBigTIFF(file->handle) ? 8 : 4, head = word == 8 ? 8 : 2;
    uint64_t at = libtiff.TIFFCurrentDirOffset(file->handle);
    uint8_t entry[20] = {0}; /* a tag, a type, a count, and the value or its offset */
    size_t size = head;
    if (!source_read_at(file->source, at, entry, &size, error))
        return false;
    at += head;
    for (uint64_t left = MIN(number_at(file, entry, head), UINT16_MAX); left--; at += 4 + 2 * word) {
        size = 4 + 2 * word;
        if (!source_read_at(file->source, at, entry, &size, error))
            return false;
        const uint64_t type = number_at(file, entry + 2, 2), count = number_at(file, entry + 4, word);
        size = count * (type == TIFF_SHORT ? 2 : 1);
        if (number_at(file, entry, 2) == tag && (type == TIFF_SHORT || type == TIFF_ASCII) &&
            count <= capacity && size <= capacity)
            return source_read_at(file->source,
                                  size <= word ? at + 4 + word : number_at(file, entry + 4 + word, word),
                                  value, &size, error);
    }
    return true;
}
#endif
