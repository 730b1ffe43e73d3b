#include "base/io/arrow.h"

#include <stdlib.h>

enum { VALIDITY, VALUES, DATA };

struct arrow_type arrow_type_of(const char *format) {
    /* By the start of the format. */
    static const struct {
        const char *start;
        struct arrow_type type;
    } types[] = {
        {"n", {ARROW_NULLS}},
        {"b", {ARROW_BOOLEAN}},
        {"c", {ARROW_SIGNED, 1}},
        {"s", {ARROW_SIGNED, 2}},
        {"i", {ARROW_SIGNED, 4}},
        {"l", {ARROW_SIGNED, 8}},
        {"C", {ARROW_UNSIGNED, 1}},
        {"S", {ARROW_UNSIGNED, 2}},
        {"I", {ARROW_UNSIGNED, 4}},
        {"L", {ARROW_UNSIGNED, 8}},
        {"e", {ARROW_OPAQUE, 2}},
        {"f", {ARROW_REAL, 4}},
        {"g", {ARROW_REAL, 8}},
        {"u", {ARROW_TEXT, 4}},
        {"U", {ARROW_TEXT, 8}},
        {"vu", {ARROW_TEXT, ARROW_VIEW_BYTES}},
        {"z", {ARROW_BLOB, 4}},
        {"Z", {ARROW_BLOB, 8}},
        {"vz", {ARROW_BLOB, ARROW_VIEW_BYTES}},
        {"tdD", {ARROW_SIGNED, 4}},
        {"tts", {ARROW_SIGNED, 4}},
        {"ttm", {ARROW_SIGNED, 4}},
        {"ti", {ARROW_UNKNOWN}},
        {"t", {ARROW_SIGNED, 8}},
        {"+l", {ARROW_LIST, 4}},
        {"+m", {ARROW_LIST, 4}},
        {"+L", {ARROW_LIST, 8}},
        {"+s", {ARROW_STRUCT}},
    };
    for (size_t row = 0; row < COUNT_OF(types); row++)
        if (!strncmp(format, types[row].start, strlen(types[row].start)))
            return types[row].type;
    /* A decimal has its precision and scale, and perhaps its bits. */
    if (!strncmp(format, "d:", 2))
        return (struct arrow_type){ARROW_OPAQUE, strchr(format, ',') == strrchr(format, ',')
                                                     ? 16
                                                     : strtol(strrchr(format, ',') + 1, NULL, 10) / 8};
    if (!strncmp(format + (*format == '+'), "w:", 2))
        return (struct arrow_type){*format == '+' ? ARROW_FIXED_LIST : ARROW_OPAQUE,
                                   strtol(strchr(format, ':') + 1, NULL, 10)};
    return (struct arrow_type){ARROW_UNKNOWN};
}

static bool bit_at(const uint8_t *bits, int64_t place) {
    return bits[place / 8] >> place % 8 & 1;
}

struct arrow_cell arrow_cell_at(const struct ArrowSchema *schema, const struct ArrowArray *array,
                                int64_t row) {
    struct arrow_cell cell = {schema, array, arrow_type_of(schema->format), array->offset + row};
    if (cell.type.kind > ARROW_NULLS && array->buffers[VALIDITY] &&
        !bit_at(array->buffers[VALIDITY], cell.place))
        cell.type.kind = ARROW_NULLS;
    return schema->dictionary && cell.type.kind != ARROW_NULLS
               ? arrow_cell_at(schema->dictionary, array->dictionary, arrow_integer(cell))
               : cell;
}

struct arrow_cell arrow_member(struct arrow_cell cell, int64_t member) {
    return arrow_cell_at(cell.schema->children[member], cell.array->children[member], cell.place);
}

void arrow_items(struct arrow_cell cell, int64_t *first, int64_t *end) {
    struct arrow_cell offset = {cell.schema, cell.array, {ARROW_SIGNED, cell.type.width}, cell.place};
    const bool is_fixed = cell.type.kind == ARROW_FIXED_LIST;
    *first = is_fixed ? cell.place * cell.type.width : arrow_integer(offset);
    offset.place++;
    *end = is_fixed ? *first + cell.type.width : arrow_integer(offset);
}

static const uint8_t *value_at(struct arrow_cell cell) {
    return (const uint8_t *)cell.array->buffers[VALUES] + cell.place * cell.type.width;
}

/* A view has a size, and then up to 12 bytes; or else their start, a buffer, and an offset in that. */
struct bytes arrow_bytes(struct arrow_cell cell) {
    int64_t first, end;
    int32_t view[4];
    if (cell.type.kind != ARROW_TEXT && cell.type.kind != ARROW_BLOB)
        return (struct bytes){value_at(cell), (size_t)cell.type.width};
    if (cell.type.width == ARROW_VIEW_BYTES) {
        memcpy(view, value_at(cell), sizeof view);
        return (struct bytes){view[0] <= 12 ? value_at(cell) + sizeof *view
                                            : (const uint8_t *)cell.array->buffers[DATA + view[2]] + view[3],
                              (size_t)view[0]};
    }
    arrow_items(cell, &first, &end);
    return end > first
               ? (struct bytes){(const uint8_t *)cell.array->buffers[DATA] + first, (size_t)(end - first)}
               : bytes_of_text("");
}

int64_t arrow_integer(struct arrow_cell cell) {
    uint64_t bits = 0;
    if (cell.type.kind == ARROW_BOOLEAN)
        return bit_at(cell.array->buffers[VALUES], cell.place);
    memcpy(&bits, value_at(cell), (size_t)cell.type.width);
    const uint64_t sign =
        cell.type.kind == ARROW_SIGNED && cell.type.width ? UINT64_C(1) << (8 * cell.type.width - 1) : 0;
    return (int64_t)((bits ^ sign) - sign);
}
