#include "dataset/containers/parquet/cells.h"

#include <inttypes.h>
#include <math.h>

#include "base/number.h"
#include "base/sample.h"
#include "codecs/codec.h"

static bool append_text(struct buffer *json, const char *text, samepix_error *error) {
    return buffer_append(json, text, strlen(text), error);
}

static bool append_string(struct bytes text, bool is_hexadecimal, struct buffer *json, samepix_error *error) {
    static const char digits[] = "0123456789abcdef";
    if (!buffer_reserve(json, json->size + 6 * text.size + 2, error))
        return false;
    uint8_t *end = json->data + json->size;
    *end++ = '"';
    for (size_t at = 0; at < text.size; at++) {
        const uint8_t letter = text.data[at];
        if (!is_hexadecimal && !letter)
            return fail(error, SAMEPIX_BAD_INPUT, "a text in it has a NUL byte");
        if (!is_hexadecimal && letter >= ' ' && letter != '"' && letter != '\\') {
            *end++ = letter;
            continue;
        }
        end = mempcpy(end, "\\u00", is_hexadecimal ? 0 : 4);
        *end++ = (uint8_t)digits[letter / 16];
        *end++ = (uint8_t)digits[letter % 16];
    }
    *end++ = '"';
    json->size = (size_t)(end - json->data);
    return true;
}

bool key_to_json(const char *before, const char *name, struct buffer *json, samepix_error *error) {
    return append_text(json, before, error) && append_string(bytes_of_text(name), false, json, error) &&
           append_text(json, ":", error);
}

static bool append_real(struct bytes value, struct buffer *json, samepix_error *error) {
    const bool is_single = value.size == sizeof(float);
    const double real = is_single ? READ_AS(float, value.data) : READ_AS(double, value.data);
    char text[REAL_TEXT_SIZE];
    return append_text(json,
                       isnan(real)   ? "NaN"
                       : isinf(real) ? real < 0 ? "-Infinity" : "Infinity"
                                     : format_real(real, is_single, text),
                       error);
}

static bool append_items(struct arrow_cell cell, struct buffer *json, samepix_error *error) {
    int64_t first, end;
    bool done = append_text(json, "[", error);
    arrow_items(cell, &first, &end);
    for (int64_t item = first; done && item < end; item++)
        done = append_text(json, item > first ? "," : "", error) &&
               cell_to_json(arrow_cell_at(*cell.schema->children, *cell.array->children, item), json, error);
    return done && append_text(json, "]", error);
}

static bool append_members(struct arrow_cell cell, struct buffer *json, samepix_error *error) {
    bool done = append_text(json, "{", error);
    for (int64_t member = 0; done && member < cell.schema->child_count; member++)
        done = key_to_json(member ? "," : "", cell.schema->children[member]->name, json, error) &&
               cell_to_json(arrow_member(cell, member), json, error);
    return done && append_text(json, "}", error);
}

bool cell_to_json(struct arrow_cell cell, struct buffer *json, samepix_error *error) {
    switch (cell.type.kind) {
    case ARROW_NULLS: return append_text(json, "null", error);
    case ARROW_BOOLEAN: return append_text(json, arrow_integer(cell) ? "true" : "false", error);
    case ARROW_SIGNED: return buffer_printf(json, error, "%" PRId64, arrow_integer(cell));
    case ARROW_UNSIGNED: return buffer_printf(json, error, "%" PRIu64, (uint64_t)arrow_integer(cell));
    case ARROW_REAL: return append_real(arrow_bytes(cell), json, error);
    case ARROW_BLOB:
        if (format_is_picture(format_of_content(arrow_bytes(cell).data, arrow_bytes(cell).size)))
            return fail(error, SAMEPIX_BAD_INPUT,
                        "it has images inside a list or a struct, where samepix cannot resize them");
        return append_string(arrow_bytes(cell), true, json, error);
    case ARROW_OPAQUE:
    case ARROW_TEXT: return append_string(arrow_bytes(cell), cell.type.kind == ARROW_OPAQUE, json, error);
    case ARROW_LIST:
    case ARROW_FIXED_LIST: return append_items(cell, json, error);
    case ARROW_STRUCT: return append_members(cell, json, error);
    default:
        return fail(error, SAMEPIX_BAD_INPUT, "samepix does not know its Arrow type, '%.20s'",
                    cell.schema->format);
    }
}
