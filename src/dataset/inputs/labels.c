#include "dataset/inputs/labels.h"

#include "codecs/codec.h"
#include "codecs/tensor/npy.h"

static int64_t load_integer(const uint8_t *bytes, size_t size, bool is_signed, bool big_endian) {
    uint64_t value = is_signed && bytes[big_endian ? 0 : size - 1] >= 0x80 ? UINT64_MAX : 0;
    for (size_t index = 0; index < size; index++)
        value = value << 8 | bytes[big_endian ? index : size - 1 - index];
    return (int64_t)value;
}

static bool fail_not_labels(samepix_error *error) {
    return fail(error, SAMEPIX_BAD_INPUT,
                "--labels takes 'dirs' or a .npy array of integers, or a table of names");
}

/* A column will do as well as a list. */
static bool has_one_number_a_row(const struct tensor *array) {
    for (int axis = 1; axis < array->rank; axis++)
        if (array->dims[axis] != 1)
            return false;
    return array->rank;
}

bool labels_parse(struct bytes file, struct buffer *labels, samepix_error *error) {
    struct source source = {0};
    struct npy_header header;
    if (format_of_content(file.data, file.size) != FORMAT_NPY)
        return fail_not_labels(error);
    source_open_memory(&source, file.data, file.size);
    if (!npy_read_any_header(&source, &header, error))
        return false;
    const char *code = header.code;
    if (strlen(code) != 2 || !strchr("iu", code[0]) || !strchr("1248", code[1]))
        return fail_not_labels(error);
    const size_t size = (size_t)(code[1] - '0');
    if (!has_one_number_a_row(&header.tensor) || source.available % size ||
        source.available / size != (size_t)header.tensor.dims[0])
        return fail(error, SAMEPIX_BAD_INPUT, "the labels are truncated, or are not one number for each row");
    for (; source.available; source_skip(&source, size)) {
        const int64_t label = load_integer(source.next, size, *code == 'i', header.big_endian);
        if (!buffer_append(labels, &label, sizeof label, error))
            return false;
    }
    return true;
}
