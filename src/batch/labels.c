#include "batch/labels.h"

#include "batch/files.h"
#include "formats/npy.h"

enum { TYPE_WITHIN_BYTES = 64 };

static int64_t load_integer(const uint8_t *bytes, size_t size, bool is_signed, bool big_endian) {
    uint64_t value = is_signed && bytes[big_endian ? 0 : size - 1] >= 0x80 ? UINT64_MAX : 0;
    for (size_t index = 0; index < size; index++)
        value = value << 8 | bytes[big_endian ? index : size - 1 - index];
    return (int64_t)value;
}

/* Most integer types are no sample type, so the header is read with "u1" in the place of the real one. */
static bool parse_copy(struct buffer *file, struct buffer *labels, samepix_error *error) {
    static const char key[] = "'descr': '";
    uint8_t *type =
        file->size > TYPE_WITHIN_BYTES ? memmem(file->data, TYPE_WITHIN_BYTES - 3, key, strlen(key)) : NULL;
    type = type ? type + strlen(key) + 1 : NULL;
    if (!type || (*type != 'i' && *type != 'u') || type[1] < '1' || type[1] > '8')
        return fail(error, SAMEPIX_BAD_INPUT, "--labels takes 'dirs' or a .npy array of integers");
    const bool is_signed = *type == 'i';
    const size_t size = (size_t)(type[1] - '0');
    type[0] = 'u';
    type[1] = '1';
    struct source source = {0};
    struct npy_header header;
    source_open_memory(&source, file->data, file->size);
    if (!npy_read_header(&source, &header, error))
        return false;
    if (!header.tensor.rank || (size_t)header.tensor.dims[0] != header.data_bytes ||
        source.available % size || source.available / size != header.data_bytes)
        return fail(error, SAMEPIX_BAD_INPUT, "the labels are truncated, or are not one number for each row");
    for (; source.available; source_skip(&source, size)) {
        const int64_t label = load_integer(source.next, size, is_signed, header.big_endian);
        if (!buffer_append(labels, &label, sizeof label, error))
            return false;
    }
    return true;
}

bool labels_parse(struct bytes file, struct buffer *labels, samepix_error *error) {
    struct buffer copy = {0};
    const bool done = buffer_append(&copy, file.data, file.size, error) && parse_copy(&copy, labels, error);
    buffer_free(&copy);
    return done;
}

bool labels_write(const char *path, const struct buffer *labels, samepix_error *error) {
    const struct tensor shape = {.rank = 1, .dims = {(int64_t)(labels->size / sizeof(int64_t))}};
    struct buffer file = {0};
    const bool done = npy_write_header_as("<i8", &shape, &file, error) &&
                      buffer_append(&file, labels->data, labels->size, error) &&
                      replace_file(path, bytes_of_buffer(&file), error);
    buffer_free(&file);
    return done;
}
