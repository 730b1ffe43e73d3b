#include "codecs/tensor/npy.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/names.h"
#include "base/number.h"
#include "base/sample.h"

enum { MAGIC_BYTES = 6, MAX_HEADER_BYTES = 10000, HEADER_ALIGNMENT = 64, GROWTH_DIGITS = 21 };

static const struct name descriptors[] = {
    {"u1", SAMEPIX_U8},  {"u2", SAMEPIX_U16}, {"i4", SAMEPIX_I32}, {"f2", SAMEPIX_F16},  {"f4", SAMEPIX_F32},
    {"f8", SAMEPIX_F64}, {"b1", SAMEPIX_U8},  {"i8", SAMEPIX_I64}, {"b1", SAMEPIX_BOOL}, {"i1", SAMEPIX_I8},
    {"i2", SAMEPIX_I16}, {"u4", SAMEPIX_U32}, {NULL, 0},
};

static bool fail_header(samepix_error *error) {
    return fail(error, SAMEPIX_BAD_INPUT, "the .npy header is damaged");
}

/* The header is a Python dict literal. Returns the start of the value of `key`. */
static const char *find_value(const char *text, const char *key) {
    const char *found = strstr(text, key);
    if (!found)
        return "";
    found += strlen(key);
    return found + strspn(found, "'\": \t\n");
}

static bool parse_type(const char *text, struct npy_header *header, samepix_error *error) {
    const char *value = find_value(text, "descr");
    if (*value == '[')
        return fail(error, SAMEPIX_UNAVAILABLE, "the array has named fields; save a plain numeric array");
    header->big_endian = *value == '>';
    value += strspn(value, "<>|=");
    snprintf(header->code, sizeof header->code, "%.*s", (int)strcspn(value, "'\""), value);
    return *header->code || fail_header(error);
}

static bool parse_shape(const char *text, struct tensor *tensor, samepix_error *error) {
    const char *cursor = find_value(text, "shape");
    if (*cursor++ != '(')
        return fail_header(error);
    /* Python 2 wrote an L after long integers. */
    while (*(cursor += strspn(cursor, ", L")) != ')') {
        if (tensor->rank == MAX_RANK)
            return fail(error, SAMEPIX_BAD_INPUT, "the array has more than %d axes", MAX_RANK);
        if (*cursor == '-' || !scan_integer(&cursor, &tensor->dims[tensor->rank++]))
            return fail_header(error);
    }
    return true;
}

bool npy_read_any_header(struct source *source, struct npy_header *header, samepix_error *error) {
    if (!source_fill(source, MAGIC_BYTES + 6 + MAX_HEADER_BYTES, error))
        return false;
    const uint8_t *bytes = source->next;
    if (source->available < MAGIC_BYTES || memcmp(bytes, "\223NUMPY", MAGIC_BYTES) != 0)
        return fail(error, SAMEPIX_BAD_INPUT, source->available ? "not a .npy file" : "the file is empty");
    if (source->available < MAGIC_BYTES + 6)
        return fail(error, SAMEPIX_BAD_INPUT, "the file is truncated inside its header");
    const int version = bytes[MAGIC_BYTES];
    if (version < 1 || version > 3)
        return fail(error, SAMEPIX_BAD_INPUT, "unknown .npy version %d", version);
    const size_t start = version == 1 ? 10 : 12;
    const size_t length = version == 1 ? READ_AS(uint16_t, bytes + 8) : READ_AS(uint32_t, bytes + 8);
    if (length > MAX_HEADER_BYTES)
        return fail(error, SAMEPIX_TOO_LARGE, "the .npy header is longer than the limit of %d bytes",
                    MAX_HEADER_BYTES);
    if (source->available < start + length)
        return fail(error, SAMEPIX_BAD_INPUT, "the file is truncated inside its header");

    char text[MAX_HEADER_BYTES + 1];
    memcpy(text, bytes + start, length);
    text[length] = '\0';
    source_skip(source, start + length);
    const char *order = find_value(text, "fortran_order");
    *header = (struct npy_header){.fortran_order = !strncmp(order, "True", 4)};
    if (!parse_type(text, header, error) || !parse_shape(text, &header->tensor, error))
        return false;
    return header->fortran_order || !strncmp(order, "False", 5) || fail_header(error);
}

static bool find_sample_type(struct npy_header *header, samepix_error *error) {
    for (const struct name *name = descriptors; name->text; name++) {
        if (!strcmp(header->code, name->text)) {
            header->tensor.type = (samepix_type)name->value;
            return true;
        }
    }
    if (*header->code == 'O')
        return fail(error, SAMEPIX_UNAVAILABLE,
                    "the array holds pickled Python objects; save a plain numeric array");
    return fail(
        error, SAMEPIX_UNAVAILABLE,
        "the array's type is '%s'; convert it with astype() to int64 or float64, or to a smaller type",
        header->code);
}

bool npy_read_header(struct source *source, struct npy_header *header, samepix_error *error) {
    return npy_read_any_header(source, header, error) && find_sample_type(header, error) &&
           (tensor_bytes(&header->tensor, &header->data_bytes) ||
            fail(error, SAMEPIX_TOO_LARGE, "the array's shape is too large"));
}

static void swap_bytes(uint8_t *data, size_t bytes, size_t size) {
    for (uint8_t *element = data; element < data + bytes; element += size) {
        for (size_t low = 0, high = size - 1; low < high; low++, high--) {
            uint8_t held = element[low];
            element[low] = element[high];
            element[high] = held;
        }
    }
}

bool npy_check_length(struct source *source, const struct npy_header *header, samepix_error *error) {
    const size_t bytes = header->data_bytes;
    if (!source_fill(source, bytes + 1, error))
        return false;
    if (source->available < bytes)
        return fail(error, SAMEPIX_BAD_INPUT,
                    "the file is truncated: its shape needs %zu bytes of data and it has %zu", bytes,
                    source->available);
    if (source->available > bytes)
        return fail(error, SAMEPIX_BAD_INPUT,
                    "the file has more data than the %zu bytes of its shape; save one array per file", bytes);
    return true;
}

bool npy_read_data(struct source *source, const struct npy_header *header, struct buffer *storage,
                   struct tensor *tensor, samepix_error *error) {
    const size_t bytes = header->data_bytes;
    if (!npy_check_length(source, header, error))
        return false;
    *tensor = header->tensor;
    tensor->data = (void *)source->next;
    if (!bytes || (!header->fortran_order && !header->big_endian))
        return true;

    if (!buffer_reserve(storage, bytes, error))
        return false;
    struct tensor stored = *tensor;
    int axes[MAX_RANK];
    for (int axis = 0; axis < tensor->rank; axis++) {
        axes[axis] = header->fortran_order ? tensor->rank - 1 - axis : axis;
        stored.dims[axis] = tensor->dims[axes[axis]];
    }
    tensor_transpose(&stored, axes, storage->data);
    if (header->big_endian)
        swap_bytes(storage->data, bytes, type_size(tensor->type));
    tensor->data = storage->data;
    return true;
}

bool npy_write_header_as(const char *descr, const struct tensor *tensor, struct buffer *output,
                         samepix_error *error) {
    char text[256];
    const int length =
        snprintf(text, sizeof text, "{'descr': '%.16s', 'fortran_order': False, 'shape': %s, }", descr,
                 shape_text(tensor).text);
    const int spare = tensor->rank ? GROWTH_DIGITS - snprintf(NULL, 0, "%" PRId64, tensor->dims[0]) : 0;
    int padded = length + spare + 1;
    padded += HEADER_ALIGNMENT - (10 + padded) % HEADER_ALIGNMENT;
    const uint8_t start[10] = {0x93, 'N', 'U', 'M', 'P', 'Y', 1, 0, (uint8_t)padded, (uint8_t)(padded >> 8)};
    return buffer_append(output, start, sizeof start, error) &&
           buffer_printf(output, error, "%-*s\n", padded - 1, text);
}

bool npy_write_header(const struct tensor *tensor, struct buffer *output, samepix_error *error) {
    const char *code = name_of(descriptors, (int)tensor->type);
    if (!code)
        return fail(error, SAMEPIX_BAD_REQUEST, "NumPy has no bf16; write .safetensors or raw instead");
    char descr[4];
    snprintf(descr, sizeof descr, "%c%s", type_size(tensor->type) == 1 ? '|' : '<', code);
    return npy_write_header_as(descr, tensor, output, error);
}
