#include "codecs/tensor/safetensors.h"

#include <inttypes.h>
#include <stdio.h>

#include "codecs/codec.h"

/* Room for MAX_RANK axes of 19 digits. With the length before it, the data start at byte 256. */
enum { HEADER_BYTES = 248 };

bool safetensors_write_header(const struct tensor *tensor, struct buffer *output, samepix_error *error) {
    static const char *const types[] = {
        [SAMEPIX_U8] = "U8",     [SAMEPIX_U16] = "U16", [SAMEPIX_I32] = "I32", [SAMEPIX_F16] = "F16",
        [SAMEPIX_BF16] = "BF16", [SAMEPIX_F32] = "F32", [SAMEPIX_F64] = "F64", [SAMEPIX_I64] = "I64",
        [SAMEPIX_BOOL] = "BOOL", [SAMEPIX_I8] = "I8",   [SAMEPIX_I16] = "I16", [SAMEPIX_U32] = "U32"};
    char shape[MAX_RANK * 21] = "", text[HEADER_BYTES];
    for (int axis = 0, length = 0; axis < tensor->rank; axis++)
        length += snprintf(shape + length, sizeof shape - (size_t)length, "%s%" PRId64, axis ? "," : "",
                           tensor->dims[axis]);
    snprintf(text, sizeof text, "{\"images\":{\"dtype\":\"%s\",\"shape\":[%s],\"data_offsets\":[0,%zu]}}",
             types[tensor->type], shape, tensor_count(tensor) * type_size(tensor->type));
    const uint64_t length = HEADER_BYTES;
    return buffer_append(output, &length, sizeof length, error) &&
           buffer_printf(output, error, "%-*s", HEADER_BYTES, text);
}

const struct codec safetensors_codec = {
    .title = "safetensors",
    .extension = "safetensors",
    .types = EVERY_TYPE,
    .write_header = safetensors_write_header,
};
