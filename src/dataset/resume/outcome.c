#include "dataset/resume/outcome.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/number.h"

enum { STORED_DIMS = 5 };

bool outcome_note(struct outcome *outcome, const char *key, json_t *value, samepix_error *error) {
    outcome->more = outcome->more ? outcome->more : json_object();
    json_put(&outcome->more, key, value);
    return outcome->more || fail_memory(error);
}

static json_t *with_name(json_t *object, const char *key, const char *name) {
    if (object && json_set_text(object, key, name))
        return object;
    json_decref(object);
    return NULL;
}

bool outcome_note_file(struct outcome *outcome, const char *name, int64_t size, samepix_error *error) {
    json_t *known = json_object_get(outcome->more, SIDE_FILES);
    json_t *list = known ? json_incref(known) : json_array();
    json_push(&list, with_name(json_pack("{s:I}", "size", (json_int_t)size), "name", name));
    return outcome_note(outcome, SIDE_FILES, list, error);
}

struct path json_get_path(const json_t *object, const char *key) {
    char hex_key[32];
    snprintf(hex_key, sizeof hex_key, "%s_hex", key);
    const char *text = json_string_value(json_object_get(object, key));
    const char *hex = json_string_value(json_object_get(object, hex_key));
    struct path path = path_of("%s", text ? text : "");
    for (size_t at = 0; hex && at + 1 < sizeof path.text && hex[2 * at] && hex[2 * at + 1]; at++) {
        path.text[at] = (char)strtol((const char[]){hex[2 * at], hex[2 * at + 1], '\0'}, NULL, 16);
        path.text[at + 1] = '\0';
    }
    return path;
}

bool outcome_append(struct buffer *output, const struct outcome *outcome, const char *name,
                    samepix_error *error) {
    const struct mapping *mapping = &outcome->mapping;
    const int64_t *dims = outcome->tensor.dims;
    const char *type = name_of(type_names, (int)outcome->tensor.type);
    json_t *line =
        json_pack("{s:I,s:b,s:I,s:I,s:I,s:s,s:i,s:[IIIII],s:[ii],s:[ii],s:[ffff],s:i}", "stamp",
                  (json_int_t)outcome->stamp, "skipped", outcome->status != OUTCOME_DONE, "end",
                  (json_int_t)outcome->end, "row", (json_int_t)outcome->row, "label",
                  (json_int_t)outcome->label, "type", type ? type : "", "rank", outcome->tensor.rank, "dims",
                  (json_int_t)dims[0], (json_int_t)dims[1], (json_int_t)dims[2], (json_int_t)dims[3],
                  (json_int_t)dims[4], "input", mapping->input.width, mapping->input.height, "size",
                  outcome->size.width, outcome->size.height, "mapping", mapping->scale_x, mapping->scale_y,
                  mapping->offset_x, mapping->offset_y, "orientation", outcome->orientation);
    if (name)
        line = with_name(line, "output", name);
    if (*outcome->message)
        json_put(&line, "message", json_text(outcome->message));
    if (outcome->status == OUTCOME_FILTERED)
        json_put(&line, "filtered", json_true());
    if (outcome->more)
        json_put(&line, "more", json_incref(outcome->more));
    return json_append_line(output, line, error);
}

/* A line is read in the very form in which it is written, as a JSON parser would take longer over the line of
 * a small image than the image took, and a million are read to resume a large job. Each of these steps past
 * `before` and then past its values. */
ALWAYS_INLINE bool take_text(const char **cursor, const char *before) {
    const size_t length = strlen(before);
    const bool matches = !strncmp(*cursor, before, length);
    *cursor += matches ? length : 0;
    return matches;
}

static bool take_integer(const char **cursor, int64_t *value) {
    const bool is_negative = **cursor == '-';
    const char *first = *cursor + is_negative;
    uint64_t magnitude = 0;
    for (*cursor = first; **cursor >= '0' && **cursor <= '9'; ++*cursor)
        magnitude = magnitude * 10 + (uint64_t)(**cursor - '0');
    *value = (int64_t)(is_negative ? -magnitude : magnitude);
    return *cursor > first;
}

ALWAYS_INLINE bool take_integers(const char **cursor, const char *before, int64_t *values, int count) {
    if (!take_text(cursor, before) || !take_integer(cursor, values))
        return false;
    for (int index = 1; index < count; index++)
        if (!take_text(cursor, ", ") || !take_integer(cursor, &values[index]))
            return false;
    return true;
}

static bool take_extent(const char **cursor, const char *before, struct extent *extent) {
    int64_t sides[2] = {0};
    const bool is_read = take_integers(cursor, before, sides, 2);
    *extent = (struct extent){(int32_t)sides[0], (int32_t)sides[1]};
    return is_read;
}

static bool take_tensor(const char **cursor, struct tensor *tensor) {
    char name[8];
    int type = 0;
    int64_t rank;
    size_t bytes;
    if (!take_text(cursor, ", \"type\": \""))
        return false;
    const size_t length = MIN(strcspn(*cursor, "\""), sizeof name - 1);
    memcpy(name, *cursor, length);
    name[length] = '\0';
    *cursor += length;
    name_find(type_names, name, &type);
    if (!take_integers(cursor, "\", \"rank\": ", &rank, 1) || rank < 0 || rank >= STORED_DIMS ||
        (rank && !type))
        return false;
    *tensor = (struct tensor){(samepix_type)type, (int)rank};
    return take_integers(cursor, ", \"dims\": [", tensor->dims, STORED_DIMS) && tensor_bytes(tensor, &bytes);
}

static bool take_mapping(const char **cursor, enum outcome_detail detail, struct mapping *mapping) {
    if (detail == WITHOUT_MAPPING)
        return take_text(cursor, "], \"mapping\": [") && (*cursor = strchr(*cursor, ']'));
    double *const values[] = {&mapping->scale_x, &mapping->scale_y, &mapping->offset_x, &mapping->offset_y};
    for (size_t index = 0; index < COUNT_OF(values); index++)
        if (!take_text(cursor, index ? ", " : "], \"mapping\": [") || !scan_real(cursor, values[index]))
            return false;
    return true;
}

/* Most lines end with a name that has no escapes. */
static bool ends_with_plain_name(const char *rest, struct bytes *name) {
    if (!take_text(&rest, ", \"output\": \""))
        return false;
    *name = (struct bytes){(const uint8_t *)rest, strcspn(rest, "\"\\")};
    return !strcmp(rest + name->size, "\"}");
}

static bool parse_rest(const char *line, struct outcome *outcome) {
    json_t *object = json_loads(line, 0, NULL), *more = json_object_get(object, "more");
    const char *message = json_string_value(json_object_get(object, "message"));
    snprintf(outcome->message, sizeof outcome->message, "%s", message ? message : "");
    if (json_is_true(json_object_get(object, "filtered")))
        outcome->status = OUTCOME_FILTERED;
    outcome->more = json_is_object(more) ? json_incref(more) : NULL;
    const bool is_read = object;
    json_decref(object);
    return is_read;
}

bool outcome_parse_stamp(const char **line, uint64_t *stamp) {
    int64_t value = 0;
    const bool is_read = take_integers(line, "{\"stamp\": ", &value, 1);
    *stamp = (uint64_t)value;
    return is_read;
}

bool outcome_parse(const char *line, enum outcome_detail detail, struct outcome *outcome) {
    const char *cursor = line;
    int64_t orientation;
    *outcome = (struct outcome){0};
    if (!outcome_parse_stamp(&cursor, &outcome->stamp))
        return false;
    if (take_text(&cursor, ", \"skipped\": true"))
        outcome->status = OUTCOME_SKIPPED;
    else if (!take_text(&cursor, ", \"skipped\": false"))
        return false;
    if (!take_integers(&cursor, ", \"end\": ", &outcome->end, 1) || outcome->end < 0 ||
        !take_integers(&cursor, ", \"row\": ", &outcome->row, 1) ||
        !take_integers(&cursor, ", \"label\": ", &outcome->label, 1) ||
        !take_tensor(&cursor, &outcome->tensor) ||
        !take_extent(&cursor, "], \"input\": [", &outcome->mapping.input) ||
        !take_extent(&cursor, "], \"size\": [", &outcome->size) ||
        !take_mapping(&cursor, detail, &outcome->mapping) ||
        !take_integers(&cursor, "], \"orientation\": ", &orientation, 1))
        return false;
    outcome->orientation = (int)orientation;
    struct bytes name;
    return !strcmp(cursor, "}") || ends_with_plain_name(cursor, &name) || parse_rest(line, outcome);
}

bool owned_file_append(struct buffer *output, const struct owned_file *file, samepix_error *error) {
    return json_append_line(
        output,
        with_name(json_pack("{s:i,s:I}", "owns", (int)file->kind, "end", (json_int_t)file->size), "output",
                  file->name),
        error);
}

static bool visit_parsed(const json_t *line, owned_file_visitor *visit, void *context, samepix_error *error) {
    const json_t *file;
    const json_int_t kind = json_integer_value(json_object_get(line, "owns"));
    size_t index;
    if (json_object_get(line, "output") &&
        !visit(context,
               &(struct owned_file){json_get_path(line, "output").text,
                                    json_integer_value(json_object_get(line, "end")),
                                    (enum ownership)CLAMP(kind, 0, OWNS_REPORT)},
               error))
        return false;
    json_array_foreach (json_object_get(json_object_get(line, "more"), SIDE_FILES), index, file)
        if (json_object_get(file, "name") &&
            !visit(context,
                   &(struct owned_file){json_get_path(file, "name").text,
                                        json_integer_value(json_object_get(file, "size")), OWNS_SIDE},
                   error))
            return false;
    return true;
}

bool line_each_file(const char *line, owned_file_visitor *visit, void *context, samepix_error *error) {
    const char *rest = strstr(line, ", \"output\": "), *end = strstr(line, ", \"end\": ");
    struct bytes name;
    int64_t size, kind = OWNS_SAMPLES;
    if (rest && end && ends_with_plain_name(rest, &name) && take_integers(&end, ", \"end\": ", &size, 1)) {
        take_integers(&line, "{\"owns\": ", &kind, 1);
        return visit(context,
                     &(struct owned_file){path_of("%.*s", (int)MIN(name.size, PATH_MAX), name.data).text,
                                          size, (enum ownership)CLAMP(kind, 0, OWNS_REPORT)},
                     error);
    }
    json_t *parsed = rest || strstr(line, SIDE_FILES) ? json_loads(line, 0, NULL) : NULL;
    const bool done = visit_parsed(parsed, visit, context, error);
    json_decref(parsed);
    return done;
}
