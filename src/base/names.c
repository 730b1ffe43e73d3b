#include "base/names.h"

#include <stdio.h>
#include <string.h>

const struct name type_names[] = {
    {"u8", SAMEPIX_U8},       {"u16", SAMEPIX_U16},     {"i32", SAMEPIX_I32},     {"f16", SAMEPIX_F16},
    {"bf16", SAMEPIX_BF16},   {"f32", SAMEPIX_F32},     {"f64", SAMEPIX_F64},     {"uint8", SAMEPIX_U8},
    {"uint16", SAMEPIX_U16},  {"int32", SAMEPIX_I32},   {"float16", SAMEPIX_F16}, {"bfloat16", SAMEPIX_BF16},
    {"float32", SAMEPIX_F32}, {"float64", SAMEPIX_F64}, {"i64", SAMEPIX_I64},     {"int64", SAMEPIX_I64},
    {"bool", SAMEPIX_BOOL},   {"i8", SAMEPIX_I8},       {"i16", SAMEPIX_I16},     {"u32", SAMEPIX_U32},
    {"int8", SAMEPIX_I8},     {"int16", SAMEPIX_I16},   {"uint32", SAMEPIX_U32},  {NULL, 0},
};

const struct name mode_names[] = {
    {"nearest", SAMEPIX_NEAREST},
    {"nearest-exact", SAMEPIX_NEAREST_EXACT},
    {"box", SAMEPIX_BOX},
    {"area", SAMEPIX_AREA},
    {"bilinear", SAMEPIX_BILINEAR},
    {"bilinear-exact", SAMEPIX_BILINEAR_EXACT},
    {"hamming", SAMEPIX_HAMMING},
    {"bicubic", SAMEPIX_BICUBIC},
    {"lanczos", SAMEPIX_LANCZOS},
    {"lanczos3", SAMEPIX_LANCZOS3},
    {"lanczos4", SAMEPIX_LANCZOS4},
    {"lanczos5", SAMEPIX_LANCZOS5},
    {"gaussian", SAMEPIX_GAUSSIAN},
    {"mitchellcubic", SAMEPIX_MITCHELLCUBIC},
    {"mks2013", SAMEPIX_MKS2013},
    {"mks2021", SAMEPIX_MKS2021},
    {"inter-area", SAMEPIX_INTER_AREA},
    {"linear", SAMEPIX_BILINEAR},
    {"linear-exact", SAMEPIX_BILINEAR_EXACT},
    {"cubic", SAMEPIX_BICUBIC},
    {NULL, 0},
};

const struct name isa_names[] = {
    {"scalar", SAMEPIX_SCALAR},
    {"avx2", SAMEPIX_AVX2},
    {"avx512", SAMEPIX_AVX512},
    {"neon", SAMEPIX_NEON},
    {NULL, 0},
};

const struct name coordinates_names[] = {
    {"half-pixel", SAMEPIX_HALF_PIXEL},
    {"pytorch-half-pixel", SAMEPIX_PYTORCH_HALF_PIXEL},
    {"half-pixel-symmetric", SAMEPIX_HALF_PIXEL_SYMMETRIC},
    {"asymmetric", SAMEPIX_ASYMMETRIC},
    {"align-corners", SAMEPIX_ALIGN_CORNERS},
    {NULL, 0},
};

const struct name nearest_names[] = {
    {"round-prefer-floor", SAMEPIX_ROUND_PREFER_FLOOR},
    {"round-prefer-ceil", SAMEPIX_ROUND_PREFER_CEIL},
    {"floor", SAMEPIX_FLOOR},
    {"ceil", SAMEPIX_CEIL},
    {NULL, 0},
};

const struct name threads_names[] = {{"1", SAMEPIX_ONE_THREAD}, {"many", SAMEPIX_MANY_THREADS}, {NULL, 0}};

const struct name memory_format_names[] = {
    {"planar", SAMEPIX_PLANAR},
    {"channels-last", SAMEPIX_CHANNELS_LAST},
    {NULL, 0},
};

const char *name_of(const struct name *table, int value) {
    while (table->text && table->value != value)
        table++;
    return table->text;
}

static int folded(char letter) {
    return letter == '_' ? '-' : letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter;
}

bool name_is(const char *name, const char *text, size_t length) {
    size_t i = 0;
    while (i < length && name[i] && folded(text[i]) == folded(name[i]))
        i++;
    return i == length && !name[i];
}

bool name_find(const struct name *table, const char *text, int *value) {
    for (; table->text; table++) {
        if (name_is(table->text, text, strlen(text))) {
            *value = table->value;
            return true;
        }
    }
    return false;
}

bool name_parse(const struct name *table, const char *text, int *value, samepix_error *error) {
    if (name_find(table, text, value))
        return true;
    char choices[256];
    name_list(table, ", ", choices, sizeof choices);
    return fail(error, SAMEPIX_BAD_REQUEST, "'%.80s' is not one of %s", text, choices);
}

void name_list(const struct name *table, const char *separator, char *list, size_t capacity) {
    size_t length = 0;
    list[0] = '\0';
    for (const struct name *name = table; name->text && length < capacity; name++)
        if (name_of(table, name->value) == name->text)
            length += (size_t)snprintf(list + length, capacity - length, "%s%s", length ? separator : "",
                                       name->text);
}
