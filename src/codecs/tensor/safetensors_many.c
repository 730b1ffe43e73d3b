#include "codecs/tensor/safetensors_many.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/io/text.h"
#include "base/sample.h"

static const struct {
    const char *name;
    int place;
} types[] = {[SAMEPIX_I64] = {"I64", 1}, [SAMEPIX_F64] = {"F64", 2}, [SAMEPIX_F32] = {"F32", 3},
             [SAMEPIX_U32] = {"U32", 4}, [SAMEPIX_I32] = {"I32", 5}, [SAMEPIX_BF16] = {"BF16", 6},
             [SAMEPIX_F16] = {"F16", 7}, [SAMEPIX_U16] = {"U16", 8}, [SAMEPIX_I16] = {"I16", 9},
             [SAMEPIX_I8] = {"I8", 10},  [SAMEPIX_U8] = {"U8", 11},  [SAMEPIX_BOOL] = {"BOOL", 12}};

static int compare(const void *first, const void *second) {
    const struct named_tensor *a = first, *b = second;
    const int gap = types[a->tensor.type].place - types[b->tensor.type].place;
    return gap ? gap : strcmp(a->name, b->name);
}

bool safetensors_write_named_header(struct named_tensor *tensors, int count, struct buffer *output,
                                    samepix_error *error) {
    struct text text = {0};
    size_t offset = 0;
    qsort(tensors, (size_t)count, sizeof *tensors, compare);
    text_add(&text, "{");
    for (int index = 0; index < count; index++) {
        const struct tensor *tensor = &tensors[index].tensor;
        const size_t end = offset + tensor_count(tensor) * type_size(tensor->type);
        text_add(&text, "%s\"%s\":{\"dtype\":\"%s\",\"shape\":[", index ? "," : "", tensors[index].name,
                 types[tensor->type].name);
        for (int axis = 0; axis < tensor->rank; axis++)
            text_add(&text, "%s%" PRId64, axis ? "," : "", tensor->dims[axis]);
        text_add(&text, "],\"data_offsets\":[%zu,%zu]}", offset, end);
        offset = end;
    }
    text_add(&text, "}");
    const uint64_t length = ROUND_UP(text.bytes.size, sizeof length);
    const bool done = text_check(&text, error) && buffer_append(output, &length, sizeof length, error) &&
                      buffer_printf(output, error, "%-*s", (int)length, text_string(&text));
    text_free(&text);
    return done;
}
